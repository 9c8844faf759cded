import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { run } from "../../src/host/private-node.mjs";
import { scratchFolder, startServer } from "../support/server.ts";

const VERSION = "2.12.0";
const FOLDER = path.resolve(`.node/inspector-${VERSION}`);

// It is over 100 MB and pins its own MCP SDK, so it stays out of node_modules.
beforeAll(() => {
  if (existsSync(FOLDER)) return;
  mkdirSync(path.dirname(FOLDER), { recursive: true });
  const partial = mkdtempSync(`${FOLDER}-`);
  const flags = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
  const install = ["install", ...flags, `@modelcontextprotocol/inspector@${VERSION}`];
  if (!run("npm", install, partial)) throw new Error("The Inspector could not be installed.");
  renameSync(partial, FOLDER);
});

test.each(["legacy", "modern"])("the Inspector's CLI lists and calls tools: %s", async (era) => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "acme" });
  const env = { ...process.env, HOME: scratchFolder() };
  const inspect = async (...args) => {
    const cli = [path.join(FOLDER, "node_modules/.bin/mcp-inspector"), "--cli", `${origin}/mcp`];
    const connection = ["--protocol-era", era, "--header", `Authorization: Bearer ${key}`];
    const command = [...cli, ...connection, ...args];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { env });
    // --strict reports here any schema that some client would reject.
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };
  const call = (name, argument) =>
    inspect("--method", "tools/call", "--tool-name", name, "--tool-arg", argument);

  const { tools } = await inspect("--method", "tools/list", "--strict");
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["create_task", "list_tasks", "read_doc_contents"]),
  );
  const { task } = (await call("create_task", "title=Hello")).structuredContent;
  expect(task).toMatchObject({ id: "T-1", title: "Hello" });
  expect((await call("list_tasks", "limit=5")).structuredContent.tasks).toMatchObject([
    { id: "T-1", title: "Hello" },
  ]);
});
