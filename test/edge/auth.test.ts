import { listDurableObjectIds, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { newSecret } from "../../src/edge/auth/key.ts";
import { ERAS, times } from "../support/clients.ts";
import { ADMIN, admin, dump, http, listWith, rpc, workspace } from "../support/workspace.ts";

describe("a bad credential gets 401 and a message that helps", () => {
  test.each([
    [undefined, "No credential was sent"],
    ["Bearer", "No credential was sent"],
    ["dk_abc", 'must start with "Bearer "'],
    ["Bearer dk_abc", "malformed"],
    ["Bearer <your key>", "placeholder"],
    ["Bearer dk_your_key_here", "placeholder"],
    [`Bearer $\{DOCKET_KEY}`, "placeholder"],
    [`Bearer ${ADMIN}`, "ADMIN_TOKEN opens only the admin API"],
    [`Bearer dk_${"A".repeat(72)}`, "not known here"],
  ])("%s", async (authorization, help) => {
    const headers = authorization ? { authorization } : {};
    for (const method of ["initialize", "tools/list", "tools/call"]) {
      const reply = await rpc(undefined, method, { name: "list_tasks" }, { headers });
      expect(reply.status).toBe(401);
      expect(reply.headers.get("www-authenticate")).toMatch(/^Bearer/);
      expect(reply.body.detail).toContain(help);
    }
  });

  test("even when the call is wrong as well", async () => {
    const { key } = await workspace();
    const wrong = `${key.slice(0, -4)}AAAA`;
    expect((await rpc(wrong, "tools/call", { name: "nope" })).status).toBe(401);
    expect((await rpc(wrong, "tools/call", { name: "get_task", arguments: {} })).status).toBe(401);
    expect((await http("POST", "/mcp", { token: wrong, body: "{" })).status).toBe(401);
  });
});

test("a made-up key creates no object, and one for an unprovisioned object stores nothing", async () => {
  const before = await listDurableObjectIds(env.WORKSPACES);
  await listWith(`dk_${"B".repeat(72)}`);
  expect(await listDurableObjectIds(env.WORKSPACES)).toHaveLength(before.length);

  const id = env.WORKSPACES.newUniqueId();
  expect((await listWith((await newSecret("key", id)).secret)).status).toBe(401);
  expect(await runInDurableObject(env.WORKSPACES.get(id), (_, state) => dump(state))).toBe("[]");
});

test.each(ERAS)("a read key sees and can call only read tools (%s)", async (era) => {
  const w = await workspace({ era });
  const reader = await w.agent("reader", "read");
  const all = (await w.client.listTools()).tools;
  const writes = all.filter((tool) => !tool.annotations.readOnlyHint);
  expect((await reader.client.listTools()).tools).toEqual(
    all.filter((tool) => !writes.includes(tool)),
  );
  for (const { name } of writes)
    expect(await reader.fail(name, {})).toMatch(/^forbidden: .*write scope/);
  expect(await reader.fail("create_task", { title: "x" })).toMatch(/^forbidden/);
});

describe("Host and Origin", () => {
  const status = async (url, headers, vars) =>
    (await http("GET", `${url}/health`, { headers, vars })).status;

  test("an unknown host is refused until the operator names it", async () => {
    expect(await status("http://rebound.example")).toBe(403);
    expect(await status("https://docket.me.workers.dev")).toBe(200);
    expect(await status("https://a.example", {}, { PUBLIC_URL: "https://a.example" })).toBe(200);
    expect(await status("https://b.example", {}, { ALLOWED_HOSTS: "a.example, B.example" })).toBe(
      200,
    );
  });

  test("a foreign origin is refused until the operator names it", async () => {
    const origin = "https://app.example";
    expect(await status("", { origin })).toBe(403);
    expect(await status("", { origin: "null" })).toBe(403);
    expect(await status("", { origin: "http://localhost:6274" })).toBe(200);
    expect(await status("https://x.workers.dev", { origin: "http://localhost:6274" })).toBe(403);

    const vars = { ALLOWED_ORIGINS: origin };
    const preflight = await http("OPTIONS", "/mcp", { headers: { origin }, vars });
    expect(preflight.status).toBe(204);
    expect(preflight.headers.get("access-control-allow-origin")).toBe(origin);
    const refused = await listWith(undefined, { headers: { origin }, vars });
    expect(refused.headers.get("access-control-allow-origin")).toBe(origin);
  });
});

describe("one workspace reaches nothing of another", () => {
  test("by any tool", async () => {
    const [theirs, mine] = [await workspace(), await workspace()];
    await theirs.call("create_task", { title: "classified" });
    await theirs.call("write_document", { doc_id: "a.md", content: "classified" });
    const before = await theirs.dump();

    const values = {
      task_id: "T-1",
      task_ids: ["T-1"],
      doc_id: "a.md",
      new_doc_id: "b.md",
      id: "T-1",
      query: "classifie",
    };
    const tools = (await mine.client.listTools()).tools;
    // Reads go first, while nothing of these names exists in the caller's workspace.
    tools.sort((a, b) => b.annotations.readOnlyHint - a.annotations.readOnlyHint);
    for (const { name, inputSchema } of tools) {
      const args = Object.fromEntries(
        (inputSchema.required ?? []).map((arg) => [arg, values[arg] ?? "x"]),
      );
      expect(JSON.stringify(await mine.raw(name, args))).not.toContain("classified");
    }
    expect(await theirs.dump()).toBe(before);
  });

  test("by a cursor", async () => {
    const [theirs, mine] = [await workspace(), await workspace()];
    await Promise.all(times(2, () => theirs.call("create_task", { title: "classified" })));
    const { next_cursor } = await theirs.call("list_tasks", { limit: 1 });
    expect(await mine.fail("list_tasks", { cursor: next_cursor })).toMatch(
      /^invalid_argument: cursor/,
    );
  });

  test("by a key", async () => {
    const [theirs, mine] = [await workspace(), await workspace()];
    const grafted = theirs.key.slice(0, 46) + mine.key.slice(46);
    expect((await listWith(grafted)).status).toBe(401);
    expect((await admin("DELETE", `/${mine.id}/keys/${theirs.key_id}`)).status).toBe(404);
  });
});
