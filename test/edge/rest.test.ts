import { expect, test } from "vitest";
import { admin, http, listWith, workspace } from "../support/workspace.ts";

const post = ({ key }, tool, body, headers) =>
  http("POST", `/v1/tools/${tool}`, { token: key, body, headers });

test("a tool gives the same result as over MCP, and honours Idempotency-Key", async () => {
  const w = await workspace();
  const create = (title) =>
    post(w, "create_task", { title, priority: "high" }, { "idempotency-key": "k" });
  expect((await create("Once")).body).toEqual((await create("Once")).body);
  expect((await create("Other")).status).toBe(409);
  expect((await post(w, "list_tasks")).body).toEqual(await w.call("list_tasks"));
  expect((await w.call("list_tasks")).total).toBe(1);
});

test.each([
  ["get_task", { task_id: 9 }, 404, "not_found"],
  ["get_task", [], 400, "invalid_argument"],
  ["get_task", "{", 400, "invalid_argument"],
  ["no_such_tool", {}, 404, "not_found"],
  ["create_task", { title: "x".repeat(501) }, 413, "limit_exceeded"],
])("a failure of %s is a problem with a code: case %#", async (tool, body, status, code) => {
  const reply = await post(await workspace(), tool, body);
  expect([reply.status, reply.headers.get("content-type"), reply.body.code]).toEqual([
    status,
    "application/problem+json",
    code,
  ]);
});

test("the manifest is the MCP tool list, with a hash that changes when it does", async () => {
  const w = await workspace();
  const first = await http("GET", "/v1/tools", { token: w.key });
  expect(first.body.tools).toEqual((await w.client.listTools()).tools);
  expect(first.headers.get("etag")).toBe(`"${first.body.hash}"`);
  const again = () =>
    http("GET", "/v1/tools", {
      token: w.key,
      headers: { "if-none-match": `W/"${first.body.hash}"` },
    });
  expect((await again()).status).toBe(304);
  await admin("PATCH", `/${w.id}`, { disabled_tools: ["undo"] });
  expect((await again()).status).toBe(200);
});

test("an admin key manages its own workspace's keys", async () => {
  const { key: token } = await workspace();
  const made = (await http("POST", "/v1/keys", { token, body: { name: "ci", scope: "read" } }))
    .body;
  const rotated = (await http("POST", `/v1/keys/${made.id}/rotate`, { token })).body;
  expect([(await listWith(made.key)).status, (await listWith(rotated.key)).status]).toEqual([
    401, 200,
  ]);
  await http("DELETE", `/v1/keys/${made.id}`, { token });
  expect((await listWith(rotated.key)).status).toBe(401);
  expect((await http("GET", "/v1/keys", { token })).body.keys).toHaveLength(2);
});
