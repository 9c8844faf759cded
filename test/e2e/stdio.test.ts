import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TOOLS } from "../../src/tools/catalogue.ts";
import { cli, isGone } from "../support/cli.ts";
import { ERAS } from "../support/clients.ts";
import { startServer, until } from "../support/server.ts";

const URI = "docket://tasks/T-1";

/** Writes until the watcher hears of it: its stream may still be opening. */
async function hears(watcher, writer) {
  watcher.heard.length = 0;
  await until(
    async () =>
      (await writer.call("update_task", { task_id: 1, note: "Again" })) &&
      watcher.heard.includes(URI),
  );
}

describe.each(ERAS)("a %s client", (era) => {
  test("is bridged to a URL, notifications included, across a restart of the server", async () => {
    const { origin, admin, restart } = await startServer();
    const { key } = await admin("POST", "", { id: "acme" });
    const agent = await cli({ DOCKET_URL: origin, DOCKET_KEY: key }).stdio(era);
    const { tools } = await agent.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
    await agent.call("create_task", { title: "Watched" });
    await agent.watch(URI);
    await hears(agent, agent);
    await restart();
    await hears(agent, agent);
    await expect(agent.call("no_such_tool")).rejects.toMatchObject({ code: -32602 });
    expect(agent.errors).toEqual([]);
  });

  test("with no URL shares a personal workspace, and takes it over when its holder ends or is killed", async () => {
    const docket = cli();
    const holder = () =>
      JSON.parse(readFileSync(`${docket.home}/data/docket/server.json`, "utf8")).origin;
    const first = await docket.stdio(era);
    await first.call("create_task", { title: "Mine" });
    const second = await docket.stdio(era);
    await second.watch(URI);
    await hears(second, first);

    await first.client.close();
    await hears(second, second);
    const [third, held] = [await docket.stdio(era), holder()];
    process.kill(second.transport.pid, "SIGKILL");
    await until(() => isGone(held));
    expect((await third.call("create_task", { title: "Still mine" })).task.id).toBe("T-2");

    const last = holder();
    await third.client.close();
    await until(() => isGone(last));
  });
});

test("standard output holds only protocol, even for bad input and a bad key", async () => {
  const { origin } = await startServer();
  const input = `not json\n${JSON.stringify({ jsonrpc: "2.0", id: 7, method: "tools/list" })}\n`;
  const replies = async (env) =>
    (await cli(env).run("stdio", { input })).out
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  expect(await replies({ DOCKET_URL: origin, DOCKET_KEY: "dk_wrong" })).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: 7, error: { message: expect.stringMatching(/^unauthorized: .*malformed/) } },
  ]);
  expect(await replies({})).toMatchObject([
    { id: null },
    { id: 7, result: { tools: expect.any(Array) } },
  ]);
});
