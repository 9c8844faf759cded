// Takes a Cloudflare account to a live URL: signs in, deploys, sets ADMIN_TOKEN once, and makes a
// first workspace. Every step can be repeated. Arguments are passed on to `wrangler deploy`.

import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ALLOW_BOTS, findBotBlocking, isBlockedInFront } from "../src/cli/bot-blocking.ts";
import { firstKey } from "../src/cli/first-key.ts";
import { readIfThere, writePrivate } from "../src/host/files.ts";
import { firstToken } from "../src/host/token.ts";
import { folderOf } from "./deploy/folder.ts";
import { whyNoBackups, withoutBucket } from "./deploy/r2.ts";
import {
  type Deployed,
  deployedIn,
  flag,
  readTarget,
  type Target,
  tryWrangler,
  urlOf,
  wrangler,
} from "./deploy/wrangler.ts";

const ROOT = path.resolve(process.env.DEPLOY_FOLDER ?? ".deploy");

function signIn(target: Target): void {
  if (tryWrangler(target, ["whoami", "--json"]).ok) return;
  const { profile = "default" } = target;
  const login = profile === "default" ? ["login"] : ["auth", "create", profile];
  if (!process.stdin.isTTY)
    throw new Error(
      `Not signed in. Run "npx wrangler ${login.join(" ")}", or set CLOUDFLARE_API_TOKEN.`,
    );
  wrangler(target, login, { stdio: "inherit" });
}

function deploy(target: Target): Deployed {
  const scratch = mkdtempSync(path.join(os.tmpdir(), "docket-deploy-"));
  const report = path.join(scratch, "output.jsonl");
  try {
    wrangler(target, ["deploy", ...target.deployArgs], {
      stdio: "inherit",
      env: { WRANGLER_OUTPUT_FILE_PATH: report },
    });
    const deployed = deployedIn(readIfThere(report));
    if (!deployed?.targets) throw new Error("Nothing was deployed.");
    return { ...deployed, worker_name: deployed.worker_name ?? target.name };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function originOf(worker: Deployed): string {
  const url = process.env.PUBLIC_URL || urlOf(worker);
  if (url) return new URL(url).origin;
  throw new Error(
    "The Worker is deployed, but has neither a workers.dev URL nor a custom domain. Run this again with PUBLIC_URL in the environment.",
  );
}

/** Never replaces a token that is set: others may rely on it. Returns it, if it is known here, and its folder. */
function adminToken(target: Target, worker: Deployed) {
  const sameWorker = flag("name", worker.worker_name ?? undefined);
  const listing = wrangler(target, ["secret", "list", "--format", "json", ...sameWorker]);
  const hasToken = listing.includes('"ADMIN_TOKEN"');
  const isDefault = !(target.name || target.env || target.config || target.profile || target.cwd);
  const folder = folderOf(ROOT, worker, { hasToken, isDefault });
  const file = path.join(folder, "admin-token");
  const known = process.env.ADMIN_TOKEN || readIfThere(file);
  if (hasToken) return { folder, tokens: known };

  const tokens = known ?? randomBytes(32).toString("hex");
  writePrivate(file, tokens);
  wrangler(target, ["secret", "put", "ADMIN_TOKEN", ...sameWorker], { input: tokens });
  console.log(`ADMIN_TOKEN is set, and kept in ${file}.`);
  return { folder, tokens };
}

/** A new name and a new secret each take a while to reach the whole network. */
async function untilOpen(origin: string, token: string): Promise<void> {
  const headers = { authorization: `Bearer ${token}` };
  let lastAnswer = "It does not answer.";
  for (let tries = 0; tries < 90; tries++) {
    const response = await fetch(`${origin}/admin/v1/workspaces?limit=1`, {
      headers,
      signal: AbortSignal.timeout(5000),
    }).catch(() => {});
    if (response?.ok) return;
    if (response && isBlockedInFront(response))
      throw new Error(
        `${origin} is deployed, but something in front of it answers 403. ${ALLOW_BOTS} Then run this again.`,
      );
    if (response) {
      const problem = await response.json().catch(() => ({}));
      lastAnswer = `It answers ${response.status}. ${Object(problem).detail ?? ""}`.trim();
    }
    await sleep(1000);
  }
  throw new Error(
    `${origin} is deployed, but does not accept the admin token yet. ${lastAnswer} Run this again in a few minutes.`,
  );
}

async function makeFirstWorkspace(origin: string, token: string, folder: string): Promise<void> {
  await untilOpen(origin, token);
  const keyFile = path.join(folder, "main-key");
  // After the first time, the workspace and its keys are the operator's business.
  if (readIfThere(keyFile)) return;
  const { key } = await firstKey(origin, token, "main", keyFile);
  console.log(
    `  Key      ${key}\n\nThat is the admin key of the workspace "main". It is kept in ${keyFile}, and signs in to the console at ${origin}.`,
  );
}

async function main(): Promise<void> {
  const target = readTarget(process.argv.slice(2));
  if (target.cwd) process.chdir(target.cwd);
  if (target.deployArgs.includes("--dry-run"))
    return void wrangler(target, ["deploy", ...target.deployArgs], { stdio: "inherit" });

  signIn(target);
  const noBackups = whyNoBackups(target);
  const worker = noBackups ? withoutBucket(target, deploy) : deploy(target);
  try {
    const origin = originOf(worker);
    const { folder, tokens } = adminToken(target, worker);
    console.log(`\nDocket is live.\n\n  MCP URL  ${origin}/mcp`);
    const token = firstToken(tokens ?? "");
    if (token) await makeFirstWorkspace(origin, token, folder);
    else console.log("\nADMIN_TOKEN was already set, and is left as it is.");
    for (const { detail, fix } of await findBotBlocking(origin)) console.warn(`\n${detail} ${fix}`);
  } finally {
    if (noBackups) console.log(`\n${noBackups}`);
  }
}

await main().catch((error) => {
  console.error(`deploy: ${error.message}`);
  process.exit(1);
});
