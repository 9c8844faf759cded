import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { createMany, ERAS, times } from "../support/clients.ts";
import { admin, connect, eventually, fetchWith, rpc, workspace } from "../support/workspace.ts";

const streamCount = (w) =>
  w.inside((state) => state.getWebSockets().filter((socket) => socket.readyState === 1).length);

/** A client that listens, and the notifications that it has had. */
async function listener(w, era, uris, key = w.key) {
  const before = await streamCount(w);
  const { client } = await connect(key, era);
  const heard = [];
  client.fallbackNotificationHandler = async ({ method, params }) =>
    heard.push(params?.uri ?? method.replace("notifications/", ""));
  if (era === "2026") {
    await client.listen({
      resourceSubscriptions: uris,
      toolsListChanged: true,
      resourcesListChanged: true,
    });
  } else {
    for (const uri of uris) await client.subscribeResource({ uri });
  }
  await eventually(async () => expect(await streamCount(w)).toBe(before + 1));
  return { client, heard };
}

async function openStream(key, session = crypto.randomUUID()) {
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const headers = { authorization: `Bearer ${key}`, "mcp-session-id": session };
  return fetchWith()("/mcp", { headers, signal: leave.signal });
}

describe.each(ERAS)("a %s client", (era) => {
  test("lists, reads and completes resources", async () => {
    const w = await workspace({ era });
    await createMany(w, 130, (n) => ({ title: `Task ${n}` }));
    await w.call("write_document", { doc_id: "specs/é #1.md", content: "text" });

    const resources = [];
    let cursor = "";
    do {
      const page = await w.client.listResources(cursor ? { cursor } : {});
      resources.push(...page.resources);
      cursor = page.nextCursor;
    } while (cursor);
    expect(new Set(resources.map(({ uri }) => uri)).size).toBe(131);

    const read = async (uri) => (await w.client.readResource({ uri })).contents[0];
    expect(await read(resources[0].uri)).toMatchObject({ mimeType: "text/markdown", text: "text" });
    expect(JSON.parse((await read("docket://tasks/T-2")).text).task.title).toBe("Task 1");
    await expect(read("docket://tasks/T-999")).rejects.toThrow("T-999 does not exist");
    await expect(read("file:///etc/hosts")).rejects.toThrow("A URI is docket://");

    const [tasks, documents] = (await w.client.listResourceTemplates()).resourceTemplates;
    const complete = async ({ uriTemplate }, name, value) =>
      (
        await w.client.complete({
          ref: { type: "ref/resource", uri: uriTemplate },
          argument: { name, value },
        })
      ).completion.values;
    expect(await complete(tasks, "id", "T-13")).toEqual(["T-13", "T-130"]);
    expect(await complete(documents, "doc_id", "SPE")).toEqual(["specs/é #1.md"]);
  });

  test("gets the prompts that its scope can act on", async () => {
    const w = await workspace({ era });
    const names = async ({ client }) =>
      (await client.listPrompts()).prompts.map(({ name }) => name);
    expect(await names(w)).toEqual(["plan_from_document", "work_the_queue", "report_status"]);
    expect(await names(await w.agent("reader", "read"))).toEqual(["report_status"]);
    const { messages } = await w.client.getPrompt({
      name: "plan_from_document",
      arguments: { doc_id: "spec.md" },
    });
    expect(messages[0].content.text).toContain('"spec.md#Heading"');
    await expect(w.client.getPrompt({ name: "plan_from_document" })).rejects.toThrow(
      "doc_id is required",
    );
  });

  test("hears of its own workspace's subscribed items only, across hibernation", async () => {
    const [w, other] = [await workspace(), await workspace()];
    await w.call("create_tasks", { tasks: [{ title: "a" }, { title: "b" }] });
    await w.call("write_document", { doc_id: "Spec.md", content: "x" });
    const { heard } = await listener(w, era, ["docket://tasks/T-1", "docket://documents/spec.MD"]);

    await w.evict();
    await other.call("create_task", { title: "theirs" });
    await w.call("update_task", { task_id: 2, priority: 2 });
    await w.call("update_task", { task_id: 1, priority: 2 });
    await w.call("delete_document", { doc_id: "spec.md" });
    await eventually(() =>
      expect(heard).toEqual([
        "docket://tasks/T-1",
        "resources/list_changed",
        "docket://documents/spec.MD",
      ]),
    );
  });

  test("hears when the operator switches a tool off, which then cannot be called", async () => {
    const w = await workspace();
    const { client, heard } = await listener(w, era, []);
    expect((await admin("PATCH", `/${w.id}`, { disabled_tools: ["undoo"] })).body.detail).toContain(
      'Did you mean "undo"',
    );
    await admin("PATCH", `/${w.id}`, { disabled_tools: ["undo"] });
    await eventually(() => expect(heard).toEqual(["tools/list_changed"]));
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("undo");
    expect(await w.fail("undo", { change_ids: 1 })).toMatch(
      /^forbidden: The operator has switched undo off/,
    );
  });

  test("loses its stream when its key is revoked, and frees it when it leaves", async () => {
    const w = await workspace();
    const { id, key } = await w.newKey("leaver");
    await listener(w, era, [], key);
    const stayer = await listener(w, era, []);
    await admin("DELETE", `/${w.id}/keys/${id}`);
    expect(await streamCount(w)).toBe(1);
    await stayer.client.close();
    await eventually(async () => expect(await streamCount(w)).toBe(0));
  });
});

test("a subscription that is held can be made again at the limit", async () => {
  const w = await workspace();
  const headers = { "mcp-session-id": "one" };
  const subscribe = async (n) =>
    (await rpc(w.key, "resources/subscribe", { uri: `docket://tasks/T-${n}` }, { headers })).body;
  for (let n = 1; n <= LIMITS.subscriptions; n++) await subscribe(n);
  expect(await subscribe(1)).toHaveProperty("result");
  expect(await subscribe(LIMITS.subscriptions + 1)).toHaveProperty("error");
});

test("a 2025 client stops hearing of what it unsubscribed from", async () => {
  const w = await workspace();
  await w.call("create_tasks", { tasks: [{ title: "a" }, { title: "b" }] });
  const { client, heard } = await listener(w, "2025", ["docket://tasks/T-1", "docket://tasks/T-2"]);
  await client.unsubscribeResource({ uri: "docket://tasks/T-1" });
  await w.call("update_tasks", { task_ids: [1, 2], priority: 2 });
  await eventually(() => expect(heard).toEqual(["docket://tasks/T-2"]));
  await client.transport.terminateSession();
  expect(await w.sql("SELECT * FROM subscriptions")).toEqual([]);
  expect(
    (await rpc(w.key, "resources/subscribe", { uri: "docket://tasks/T-1" })).body.error.message,
  ).toContain("Mcp-Session-Id");
});

test("a stream ends when its key expires, its workspace is erased, or its session opens another", async () => {
  const w = await workspace();
  const brief = await w.newKey("brief", "read", {
    expires_at: new Date(Date.now() + 1500).toISOString(),
  });
  const expiring = await openStream(brief.key);
  const replaced = await openStream(w.key, "same");
  const last = await openStream(w.key, "same");
  expect([await expiring.text(), await replaced.text()]).toEqual([": open\n\n", ": open\n\n"]);
  await admin("DELETE", `/${w.id}`);
  expect(await last.text()).toBe(": open\n\n");
});

test("streams are capped for each credential", async () => {
  const w = await workspace();
  const statuses = (await Promise.all(times(52, () => openStream(w.key)))).map(
    ({ status }) => status,
  );
  expect(statuses.sort()).toEqual([...times(50, () => 200), 429, 429]);
  expect((await openStream((await w.newKey("another")).key)).status).toBe(200);
});

test("a stream that is never read is ended, not buffered without end", async () => {
  const w = await workspace();
  await createMany(w, 200, () => ({ title: "x" }));
  const headers = { "mcp-session-id": "deaf" };
  for (let id = 1; id <= 200; id++)
    await rpc(w.key, "resources/subscribe", { uri: `docket://tasks/T-${id}` }, { headers });
  const stream = await openStream(w.key, "deaf");
  for (let round = 0; round < 11; round++) {
    await w.call("update_tasks", { task_ids: times(200, (n) => n + 1), priority: 2 + (round % 2) });
  }
  await eventually(async () => expect(await streamCount(w)).toBe(0));
  expect((await stream.text()).match(/^event:/gm).length).toBeLessThan(2200);
});
