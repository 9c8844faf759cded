import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { MB, reserve } from "../../src/edge/memory-budget.ts";
import { countValues } from "../../src/model/json.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { createTasks } from "../../src/tools/create-tasks.ts";
import { readArguments } from "../../src/tools/manifest.ts";
import { times } from "../support/clients.ts";
import { gifOf } from "../support/files.ts";
import { largestPlan } from "../support/largest-plan.ts";
import { filing } from "../support/transfer.ts";
import { admin, fetchWith, http, ORIGIN, rpc, travel } from "../support/workspace.ts";

const LARGE = "word ".repeat(200_000);
/** A 503 is logged as an error. */
const QUIET = { LOG_LEVEL: "off" };
const listOf = (item, count) => `[${Array(count).fill(item)}]`;

/** Sends a body that never ends, or that goes on only when `send` is called. */
function sending(method, path, { token, headers, isEndless } = {}) {
  const sent = { bytes: 0 };
  const body = new ReadableStream({
    start(stream) {
      sent.send = (text) => stream.enqueue(new TextEncoder().encode(text));
      sent.end = () => stream.close();
    },
    pull() {
      if (!isEndless) return;
      sent.send("{},".repeat(10_000));
      sent.bytes += 30_000;
    },
  });
  const all = { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers };
  sent.response = fetchWith(QUIET)(path, { method, body, headers: all });
  return sent;
}

/** Holds the whole budget, as a large import does. */
async function fillBudget() {
  const share = await reserve({ trace: {} }, { heldBytes: 128 * MB, workBytes: 0, waitMs: 20_000 });
  onTestFinished(() => share.release());
  return share;
}

/** Says whether a promise has settled after a moment. */
const stateOf = (promise) =>
  Promise.race([promise.then(() => "done"), scheduler.wait(300).then(() => "waiting")]);

describe("a large body", () => {
  test.each([
    ["POST", "/mcp", { "mcp-protocol-version": "2025-06-18" }],
    ["POST", "/mcp", { "mcp-protocol-version": "2026-07-28" }],
    ["POST", "/v1/tools/create_task"],
    ["POST", "/v1/keys"],
    ["PUT", "/v1/files/a.txt"],
    ["POST", "/v1/import"],
    ["POST", "/admin/v1/workspaces"],
  ])("to %s %s is not read with a revoked key", async (method, path, headers) => {
    const w = await filing();
    const { id, key: token } = await w.newKey("revoked");
    await admin("DELETE", `/${w.id}/keys/${id}`);
    const sent = sending(method, path, { token, headers, isEndless: true });
    expect((await sent.response).status).toBe(401);
    expect(sent.bytes).toBeLessThan(3 * LIMITS.smallBodyBytes);
  });

  test("is not read by a route that takes no credential", async () => {
    const sent = sending("POST", "/v1/session", {
      headers: { "x-docket-csrf": "1" },
      isEndless: true,
    });
    expect((await (await sent.response).json()).detail).toContain("at most 64 KiB");
    expect(sent.bytes).toBeLessThan(3 * LIMITS.smallBodyBytes);
  });
});

describe("the limit on JSON values", () => {
  const refusal = {
    code: "limit_exceeded",
    message: expect.stringContaining("200000 JSON values"),
  };
  const tooMany = listOf("{}", LIMITS.jsonValues);

  test("counts no sign inside a string", () => {
    expect(countValues(JSON.stringify({ "a,[": ['\\",{', "\\", 1], b: null }))).toBe(6);
  });

  test("lets the largest call through, even with its list written in a string", async () => {
    const w = await filing();
    const tasks = largestPlan();
    expect(readArguments(createTasks, { tasks }).args.tasks).toHaveLength(LIMITS.batch);
    // Its parent does not exist, and only the workspace knows that.
    for (const sent of [tasks, JSON.stringify(tasks)])
      expect(await w.fail("create_tasks", { tasks: sent })).toMatch(/^not_found/);
  });

  test("is exact", async () => {
    const w = await filing();
    // The message around the list has seven values.
    const ping = (count) => rpc(w.key, "ping", { _meta: { list: Array(count - 7).fill(1) } });
    expect((await ping(LIMITS.jsonValues)).status).toBe(200);
    expect((await ping(LIMITS.jsonValues + 1)).status).toBe(413);
  });

  test("holds for all the lists that are written in strings together", async () => {
    const w = await filing();
    const tasks = times(200, () => ({ title: "x", labels: listOf("1", 1100) }));
    await expect(w.docket.call("create_tasks", { tasks })).rejects.toMatchObject(refusal);
  });

  test.each([
    ["a line", `{"id":"a-1","title":"x","issue_type":"task"}\n{"title":"y","a":${tooMany}}`],
    ["an entry of a list", `[{"title":"x","a":${tooMany}}]`],
  ])("holds for %s in an import", async (_, file) => {
    await expect((await filing()).import(file)).rejects.toMatchObject(refusal);
  });

  test("holds for a line of an export", async () => {
    const w = await filing();
    const [header] = (await w.export()).split("\n");
    await expect(w.import(`${header}\n${tooMany}\n`)).rejects.toThrow(/more values at line 2/);
  });
});

describe("while the memory budget is full", () => {
  const image = new Uint8Array(500_000);
  image.set(gifOf(1));

  test.each([
    ["a large write", (w) => w.call("write_document", { doc_id: "b.md", content: LARGE })],
    ["an upload", (w) => w.upload("b.txt", "text")],
    ["an import", (w) => w.import("title\nx")],
    ["a restore", (w) => w.import(w.archive, { dry_run: true })],
    ["an export", (w) => w.export()],
    ["the download of a file", (w) => w.download("a.gif")],
    ["the download of a long text", (w) => w.download("a.md")],
    ["an image for a model", (w) => w.client.callTool(READ_IMAGE)],
    ["a long resource", (w) => w.client.readResource({ uri: "docket://documents/a.md" })],
  ])("%s waits its turn, and small calls do not", async (what, transfer) => {
    const w = await filing();
    w.archive = await (await filing()).export();
    if (what !== "a restore") {
      await w.call("write_document", { doc_id: "a.md", content: LARGE });
      await w.upload("a.gif", image, { keep: true });
    }
    const share = await fillBudget();
    const waiting = transfer(w);
    expect(await stateOf(waiting)).toBe("waiting");
    await w.call("list_tasks");
    share.release();
    await waiting;
    // It has given its share back.
    await fillBudget();
  });
  const READ_IMAGE = { name: "read_doc_contents", arguments: { doc_id: "a.gif" } };

  test("a call that has waited too long gets 503, which the client library retries", async () => {
    const w = await filing();
    const share = await fillBudget();
    const write = { doc_id: "a.md", content: LARGE };
    const onRetry = vi.fn(() => share.release());
    const docket = new DocketClient({ url: ORIGIN, key: w.key, fetch: fetchWith(QUIET), onRetry });
    const retried = docket.call("write_document", write);
    const call = { name: "write_document", arguments: write };
    const overMcp = rpc(w.key, "tools/call", call, { vars: QUIET });
    expect(await stateOf(retried)).toBe("waiting");
    travel(LIMITS.callQueueMs);

    const { status, headers, body } = await overMcp;
    expect([status, headers.get("retry-after"), body.details.reason]).toEqual([503, "2", "busy"]);
    expect((await retried).version).toBe(1);
    expect(onRetry).toHaveBeenCalledOnce();
  });

  test("an upload waits longer than a call, and then gets 503", async () => {
    const w = await filing();
    await fillBudget();
    travel(0);
    const upload = http("PUT", "/v1/files/a.txt", { token: w.key, body: "text", vars: QUIET });
    expect(await stateOf(upload)).toBe("waiting");
    travel(LIMITS.fileQueueMs - 1);
    expect(await stateOf(upload)).toBe("waiting");
    travel(1);
    expect((await upload).status).toBe(503);
  });

  test("workspaces take turns", async () => {
    const share = await fillBudget();
    const order = [];
    const turns = ["a", "a", "a", "b", "b", "c"].map(async (object) => {
      const need = { heldBytes: 80 * MB, workBytes: 0, waitMs: 20_000 };
      const own = await reserve({ trace: { object } }, need);
      order.push(object);
      own.release();
    });
    share.release();
    await Promise.all(turns);
    expect(order.join("")).toBe("abcaba");
  });
});

describe("the budget is taken back from", () => {
  const headers = { "content-length": `${LIMITS.fileBytes}` };

  test("a sender who trickles, but only once another workspace waits", async () => {
    const [w, other] = [await filing(), await filing()];
    const sent = sending("PUT", "/v1/files/a.txt", { token: w.key, headers });
    sent.send("a".repeat(LIMITS.smallBodyBytes + 1));
    const trickle = setInterval(() => sent.send("a"), 200);
    onTestFinished(() => clearInterval(trickle));
    await scheduler.wait(LIMITS.transferGraceMs + 1500);
    expect(await stateOf(sent.response)).toBe("waiting");

    expect((await other.import("title\nx")).created).toBe(1);
    expect((await sent.response).status).toBe(503);
    expect((await http("GET", "/v1/files/a.txt", { token: w.key })).status).toBe(404);
  });

  test("no sender who keeps up the least rate", async () => {
    const [w, other] = [await filing(), await filing()];
    const sent = sending("PUT", "/v1/files/a.bin?keep", { token: w.key });
    const send = () => sent.send("\0".repeat(LIMITS.leastBytesPerSecond / 2));
    send();
    const steady = setInterval(send, 450);
    await scheduler.wait(300);
    const waiting = other.import("title\nx");
    await scheduler.wait(LIMITS.transferGraceMs + 1500);
    clearInterval(steady);
    sent.end();
    expect((await sent.response).status).toBe(200);
    await waiting;
  });

  test("readers who have stopped", async () => {
    const w = await filing();
    await w.call("write_document", { doc_id: "a.md", content: LARGE });
    const exported = (await w.docket.export()).body.getReader();
    await exported.read();
    await exported.read();
    const text = await w.docket.download("a.md");
    await fillBudget();
    await expect(exported.read()).rejects.toThrow(/broken off/);
    await expect(text.bytes()).rejects.toThrow(/broken off/);
  });

  test("a request that the runtime has cancelled, and whose timers no longer run", async () => {
    const timers = vi.spyOn(globalThis, "setInterval").mockReturnValueOnce(0);
    await fillBudget();
    timers.mockRestore();
    expect((await (await filing()).import("title\nx")).created).toBe(1);
  });
});
