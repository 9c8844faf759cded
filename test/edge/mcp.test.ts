import { abortAllDurableObjects } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ERAS } from "../support/clients.ts";
import { connect, fetchWith, http, listWith, rpc, workspace } from "../support/workspace.ts";

describe.each(ERAS)("a %s client", (era) => {
  test("manages tasks and documents across evictions and resets", async () => {
    const w = await workspace({ era });
    expect(w.client.getInstructions()).toContain("Docket");
    await w.call("create_task", { title: "Ship it" });
    await w.evict();
    await w.call("write_document", { doc_id: "a.md", content: "one" });
    await w.evict();
    await w.call("update_task", { task_id: "T-1", status: "completed" });
    await abortAllDurableObjects();
    expect((await w.call("get_task", { task_id: "T-1" })).task.status).toBe("completed");
    expect((await w.call("read_doc_contents", { doc_id: "a.md" })).content).toBe("one");
  });

  test("is told the real tools when it calls one that does not exist", async () => {
    const w = await workspace({ era });
    await expect(w.raw("list_task")).rejects.toMatchObject({
      code: -32602,
      message: expect.stringMatching(
        /no tool "list_task"\. The tools are: create_task, .*list_tasks/,
      ),
    });
  });

  test("costs one Durable Object call for each tool call", async () => {
    const w = await workspace({ era });
    const spies = [vi.spyOn(env.WORKSPACES, "get"), vi.spyOn(env.DIRECTORY, "get")];
    onTestFinished(() => vi.restoreAllMocks());
    await w.call("create_task", { title: "One" });
    await w.call("get_task", { task_id: 1 });
    await w.fail("get_task", { task_id: 2 });
    expect(spies.map((spy) => spy.mock.calls.length)).toEqual([3, 0]);
  });

  test("sees only a request id when something unexpected fails", async () => {
    const w = await workspace({ era });
    await w.sql("DROP TABLE notes");
    const quiet = await connect(w.key, era, { LOG_LEVEL: "off" });
    await quiet.call("create_task", { title: "x" });
    expect(await quiet.fail("update_task", { task_id: 1, note: "x" })).toMatch(
      /^internal: Request id [\da-f-]{36}\.$/,
    );
  });
});

test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
  "initialize agrees on %s",
  async (protocolVersion) => {
    const { key } = await workspace();
    const clientInfo = { name: "test", version: "1" };
    const { body } = await rpc(key, "initialize", {
      protocolVersion,
      capabilities: {},
      clientInfo,
    });
    expect(body.result).toMatchObject({ protocolVersion, serverInfo: { name: "docket" } });
  },
);

test.each([
  {},
  { accept: "*/*" },
  { accept: "application/json" },
  { "mcp-session-id": "from-last-year" },
])("a 2025 request with the headers %j is served as JSON", async (headers) => {
  const reply = await listWith((await workspace()).key, { headers });
  expect(reply.body.result.structuredContent.total).toBe(0);
});

test("the text of a result is the structure as compact JSON, without empty fields", async () => {
  const w = await workspace();
  const { content, structuredContent } = await w.raw("create_task", { title: "Tidy" });
  const { labels, blocked_by, docs, ...task } = structuredContent.task;
  expect([labels, blocked_by, docs]).toEqual([[], [], []]);
  expect(content).toEqual([{ type: "text", text: JSON.stringify({ ...structuredContent, task }) }]);
  expect((await w.raw("list_documents")).content[0].text).toBe('{"documents":[],"total":0}');
});

describe("a body", () => {
  test("that is not JSON is a parse error", async () => {
    const { key } = await workspace();
    for (const body of ["{", ""]) {
      const reply = await http("POST", "/mcp", { token: key, body });
      expect([reply.status, reply.body.error.code]).toEqual([400, -32700]);
    }
  });

  test("that is too deep or never ends is refused by its limit", async () => {
    const { key } = await workspace();
    const deep = await http("POST", "/mcp", { token: key, body: "[".repeat(65) + "]".repeat(65) });
    expect(deep.body.error.message).toContain("64 levels");

    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
    const endless = await fetchWith()("/mcp", {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${key}` },
    });
    expect(endless.status).toBe(413);
    expect(await endless.text()).toContain("8 MiB");
  });
});

test("logs are JSON with a request id, follow LOG_LEVEL, and hold no content or secret", async () => {
  const { key } = await workspace();
  const lines = [];
  for (const level of ["debug", "info", "warn", "error"]) {
    vi.spyOn(console, level).mockImplementation((line) => lines.push(JSON.parse(line)));
  }
  onTestFinished(() => vi.restoreAllMocks());
  const create = (LOG_LEVEL, args) =>
    rpc(key, "tools/call", { name: "create_task", arguments: args }, { vars: { LOG_LEVEL } });

  await create("warn", { title: "classified" });
  await listWith(key, { vars: { LOG_LEVEL: "info" } });
  expect(lines).toEqual([]);

  const reply = await create(undefined, { title: "classified" });
  await create("debug", { title: "x", classified: true });
  await listWith(key, { vars: { LOG_LEVEL: "debug" } });
  await http("GET", `/classified/${key}`, { vars: { LOG_LEVEL: "debug" } });
  expect(lines).toMatchObject([
    {
      level: "info",
      request_id: reply.headers.get("x-request-id"),
      tool: "create_task",
      status: 200,
    },
    { code: "invalid_argument" },
    { level: "debug", tool: "list_tasks" },
    { level: "warn", status: 404 },
  ]);
  expect(JSON.stringify(lines)).not.toMatch(new RegExp(`classified|${key.slice(-20)}`));
});
