import { Server } from "@modelcontextprotocol/server";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { ERAS } from "../support/clients.ts";
import { fetchWith, http, travel, workspace } from "../support/workspace.ts";

const META = "io.modelcontextprotocol/";
const MODERN = "2026-07-28";

/** Only the usual spellings of the media type are answered directly, so this one forces the SDK's way. */
const BY_SDK = "application/json; by=sdk";

const CALLS = [
  ["create_task", { title: "Ünïcode \u2028 😀" }],
  ["create_task", { title: "Once", idempotency_key: "k" }],
  ["create_task", '{"title": "As a string"}'],
  ["create_task", { priority: 9 }],
  ["get_task", { task_id: 1 }],
  ["get_task", { task_id: 999 }],
  ["get_task", null],
  ["get_task", [1]],
  ["list_documents", undefined],
  ["update_task", { task_id: 1, note: "x", expected_version: 1 }],
  ["read_doc_contents", { doc_id: "a.md" }],
  ["delete_task", { task_id: 2, permanent: true }],
  ["no_such_tool", {}],
];

const JUNK = [undefined, null, true, 0, 1.5, 2 ** 60, "", "x", [], {}, { name: 1 }, { roots: 1 }];
const VERSIONS = [
  undefined,
  "2024-11-05",
  "2025-03-26",
  "2025-11-25",
  MODERN,
  "2027-01-01",
  "junk",
];

/** Each changes a well-formed request in one way. Some leave it well-formed. */
const CHANGES = [
  ...["jsonrpc", "id", "params", "result", "extra"].map(
    (key) =>
      ({ body }, junk) =>
        Object.assign(body, { [key]: junk }),
  ),
  ...["name", "_meta", "task", "inputResponses", "requestState", "extra"].map(
    (key) =>
      ({ params }, junk) =>
        Object.assign(params, { [key]: junk }),
  ),
  ...[
    "progressToken",
    "vendor/trace",
    ...["protocolVersion", "clientInfo", "clientCapabilities", "logLevel", "related-task"].map(
      (key) => META + key,
    ),
  ].map(
    (key) =>
      ({ params }, junk) =>
        Object.assign(params, { _meta: { ...params._meta, [key]: junk } }),
  ),
  ({ params }, _, version) =>
    Object.assign(params, { _meta: { ...params._meta, [`${META}protocolVersion`]: version } }),
  ({ headers }, _, version) => Object.assign(headers, { "mcp-protocol-version": version }),
  ...["mcp-method", "mcp-name", "accept", "mcp-session-id"].flatMap((name) =>
    [undefined, "other", "ended"].map(
      (value) =>
        ({ headers }) =>
          Object.assign(headers, { [name]: value }),
    ),
  ),
];

function requestOf(revision, { call: [name, args], id, changes }) {
  const params = { name, arguments: args };
  const headers = {
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": revision,
  };
  if (revision === MODERN) {
    Object.assign(headers, { "mcp-method": "tools/call", "mcp-name": name });
    params._meta = {
      [`${META}protocolVersion`]: MODERN,
      [`${META}clientInfo`]: { name: "test", version: "1" },
      [`${META}clientCapabilities`]: { elicitation: { form: {} } },
    };
  }
  const request = { headers, params, body: { jsonrpc: "2.0", id, method: "tools/call", params } };
  for (const [change, junk, version] of changes) change(request, junk, version);
  return request;
}

async function answerOf(key, { headers, body }, contentType) {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  const response = await fetchWith()("/mcp", {
    method: "POST",
    headers: [...given, ["authorization", `Bearer ${key}`], ["content-type", contentType]],
    body: JSON.stringify(body),
  });
  const { "x-request-id": requestId, ...rest } = Object.fromEntries(response.headers);
  const text = (await response.text()).replaceAll(requestId, "");
  return { status: response.status, headers: rest, body: text && JSON.parse(text) };
}

const cases = fc.record({
  call: fc.constantFrom(...CALLS),
  id: fc.constantFrom(1, 0, -7, "", "a-1"),
  who: fc.constantFrom("write", "write", "write", "write", "read", "unknown", "limited"),
  changes: fc.array(
    fc.tuple(fc.constantFrom(...CHANGES), fc.constantFrom(...JUNK), fc.constantFrom(...VERSIONS)),
    { maxLength: 2 },
  ),
});

async function twin() {
  const [w, limited] = [
    await workspace(),
    await workspace({ limits: { credential_per_minute: 5 } }),
  ];
  await w.call("write_document", { doc_id: "a.md", content: "# A" });
  const keys = {
    write: (await w.newKey("w")).key,
    read: (await w.newKey("r", "read")).key,
    unknown: `${w.key.slice(0, -4)}AAAA`,
    limited: (await limited.newKey("l")).key,
  };
  await http("DELETE", "/mcp", { token: keys.write, headers: { "mcp-session-id": "ended" } });
  return keys;
}

test.each([undefined, "2025-03-26", "2025-06-18", "2025-11-25", MODERN])(
  "under %s, a call is answered the same directly as by the SDK",
  async (revision) => {
    travel(0);
    const [direct, bySdk] = [await twin(), await twin()];
    const connect = vi.spyOn(Server.prototype, "connect");
    onTestFinished(() => connect.mockRestore());

    const results = { directly: 0, bySdk: 0 };
    for (const one of await fc.sample(fc.noBias(cases), { seed: 12, numRuns: 300 })) {
      const request = requestOf(revision, one);
      connect.mockClear();
      const answer = await answerOf(direct[one.who], request, "application/json");
      if (answer.body?.result && connect.mock.calls.length === 0) results.directly++;

      connect.mockClear();
      expect(answer, JSON.stringify(request)).toEqual(
        await answerOf(bySdk[one.who], request, BY_SDK),
      );
      if (answer.body?.result) results.bySdk += connect.mock.calls.length;
    }
    // Both ways were really taken.
    expect(results.directly).toBeGreaterThan(60);
    expect(results.bySdk).toBeGreaterThanOrEqual(results.directly);
  },
);

test.each(ERAS)("the official %s client's calls are answered directly", async (era) => {
  const w = await workspace({ era });
  const connect = vi.spyOn(Server.prototype, "connect");
  onTestFinished(() => connect.mockRestore());
  await w.client.callTool({ name: "list_tasks", _meta: { progressToken: 1, "vendor/trace": "t" } });
  expect(connect).not.toHaveBeenCalled();
});

test.each([["2025-11-25"], [MODERN]])(
  "/mcp/ serves %s too, and malformed params are the caller's fault",
  async (revision) => {
    const { key } = await workspace();
    const send = (method, more) => {
      const { headers, params } = requestOf(revision, { call: ["list_tasks"], changes: [] });
      const body = { jsonrpc: "2.0", id: 1, method, params: { ...params, ...more } };
      return http("POST", "/mcp/", {
        token: key,
        body,
        headers: { ...headers, "mcp-method": method },
      });
    };
    expect((await send("tools/call")).body.result.structuredContent.total).toBe(0);
    expect((await send("tools/list")).body.result.tools.length).toBeGreaterThan(0);
    for (const method of ["tools/list", "resources/read", "prompts/list", "completion/complete"])
      expect((await send(method, { cursor: 5 })).body.error.code, method).toBe(-32602);
    if (revision !== MODERN) expect((await send("initialize")).body.error.code).toBe(-32602);
  },
);
