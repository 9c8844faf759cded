// Takes a Cloudflare account to a live URL: signs in, deploys, sets ADMIN_TOKEN once, and makes a
// first workspace. Every step can be repeated. Arguments are passed on to `wrangler deploy`.

import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { firstKey } from "../src/cli/first-key.ts";
import { readIfThere, writePrivate } from "../src/host/files.ts";
import { firstToken } from "../src/host/token.ts";

const { WRANGLER = "node_modules/wrangler/bin/wrangler.js", DEPLOY_FOLDER = ".deploy" } =
  process.env;
const TOKEN_FILE = path.join(DEPLOY_FOLDER, "admin-token");
const args = process.argv.slice(2);

/** The secret must go to the same Worker that these flags deploy. */
const { values: flags } = parseArgs({
  strict: false,
  options: {
    name: { type: "string" },
    env: { type: "string", short: "e" },
    config: { type: "string", short: "c" },
  },
});
const sameWorker = ["name", "env", "config"].flatMap((flag) =>
  flags[flag] ? [`--${flag}`, `${flags[flag]}`] : [],
);

function wrangler(words: string[], options: SpawnSyncOptions = { stdio: "inherit" }): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, [WRANGLER, ...words], options);
  if (status !== 0) throw new Error(`"wrangler ${words[0]}" failed. ${stderr ?? "See above."}`);
  return `${stdout}`;
}

function signIn(): void {
  if (spawnSync(process.execPath, [WRANGLER, "whoami", "--json"]).status === 0) return;
  if (!process.stdin.isTTY)
    throw new Error('Not signed in. Run "npx wrangler login", or set CLOUDFLARE_API_TOKEN.');
  wrangler(["login"]);
}

/** Returns the Worker's origin. */
function deploy(): string {
  const report = path.resolve(DEPLOY_FOLDER, "wrangler-output.jsonl");
  mkdirSync(DEPLOY_FOLDER, { recursive: true, mode: 0o700 });
  rmSync(report, { force: true });
  wrangler(["deploy", ...args], {
    stdio: "inherit",
    env: { ...process.env, WRANGLER_OUTPUT_FILE_PATH: report },
  });
  const entries = (readIfThere(report) ?? "")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const targets: string[] = entries.find(({ type }) => type === "deploy")?.targets ?? [];
  const url = process.env.PUBLIC_URL ?? targets.find((target) => /^https?:/.test(target));
  if (url) return new URL(url).origin;
  throw new Error(
    "The Worker is deployed, but has no workers.dev URL. Run this again with PUBLIC_URL in the environment.",
  );
}

/** Never replaces a token that is set: others may rely on it. Returns it, if it is known here. */
function adminToken(): string | undefined {
  const known = process.env.ADMIN_TOKEN || readIfThere(TOKEN_FILE);
  const listing = wrangler(["secret", "list", "--format", "json", ...sameWorker], {});
  if (listing.includes('"ADMIN_TOKEN"')) return known;
  const token = known ?? randomBytes(32).toString("hex");
  writePrivate(TOKEN_FILE, token);
  wrangler(["secret", "put", "ADMIN_TOKEN", ...sameWorker], { input: token });
  console.log(`ADMIN_TOKEN is set, and kept in ${TOKEN_FILE}.`);
  return token;
}

/** A new name and a new secret each take a while to reach the whole network. */
async function untilOpen(origin: string, token: string): Promise<void> {
  const headers = { authorization: `Bearer ${token}` };
  for (let tries = 0; tries < 90; tries++) {
    const response = await fetch(`${origin}/admin/v1/workspaces?limit=1`, {
      headers,
      signal: AbortSignal.timeout(5000),
    }).catch(() => {});
    if (response?.ok) return;
    await sleep(1000);
  }
  throw new Error(
    `${origin} is deployed, but does not accept the admin token yet. Run this again in a few minutes.`,
  );
}

async function main(): Promise<void> {
  if (args.includes("--dry-run")) return void wrangler(["deploy", ...args]);
  signIn();
  const origin = deploy();
  const token = firstToken(adminToken() ?? "");
  console.log(`\nDocket is live.\n\n  MCP URL  ${origin}/mcp`);
  if (!token) return;
  await untilOpen(origin, token);
  const keyFile = path.join(DEPLOY_FOLDER, "main-key");
  // After the first time, the workspace and its keys are the operator's business.
  if (readIfThere(keyFile)) return;
  const { key } = await firstKey(origin, token, "main", keyFile);
  console.log(
    `  Key      ${key}\n\nThat is the admin key of the workspace "main". It is kept in ${keyFile}, and signs in to the console at ${origin}.`,
  );
}

await main().catch((error) => {
  console.error(`deploy: ${error.message}`);
  process.exit(1);
});
