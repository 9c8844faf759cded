// Runs `wrangler dev` with the demo workspace. Arguments are passed on, as in `npm start -- --port 9000`.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs, parseEnv } from "node:util";
import { consoleLink } from "../src/cli/first-key.ts";
import { DocketClient } from "../src/client/client.ts";
import { firstToken } from "../src/host/token.ts";
import { demoKey } from "./demo.ts";

const args = process.argv.slice(2);
const { values: flags } = parseArgs({
  strict: false,
  options: {
    "persist-to": { type: "string", default: ".wrangler/state" },
    var: { type: "string", multiple: true },
  },
});
const wrangler = spawn(
  process.execPath,
  [
    "node_modules/wrangler/wrangler-dist/cli.js",
    "dev",
    "--show-interactive-dev-session=false",
    ...args,
  ],
  {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
    env: { WRANGLER_SEND_METRICS: "false", CLOUDFLARE_CF_FETCH_ENABLED: "false", ...process.env },
  },
);

let stopping = false;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    stopping = true;
    wrangler.kill("SIGTERM");
  });
}
wrangler.on("exit", (code) => process.exit(process.exitCode ?? (stopping ? 0 : (code ?? 1))));

wrangler.on("message", async function onReady(message) {
  const { event, port } = JSON.parse(String(message));
  if (event !== "DEV_SERVER_READY") return;
  wrangler.off("message", onReady);
  const origin = `http://localhost:${port}`;
  try {
    const key = await demoKey(origin, adminToken(), String(flags["persist-to"]));
    const link = await consoleLink(new DocketClient({ url: origin, key }));
    console.log(welcome(`${origin}/mcp`, key, link));
  } catch (error) {
    console.error(`The demo workspace could not be prepared. ${error}`);
    process.exitCode = 1;
    wrangler.kill("SIGTERM");
  }
});

function adminToken(): string {
  const override = flags.var?.map((pair) => /^ADMIN_TOKEN:(.*)/.exec(`${pair}`)?.[1]).find(Boolean);
  const tokens = override ?? parseEnv(readFileSync(".dev.vars", "utf8")).ADMIN_TOKEN ?? "";
  return firstToken(tokens);
}

function welcome(url: string, key: string, link: string): string {
  const headers = { Authorization: `Bearer ${key}` };
  const setting = { mcpServers: { docket: { type: "http", url, headers } } };
  return `
Docket is running, with some sample tasks and documents in the workspace "demo".

  MCP URL  ${url}
  Key      ${key}
  Console  ${link}

For Claude Code:

  claude mcp add --scope user --transport http docket ${url} --header "Authorization: Bearer ${key}"

For a client with a JSON setting, such as .mcp.json or Cursor's mcp.json:

${JSON.stringify(setting, null, 2)}

ADMIN_TOKEN is in .dev.vars. Press Ctrl-C to stop.
`;
}
