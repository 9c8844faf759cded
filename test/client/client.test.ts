import { describe, expect, test } from "vitest";
import { DocketClient, DocketError } from "../../src/client/index.ts";
import { Pacer } from "../../src/client/pacer.ts";
import { backoffMs } from "../../src/client/retry.ts";
import { retryAfterMs } from "../../src/model/retry-after.ts";
import { createMany, times } from "../support/clients.ts";
import { fetchWith, ORIGIN, workspace } from "../support/workspace.ts";

/** A client of a real workspace. Each of `faults` takes the place of one attempt, and may pass it on. */
async function clientWith(faults = [], options = {}) {
  const w = await workspace();
  const retries = [];
  const fetch = (url, init) => {
    const send = () => fetchWith()(url, init);
    return Promise.resolve((faults.shift() ?? ((pass) => pass()))(send, init));
  };
  const onRetry = (retry) => retries.push(retry);
  return {
    w,
    retries,
    docket: new DocketClient({
      url: `${ORIGIN}/mcp`,
      key: w.key,
      backoffMs: 1,
      fetch,
      onRetry,
      ...options,
    }),
  };
}

const status = (code, headers) => () => new Response("From a proxy", { status: code, headers });
const hang = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const loseReply = (pass) => pass().then(() => Promise.reject(new TypeError("fetch failed")));

test("iterators page through everything", async () => {
  const { w, docket } = await clientWith();
  await createMany(w, 450, (n) => ({ title: `Task ${n}` }));
  const content = "é".repeat(50_000);
  await docket.call("write_document", { doc_id: "a.md", content });
  const counts = await Promise.all(
    [docket.tasks(), docket.documents(), docket.changes()].map((items) => Array.fromAsync(items)),
  );
  expect(counts.map(({ length }) => length)).toEqual([450, 1, 451]);
  expect(await docket.readDocument({ doc_id: "A.md" })).toEqual({
    doc_id: "a.md",
    version: 1,
    content,
  });
});

test("a refusal is a typed error, and is not tried again", async () => {
  const { docket, retries } = await clientWith();
  const error = await docket.call("get_task", { task_id: "T-9" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DocketError);
  expect(error).toMatchObject({ code: "not_found", status: 404, requestId: expect.any(String) });
  expect(retries).toEqual([]);
});

describe("retrying", () => {
  test.each([408, 425, 429, 500, 502, 503, 504])("gets past HTTP %i", async (code) => {
    const { docket } = await clientWith(times(3, () => status(code)));
    expect((await docket.call("list_tasks", {})).total).toBe(0);
  });

  test("never repeats a write whose reply was lost, and stops after four attempts", async () => {
    const { w, docket, retries } = await clientWith(times(7, () => loseReply));
    await expect(docket.call("create_task", { title: "a" })).rejects.toMatchObject({
      code: "network",
    });
    expect(retries).toHaveLength(3);
    expect((await docket.call("create_task", { title: "b" })).task.id).toBe("T-2");
    expect((await w.call("list_tasks")).total).toBe(2);
  });

  test("gives up on a silent attempt, and on the whole call", async () => {
    const silent = await clientWith([hang], { connectTimeoutMs: 1000 });
    await silent.docket.call("list_tasks", {});
    expect(silent.retries[0].reason).toBe("No answer within 1000 ms.");
    const { docket } = await clientWith([hang], { totalTimeoutMs: 20 });
    await expect(docket.call("list_tasks", {})).rejects.toMatchObject({
      code: "timeout",
      message: expect.stringContaining("in all"),
    });
  });

  test("honours Retry-After, and fails at once if that is past the time allowed", async () => {
    const { docket, retries } = await clientWith([
      status(503, { "retry-after": "1" }),
      status(429, { "retry-after": "3600" }),
    ]);
    await expect(docket.call("list_tasks", {})).rejects.toMatchObject({ code: "rate_limited" });
    expect(retries.map(({ pauseMs }) => Math.floor(pauseMs / 100))).toEqual([10]);
    const headers = ["Thu, 01 Jan 1970 00:00:05 GMT", "7", "soon", null];
    expect(headers.map((header) => retryAfterMs(header, 2000))).toEqual([3000, 7000, 0, 0]);
  });

  test("backs off exponentially with jitter, up to 8 s", () => {
    for (const [attempt, most] of [
      [1, 500],
      [3, 2000],
      [9, 8000],
    ]) {
      const pauses = times(50, () => backoffMs(attempt, 500));
      expect(pauses.every((pause) => pause >= most / 2 && pause <= most)).toBe(true);
      expect(new Set(pauses).size).toBeGreaterThan(1);
    }
  });
});

test("the pace slows once for a burst of 429s, again for a later one, and then recovers", async () => {
  const pacer = new Pacer();
  const turn = () => pacer.turn(new AbortController().signal);
  for (const report of await Promise.all(times(5, turn))) report(429);
  expect(pacer.gapMs).toBe(50);
  (await turn())(429);
  expect(pacer.gapMs).toBe(100);
  for (let n = 0; n < 30; n++) (await turn())(200);
  expect(pacer.gapMs).toBe(0);
});
