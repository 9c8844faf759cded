import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { times } from "../support/clients.ts";
import {
  ADMIN,
  admin,
  eventually,
  http,
  listWith,
  rpc,
  travel,
  workspace,
} from "../support/workspace.ts";

const statuses = async (count, key) =>
  (await Promise.all(times(count, () => listWith(key)))).map(({ status }) => status).sort();

test("each credential has a bucket that refills, inside the workspace's own", async () => {
  const w = await workspace();
  const other = await w.newKey("other");
  travel(0);
  await admin("PATCH", `/${w.id}`, {
    limits: { credential_per_minute: 3, workspace_per_minute: 5 },
  });
  expect(await statuses(5, w.key)).toEqual([200, 200, 200, 429, 429]);

  const { headers, body } = await http("POST", "/v1/tools/create_task", {
    token: w.key,
    body: { title: "x" },
  });
  expect(body.code).toBe("rate_limited");
  expect(["retry-after", "ratelimit", "ratelimit-policy"].map((name) => headers.get(name))).toEqual(
    ["20", '"credential";r=0;t=20', '"credential";q=3;w=60'],
  );
  expect(await statuses(3, other.key)).toEqual([200, 200, 429]);
  expect((await listWith(other.key)).headers.get("ratelimit")).toContain("workspace");

  travel(20_000);
  expect((await listWith(w.key)).body.result.structuredContent.total).toBe(0);
  expect(await statuses(1, w.key)).toEqual([429]);
});

test("at the storage quota writes are refused, while reads work and deletes make room", async () => {
  const w = await workspace();
  const { storage_bytes } = (await admin("GET", `/${w.id}/usage`)).body;
  await admin("PATCH", `/${w.id}`, { limits: { storage_bytes: storage_bytes + 100_000 } });
  await w.call("write_document", { doc_id: "big.txt", content: "words ".repeat(50_000) });
  expect(await w.fail("create_task", { title: "x" })).toMatch(
    /^limit_exceeded: The workspace is full/,
  );
  await w.call("read_doc_contents", { doc_id: "big.txt" });
  await w.call("delete_document", { doc_id: "big.txt" });
  await w.call("delete_document", { doc_id: "big.txt", permanent: true });
  await w.call("create_task", { title: "x" });
});

test("a suspended workspace refuses its credentials and ends their streams, until it is resumed", async () => {
  const w = await workspace({ era: "2025" });
  const streams = () =>
    w.inside((state) => state.getWebSockets().filter((socket) => socket.readyState === 1).length);
  await eventually(async () => expect(await streams()).toBe(1));
  await admin("PATCH", `/${w.id}`, { suspended: true });
  expect(await w.fail("list_tasks")).toMatch(/^forbidden: This workspace is suspended/);
  expect((await http("GET", "/v1/keys", { token: w.key })).status).toBe(403);
  expect(await streams()).toBe(0);
  await admin("PATCH", `/${w.id}`, { suspended: false });
  await w.call("list_tasks");
});

test("usage is counted by UTC day, and survives an eviction once the alarm has stored it", async () => {
  const w = await workspace();
  travel("2031-03-01T23:59:59Z");
  await w.call("create_task", { title: "x" });
  await w.call("list_tasks");
  await runDurableObjectAlarm(w.stub());
  await w.evict();
  travel(2000);
  await w.call("get_task", { task_id: 1 });

  const usage = async (query) => (await admin("GET", `/${w.id}/usage${query}`)).body;
  expect((await usage("")).days).toEqual([
    { day: "2031-03-01", reads: 1, writes: 1, bytes: expect.any(Number) },
    { day: "2031-03-02", reads: 1, writes: 0, bytes: (await usage("")).storage_bytes },
  ]);
  expect((await usage("?from=2031-03-02&to=2031-03-02")).days).toHaveLength(1);
  expect((await usage("?from=March")).detail).toContain("from must be YYYY-MM-DD");
});

describe("an object that fails", () => {
  /** Makes the next calls fail as the runtime would: it cannot be overloaded on request. */
  function failNext(count, flag) {
    const get = vi.spyOn(env.WORKSPACES, "get");
    onTestFinished(() => get.mockRestore());
    const failing = {
      call: () => Promise.reject(Object.assign(new Error("Simulated"), { [flag]: true })),
    };
    for (let n = 0; n < count; n++) get.mockReturnValueOnce(failing);
    return get;
  }
  const quiet = { vars: { LOG_LEVEL: "off" } };
  const create = ({ key }, more) =>
    rpc(key, "tools/call", { name: "create_task", arguments: { title: "x", ...more } }, quiet);

  test("is not tried again when overloaded: the caller gets 503 with Retry-After", async () => {
    const w = await workspace();
    const get = failNext(1, "overloaded");
    const { status, headers } = await listWith(w.key, quiet);
    expect([status, headers.get("retry-after"), get.mock.calls.length]).toEqual([503, "1", 1]);
  });

  test("is tried again on a new stub only when that cannot repeat a write", async () => {
    const w = await workspace();
    failNext(2, "retryable");
    expect((await create(w)).body).toMatchObject({
      status: 503,
      detail: expect.stringContaining("may or may not"),
    });
    expect((await create(w, { idempotency_key: "k" })).body.result.structuredContent.task.id).toBe(
      "T-1",
    );
  });
});

test("metrics count calls, times and refusals, with no label for a workspace", async () => {
  const scrape = async () => (await http("GET", "/metrics", { token: ADMIN })).text;
  const values = (text) => Object.fromEntries(text.split("\n").map((line) => line.split(" ")));
  const w = await workspace();
  const before = values(await scrape());
  await w.call("list_documents");
  await w.fail("list_documents", { limit: -1 });
  await listWith("dk_wrong");
  await admin("PATCH", `/${w.id}`, { limits: { credential_per_minute: 1 } });
  await statuses(2, w.key);

  const text = await scrape();
  const rise = (series) => values(text)[series] - (before[series] ?? 0);
  const series = [
    'docket_tool_calls_total{tool="list_documents",outcome="ok"}',
    'docket_tool_calls_total{tool="list_documents",outcome="invalid_argument"}',
    'docket_tool_duration_seconds_bucket{tool="list_documents",le="+Inf"}',
    'docket_tool_duration_seconds_count{tool="list_documents"}',
    "docket_auth_failures_total",
    "docket_rate_limited_total",
  ];
  expect(series.map(rise)).toEqual([1, 1, 2, 2, 1, 1]);
  expect(new Set(text.match(/\w+(?==")/g))).toEqual(new Set(["tool", "outcome", "le"]));
});
