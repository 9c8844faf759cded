import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, utimesSync } from "node:fs";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { COMPATIBILITY_DATE, COMPATIBILITY_FLAGS, DOCKET_OBJECTS } from "../../src/host/workerd.ts";
import { connectTo, ERAS } from "../support/clients.ts";
import { scratchFolder, until } from "../support/server.ts";

function isAlive(group) {
  const table = execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" });
  return new RegExp(`^\\s*${group} +[^Z ]`, "m").test(table);
}

/** `npm start` in a process group of its own, as a terminal would run it. */
async function start(folder) {
  const args = ["--port", "0", "--persist-to", folder, "--var", "ADMIN_TOKEN:from-the-flag"];
  const child = spawn("npm", ["start", "--", ...args], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => isAlive(child.pid) && process.kill(-child.pid, "SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await until(() => output.includes("Press Ctrl-C") || child.exitCode !== null);
  const { url, headers } = JSON.parse(output.match(/^\{\n.*?^\}/ms)[0]).mcpServers.docket;
  return {
    url,
    key: headers.Authorization.replace("Bearer ", ""),
    async pressCtrlC() {
      process.kill(-child.pid, "SIGINT");
      await until(() => !isAlive(child.pid));
    },
  };
}

test("npm start serves a demo workspace that survives a restart, and Ctrl-C ends every process", async () => {
  const folder = scratchFolder();
  const first = await start(folder);
  for (const era of ERAS) {
    const agent = await connectTo(first.url, first.key, era);
    await agent.call("create_task", { title: `From a ${era} client`, labels: "mine" });
    await agent.client.close();
  }
  const [rebound] = await once(
    request(first.url, { headers: { host: "rebound.example" } }).end(),
    "response",
  );
  expect(rebound.resume().statusCode).toBe(403);
  await first.pressCtrlC();

  const second = await start(folder);
  expect(second.key).toBe(first.key);
  const agent = await connectTo(second.url, second.key);
  expect((await agent.call("list_tasks", { label: "mine" })).total).toBe(2);
  expect((await agent.call("list_tasks")).total).toBe(18);
  expect(await agent.call("overview")).toMatchObject({
    projects: [{ title: "Pump overhaul", progress: { done: 2, total: 10 } }],
    questions: [{ title: "Book a crane" }],
  });
  const { documents } = await agent.call("list_documents");
  expect(documents.map(({ doc_id }) => doc_id).join(" ")).toBe(
    "deposition.md financials.docx outlook.pdf plan.md report.pdf spec.txt",
  );
  await second.pressCtrlC();
});

test("the console still loads after a build beside npm start", async () => {
  const { url, pressCtrlC } = await start(scratchFolder());
  execFileSync(process.execPath, ["scripts/build.ts"]);
  // wrangler restarts when it sees the new files.
  const textAt = (path) =>
    fetch(new URL(path, url))
      .then((response) => (response.ok ? response.text() : ""))
      .catch(() => "");
  await until(async () => {
    const script = /src="(.+?)"/.exec(await textAt("/"))?.[1];
    return script && (await textAt(script));
  });
  await pressCtrlC();
});

test("set-up builds again only when a source has changed", () => {
  const builtAt = () => {
    execFileSync(process.execPath, ["scripts/setup.mjs"]);
    return statSync("src/lazy/console-files.js").mtimeMs;
  };
  const first = builtAt();
  expect(builtAt()).toBe(first);
  utimesSync("src/console/main.tsx", new Date(), new Date());
  expect(builtAt()).toBeGreaterThan(first);
});

test("the local host agrees with wrangler.toml", () => {
  const config = readFileSync("wrangler.toml", "utf8");
  const bindings = config.matchAll(/name = "(\w+)"\nclass_name = "(\w+)"/g);
  expect(Object.fromEntries([...bindings].map((match) => match.slice(1)))).toEqual(DOCKET_OBJECTS);
  expect(JSON.parse(/compatibility_flags = (.*)/.exec(config)[1])).toEqual(COMPATIBILITY_FLAGS);
  expect(config).toContain(`compatibility_date = "${COMPATIBILITY_DATE}"`);
});
