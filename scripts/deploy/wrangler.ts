import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import path from "node:path";
import { parseArgs } from "node:util";

const WRANGLER = path.resolve(process.env.WRANGLER ?? "node_modules/wrangler/bin/wrangler.js");

/** The flags of `wrangler deploy` that decide which Worker, on which account, is meant. */
const TARGET_FLAGS = {
  name: { type: "string" },
  env: { type: "string", short: "e" },
  config: { type: "string", short: "c" },
  profile: { type: "string" },
  cwd: { type: "string" },
  "env-file": { type: "string", multiple: true },
} as const;

export interface Target {
  name: string | undefined;
  env: string | undefined;
  config: string | undefined;
  profile: string | undefined;
  cwd: string | undefined;
  envFiles: string[];
  /** The script's arguments, without `--config` and `--cwd`. */
  deployArgs: string[];
}

export function readTarget(args: string[]): Target {
  const { tokens } = parseArgs({ args, options: TARGET_FLAGS, strict: false, tokens: true });
  const options = tokens.filter((token) => token.kind === "option");
  const all = (flag: keyof typeof TARGET_FLAGS) =>
    options.flatMap(({ name, value }) => (name === flag && value !== undefined ? [value] : []));
  const takenOut = options
    .filter(({ name }) => name === "config" || name === "cwd")
    .flatMap(({ index, inlineValue }) => (inlineValue ? [index] : [index, index + 1]));
  return {
    name: all("name").at(-1),
    env: all("env").at(-1) ?? process.env.CLOUDFLARE_ENV,
    config: all("config").at(-1),
    profile: all("profile").at(-1) ?? process.env.CLOUDFLARE_AUTH_PROFILE,
    cwd: all("cwd").at(-1),
    envFiles: all("env-file"),
    deployArgs: args.filter((_, index) => !takenOut.includes(index)),
  };
}

export function flag(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`--${name}`, value];
}

/**
 * Runs a wrangler command on the target's account. The environment and the profile go as variables, because
 * as flags they do not mean the same to every command: `secret --name a --env b` is about the Worker "a-b"
 * although `deploy` with those flags is about "a", and `whoami` refuses `--profile`.
 */
export function tryWrangler(target: Target, words: string[], options: SpawnSyncOptions = {}) {
  const envFiles = words[0] === "deploy" ? [] : target.envFiles;
  const args = [
    ...words,
    ...flag("config", target.config),
    ...envFiles.flatMap((file) => flag("env-file", file)),
  ];
  const env = {
    ...process.env,
    CLOUDFLARE_ENV: target.env,
    CLOUDFLARE_AUTH_PROFILE: target.profile,
    ...options.env,
  };
  const { status, stdout, stderr } = spawnSync(process.execPath, [WRANGLER, ...args], {
    ...options,
    env,
  });
  return { ok: status === 0, out: `${stdout ?? ""}`, err: `${stderr ?? ""}`.trim() };
}

/** As `tryWrangler`, but it throws if the command fails. Returns what the command printed. */
export function wrangler(target: Target, words: string[], options?: SpawnSyncOptions): string {
  const { ok, out, err } = tryWrangler(target, words, options);
  if (!ok) throw new Error(`"wrangler ${words[0]}" failed. ${err || "See above."}`);
  return out;
}

/** What `wrangler deploy` reports of a Worker. */
export interface Deployed {
  worker_name?: string | null;
  targets?: string[];
}

/** Finds the deploy in what wrangler wrote to WRANGLER_OUTPUT_FILE_PATH. */
export function deployedIn(report = ""): Deployed | undefined {
  const lines = report.split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line)).find(({ type }) => type === "deploy");
}

/** The Worker's own URL. Adding `routes` turns workers.dev off, unless `workers_dev` is set; a custom domain then takes its place. */
export function urlOf({ targets = [] }: Deployed): string | undefined {
  const workersDev = targets.find((target) => /^https?:/.test(target));
  const domain = targets.find((target) => target.includes(" (custom domain"))?.split(" ")[0];
  return workersDev ?? (domain && `https://${domain}`);
}
