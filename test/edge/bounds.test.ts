import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { createMany, times } from "../support/clients.ts";
import { xlsxOf, zipOf } from "../support/files.ts";
import { filing } from "../support/transfer.ts";
import { admin, eventually, http, rpc, travel, workspace } from "../support/workspace.ts";

const MIB = 1024 * 1024;

const send = (w, method, path, body) => http(method, path, { token: w.key, body });
const tool = (name, argumentsOf) => (w, size) =>
  send(w, "POST", `/v1/tools/${name}`, argumentsOf(size));
const task = (fieldsOf) => tool("create_task", (size) => ({ title: "x", ...fieldsOf(size) }));

/** Limits in bytes are tried with a character of two, and those in characters with one of four. */
const bytes = (size) => "é".repeat(size >> 1) + "x".repeat(size % 2);
const characters = (size) => "😀".repeat(size);
const taskIds = (size) => times(size, (n) => `T-${n + 1}`);
const tasks = (count) => (w) => createMany(w, count, () => ({ title: "x" }));
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

/** For the client library's calls, which throw. */
const outcomeOf = (promise) =>
  promise.then(
    () => ({ status: 200 }),
    ({ code, message }) => ({ body: { code, detail: message } }),
  );

function workbookOf(parts) {
  const own = unzipSync(xlsxOf({ A: [["a"]] }));
  return zipOf({ ...own, ...parts(own) });
}

// `says` is how the refusal names the limit; `far` is the size that is far over, if not ten times.
const SIZES = [
  {
    limit: "titleCharacters",
    of: "a title",
    says: "500 characters",
    attempt: task((n) => ({ title: characters(n) })),
  },
  {
    limit: "nameCharacters",
    of: "a label",
    says: "100 characters",
    attempt: task((n) => ({ labels: [characters(n)] })),
  },
  {
    limit: "nameCharacters",
    of: "a key's name",
    says: "100 characters",
    attempt: (w, n) => send(w, "POST", "/v1/keys", { name: characters(n), scope: "read" }),
  },
  {
    limit: "docIdCharacters",
    of: "a doc_id",
    says: "300 characters",
    attempt: tool("write_document", (n) => ({ doc_id: characters(n), content: "x" })),
  },
  {
    limit: "textBytes",
    of: "a description",
    says: "64 KiB",
    attempt: task((n) => ({ description: bytes(n) })),
  },
  {
    limit: "textBytes",
    of: "a note",
    says: "64 KiB",
    given: tasks(1),
    attempt: tool("update_task", (n) => ({ task_id: 1, note: bytes(n) })),
  },
  {
    limit: "labels",
    of: "a task's labels",
    says: "50",
    attempt: task((n) => ({ labels: times(n, String) })),
  },
  {
    limit: "blocked_by",
    of: "a task's blockers",
    says: "500",
    given: tasks(501),
    attempt: task((n) => ({ blocked_by: taskIds(n) })),
  },
  {
    limit: "docs",
    of: "a task's documents",
    says: "50",
    given: (w) =>
      Promise.all(times(51, (n) => w.call("write_document", { doc_id: `${n}.md`, content: "x" }))),
    attempt: task((n) => ({ docs: times(n, (index) => `${index}.md`) })),
  },
  {
    limit: "links",
    of: "a task's links",
    says: "50",
    attempt: task((n) => ({ links: times(n, (index) => `https://example.com/${index}`) })),
  },
  {
    limit: "urlCharacters",
    of: "a URL",
    says: /2,?000/,
    attempt: task((n) => ({ links: ["https://example.com/".padEnd(n, "x")] })),
  },
  {
    limit: "metadataKeys",
    of: "a task's metadata",
    says: "50",
    attempt: task((n) => ({ metadata: Object.fromEntries(times(n, (key) => [key, "x"])) })),
  },
  {
    limit: "metadataValueCharacters",
    of: "a value in metadata",
    says: "500 characters",
    attempt: task((n) => ({ metadata: { key: characters(n) } })),
  },
  {
    limit: "instructionCharacters",
    of: "a workspace's instructions",
    says: /4,?000/,
    attempt: (w, n) => send(w, "PATCH", "/v1/instructions", { instructions: characters(n) }),
  },
  {
    limit: "checks",
    of: "a task's checks",
    says: "50",
    attempt: task((n) => ({ checks: times(n, String) })),
  },
  {
    limit: "paths",
    of: "a task's paths",
    says: "100",
    attempt: task((n) => ({ paths: times(n, String) })),
  },
  {
    limit: "batch",
    of: "create_tasks",
    says: "200",
    attempt: tool("create_tasks", (n) => ({ tasks: times(n, () => ({ title: "x" })) })),
  },
  {
    limit: "batch",
    of: "update_tasks",
    says: "200",
    given: tasks(201),
    attempt: tool("update_tasks", (n) => ({ task_ids: taskIds(n), priority: 5 })),
  },
  {
    limit: "documentBytes",
    of: "a document",
    says: "4 MiB",
    far: 7 * MIB,
    attempt: tool("write_document", (n) => ({ doc_id: "a.txt", content: bytes(n) })),
  },
  {
    limit: "replacements",
    of: "an edit",
    says: /100,?000/,
    given: (w) =>
      Promise.all(
        [100_000, 100_001, 1_000_000].map((n) =>
          w.call("write_document", { doc_id: `${n}.txt`, content: "a\n".repeat(n) }),
        ),
      ),
    attempt: tool("edit_document", (n) => ({
      doc_id: `${n}.txt`,
      old_str: "a",
      new_str: "b",
      replace_all: true,
    })),
  },
  {
    limit: "pageRows",
    of: "a page",
    says: "200",
    code: "invalid_argument",
    attempt: tool("list_tasks", (limit) => ({ limit })),
  },
  {
    limit: "leaseSeconds",
    of: "a lease",
    says: "86400",
    code: "invalid_argument",
    given: tasks(1),
    attempt: tool("claim_task", (lease_seconds) => ({ lease_seconds })),
  },
  {
    limit: "waitSeconds",
    of: "a wait",
    says: "25",
    code: "invalid_argument",
    given: tasks(1),
    attempt: tool("claim_task", (wait_seconds) => ({ wait_seconds })),
  },
  {
    limit: "requestBytes",
    of: "a request",
    says: "8 MiB",
    far: 24 * MIB,
    attempt: tool("create_task", (n) => '{"title":"x"}'.padEnd(n)),
  },
  {
    limit: "requestDepth",
    of: "a request's nesting",
    says: "64 levels",
    async attempt(w, depth) {
      const { status, body } = await rpc(w.key, "ping", { _meta: { deep: nested(depth - 3) } });
      const [code, detail] = body.error?.message.split(": ") ?? [];
      return { status, body: { code, detail } };
    },
  },
  {
    limit: "fileBytes",
    of: "an upload",
    says: "20 MiB",
    far: 40 * MIB,
    attempt: (w, n) =>
      send(w, "PUT", "/v1/files/a.html", `${"<!doctype html><p>a</p><!--".padEnd(n - 3, "x")}-->`),
  },
  {
    limit: "zipEntries",
    of: "a zip's parts",
    says: "5000",
    far: 15_000,
    attempt(w, n) {
      const filler = (own) =>
        Object.fromEntries(times(n - Object.keys(own).length, (index) => [`p${index}`, ""]));
      return outcomeOf(w.upload("a.xlsx", workbookOf(filler)));
    },
  },
  {
    limit: "importBytes",
    of: "a backlog",
    says: "50 MiB",
    far: 70 * MIB,
    attempt(w, n) {
      const row = `${'{"id":"a-1","title":"x","status":"open","priority":1}'.padEnd(MIB - 1)}\n`;
      return send(w, "POST", "/v1/import", row.repeat(Math.floor(n / MIB)).padEnd(n));
    },
  },
];

test.each(SIZES)(
  "$of is refused past $limit, with nothing stored, and taken at it",
  async ({ limit, says, far = 10 * LIMITS[limit], code = "limit_exceeded", given, attempt }) => {
    const w = await filing();
    onTestFinished(() => admin("DELETE", `/${w.id}`));
    await given?.(w);
    const before = await w.dump();
    for (const size of [LIMITS[limit] + 1, far])
      expect((await attempt(w, size)).body).toMatchObject({
        code,
        detail: expect.stringMatching(says),
      });
    expect((await w.dump()) === before, "nothing is stored").toBe(true);
    const { status, body } = await attempt(w, LIMITS[limit]);
    expect(status, body?.detail).toBeLessThan(300);
  },
);

const COUNTS = [
  {
    limit: "webhooks",
    says: /limit_exceeded.*at most 10 webhooks/,
    stored: "webhooks",
    // Nothing changes in the workspace, so nothing is sent there.
    add: (w, n) => admin("POST", `/${w.id}/webhooks`, { url: `http://127.0.0.1:9/${n}` }),
  },
  {
    limit: "subscriptions",
    says: /limit_exceeded.*at most 1000 subscriptions/,
    stored: "subscriptions",
    add: (w, n) =>
      rpc(
        w.key,
        "resources/subscribe",
        { uri: `docket://tasks/T-${n + 1}` },
        { headers: { "mcp-session-id": "one" } },
      ),
  },
];

test.each(COUNTS)(
  "$limit are added up to their limit and no further",
  async ({ limit, says, stored, add }) => {
    const w = await workspace();
    onTestFinished(() => admin("DELETE", `/${w.id}`));
    const refusals = [];
    for (let n = 0; n < LIMITS[limit] + 20; n++)
      if (says.test((await add(w, n)).text)) refusals.push(n);
    expect(refusals).toEqual(times(20, (n) => LIMITS[limit] + n));
    expect(await w.sql(`SELECT count(*) AS count FROM ${stored}`)).toEqual([
      { count: LIMITS[limit] },
    ]);
  },
);

test("waits past their limit are refused, and the others still wait", async () => {
  const w = await workspace();
  // With the clock stopped, no wait runs out however slow the machine is.
  travel(0);
  const answered = [];
  const waits = times(LIMITS.waits + 20, async () => {
    answered.push(await send(w, "POST", "/v1/tools/claim_task", { wait_seconds: 25 }));
  });
  await eventually(() => expect(answered.length).toBeGreaterThanOrEqual(20));
  expect(await w.inside((state) => state.getWebSockets("work").length)).toBe(LIMITS.waits);
  expect(answered.map(({ body }) => `${body.code}: ${body.detail}`)).toEqual(
    times(20, () => expect.stringMatching(/^rate_limited: .*200 waits/)),
  );
  await admin("DELETE", `/${w.id}`);
  await Promise.all(waits);
});

test("an idempotency key holds until its time is up, and is then free", async () => {
  const w = await workspace();
  const create = async () =>
    (await w.call("create_task", { title: "x", idempotency_key: "k" })).task.id;
  travel(0);
  await create();
  travel(LIMITS.idempotencyMs - 1);
  expect(await create()).toBe("T-1");
  travel(2);
  expect(await create()).toBe("T-2");
});

test("a page that names no size has the default", async () => {
  const w = await workspace();
  await tasks(60)(w);
  expect((await w.call("list_tasks")).tasks).toHaveLength(LIMITS.defaultPageRows);
});

const HELD_BY = {
  "test/edge/bounds.test.ts": ["waits", "idempotencyMs", "defaultPageRows"],
  "test/e2e/bodies.test.ts": ["bodyPauseMs"],
  "test/edge/accounts.test.ts": ["deviceIdleMs", "memberships", "passkeys"],
  "test/edge/members.test.ts": ["auditMs", "keysPerMember"],
  "test/edge/sign-up.test.ts": ["ownWorkspaces"],
  "test/edge/kept-files.test.ts": ["imageBytes"],
  "test/edge/live.test.ts": ["streams"],
  "test/edge/memory.test.ts": [
    ...["jsonValues", "smallBodyBytes", "callQueueMs", "fileQueueMs"],
    ...["leastBytesPerSecond", "transferGraceMs"],
  ],
  "test/edge/oauth.test.ts": ["grantIdleMs"],
  "test/edge/session.test.ts": ["sessionMs"],
  "test/formats/backlogs-faults.test.ts": ["importTasks", "importWarnings"],
  "test/formats/documents-refused.test.ts": [
    ...["unzippedBytes", "workbookXmlBytes", "workbookCells", "wordXmlBytes", "wordXmlNodes"],
    ...["pdfPages", "pdfStreamBytes", "htmlDepth", "htmlNodes", "htmlCells"],
  ],
  "test/formats/pdf.test.ts": ["pdfDrawingBytes", "pdfOperandBytes", "pdfPageTextBytes"],
  "test/store/scale.test.ts": ["exactTotal", "groupedTasks", "groupedTasksWithLabels"],
  "test/store/search-bounds.test.ts": ["weighedHits", "comparedTitles", "wordsPerBeginning"],
  "test/tools/claims.test.ts": ["defaultLeaseSeconds", "lapses"],
  "test/tools/review.test.ts": ["rejections"],
  "test/tools/history.test.ts": ["retentionMs"],
  "test/tools/list-tasks.test.ts": ["pageBytes"],
};

test("every limit is tried here, or by a test file that exists", () => {
  const here = [...SIZES, ...COUNTS].map(({ limit }) => limit);
  expect(new Set([...here, ...Object.values(HELD_BY).flat()])).toEqual(
    new Set(Object.keys(LIMITS)),
  );
  const files = Object.keys(import.meta.glob("/test/**/*.test.ts"));
  const others = Object.keys(HELD_BY).filter((file) => !import.meta.url.endsWith(file));
  expect(files).toEqual(expect.arrayContaining(others.map((file) => `/${file}`)));
});
