import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { proxyWithKey, runSuite } from "../support/conformance.ts";
import { NEEDS_FIXTURE } from "../support/conformance-fixtures.ts";
import { oauthApp } from "../support/oauth.ts";
import { freePort, startServer } from "../support/server.ts";

const ERAS = Object.keys(NEEDS_FIXTURE);
const page = readFileSync("docs/contributing.md", "utf8");

function send(origin, key, method, params, headers) {
  return fetch(`${origin}/mcp`, {
    method: method ? "POST" : "DELETE",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers },
    body: method && JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
}

/** The page's counts are checked, so a run that leaves out scenarios fails too. */
function expectOutcome(title, checks, leftOut) {
  const passed = checks.filter(({ status }) => status === "SUCCESS");
  const others = checks.filter(({ status }) => status !== "SUCCESS");
  expect(passed.length, "checks that passed").toBeGreaterThan(0);
  expect(others.filter(({ name }) => !leftOut.includes(name))).toEqual([]);
  expect(others.map(({ name }) => name).sort(), "listed checks").toEqual(leftOut.toSorted());
  expect(page).toContain(`| ${title} | ${passed.length} | ${others.length} |`);
}

test.each(ERAS)("%s: every server check passes, unless it needs a fixture", async (era) => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "acme" });
  // The suite reads the first resource that is listed.
  const notes = { doc_id: "notes.md", content: "# Notes" };
  await send(origin, key, "tools/call", { name: "write_document", arguments: notes });

  const url = `${await proxyWithKey(origin, key)}/mcp`;
  const checks = await runSuite(["server", "--url", url, "--suite", "all", "--spec-version", era]);
  expectOutcome(`Server, ${era}`, checks, Object.keys(NEEDS_FIXTURE[era]));
});

test.each(ERAS)("%s: every authorization server check passes", async (era) => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "acme" });
  const [app, port] = [oauthApp(origin, fetch), await freePort()];
  await app.register({ redirect_uris: [`http://127.0.0.1:${port}/callback`] });

  // The suite prints an address for a person to open, and waits for them to come back.
  const signIn = async (line) => {
    if (!line.startsWith(`${origin}/authorize?`)) return;
    const { to } = await app.decide(await app.visit(line, { secret: key }));
    await fetch(to, { headers: { connection: "close" } });
  };
  const server = ["--url", origin, "--resource", `${origin}/mcp`, "--spec-version", era];
  const client = [`--client-id=${app.clientId}`, `--port=${port}`];
  const checks = await runSuite(["authorization", ...server, ...client], signIn);
  expectOutcome(`Authorization server, ${era}`, checks, []);
});

test("ending a session ends it for that caller alone, who can begin another", async () => {
  const { origin, admin } = await startServer();
  const ours = await admin("POST", "", { id: "acme" });
  const theirs = await admin("POST", "", { id: "globex" });
  const status = async ({ key }, method, params) =>
    (await send(origin, key, method, params, { "mcp-session-id": "same" })).status;

  expect(await status(ours)).toBe(204);
  expect(await status(ours, "tools/call", { name: "list_tasks" })).toBe(404);
  expect(await status(theirs, "tools/call", { name: "list_tasks" })).toBe(200);
  const clientInfo = { name: "test", version: "1" };
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  expect(await status(ours, "initialize", hello)).toBe(200);
});

test("the page names the suite's version", () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(page).toContain(devDependencies["@modelcontextprotocol/conformance"]);
});
