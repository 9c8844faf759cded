import { runDurableObjectAlarm } from "cloudflare:test";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/model/limits.ts";
import { audit } from "../support/audit.ts";
import { BACKLOGS } from "../support/backlogs.ts";
import { createMany, ids } from "../support/clients.ts";
import { bytesOf, pdfOf } from "../support/files.ts";
import { clientFor, filing, refusalOf } from "../support/transfer.ts";
import { eventually, fetchWith, travel } from "../support/workspace.ts";

const STATUSES = ["pending", "in_progress", "waiting", "completed", "cancelled"];
const AWKWARD = ["=SUM(A1)", "'quoted", 'a, "b"; c', "-1\r\n\ttwo", "日本語 😀", "@x", "\\ \u2028"];

/** Each does something to a workspace. Many are refused, which is as good. */
const ACTS = [
  (w, { text, a, n }) =>
    w.raw("create_task", {
      title: `t ${text}`.replace(/\s+/g, " "),
      description: text,
      labels: [AWKWARD[n % 3]],
      priority: 1 + (n % 5),
      parent_id: n % 2 ? a : undefined,
    }),
  (w, { n }) =>
    w.raw("create_task", {
      title: AWKWARD[n % 3],
      due: n % 2 ? "2026-03-04" : "2026-03-04T10:00",
      assignee: "+bob",
    }),
  (w, { a, n }) =>
    w.raw("update_task", {
      task_id: a,
      is_project: n % 2 === 0,
      start: n % 3 ? "2999-01-01" : "2020-01-01T09:00",
    }),
  (w, { a, n, text }) =>
    w.raw("update_task", {
      task_id: a,
      repeat: n % 2 ? "weekly" : "0 9 * * 1",
      metadata: { [AWKWARD[n % 3]]: text },
    }),
  (w, { a, n }) =>
    w.raw("update_task", { task_id: a, add_links: n % 2 ? "d1.md" : "https://example.com/?a=1,2" }),
  (w, { a, n }) =>
    w.raw("update_task", {
      task_id: a,
      review: n % 2 ? "any" : undefined,
      add_paths: `src/${n % 4}`,
      add_checks: AWKWARD[n % 3],
    }),
  (w, { a, text }) =>
    w.raw("update_task", {
      task_id: a,
      status: "completed",
      evidence: [text],
      accept_doc_changes: true,
    }),
  (w, { a, text }) =>
    w.raw("update_task", { task_id: a, status: "waiting", ask: "+bob", note: text }),
  (w, { a, text }) => w.raw("update_task", { task_id: a, note: text }),
  (w, { a, n }) => w.raw("update_task", { task_id: a, status: STATUSES[n % 5], force: true }),
  (w, { a, b }) => w.raw("update_task", { task_id: a, add_blocked_by: b }),
  (w, { a, n }) => w.raw("update_task", { task_id: a, add_docs: n % 2 ? "d1.md#Top" : "d0.md" }),
  (w, { a, n }) => w.raw("delete_task", { task_id: a, permanent: n % 4 === 0 }),
  (w) => w.raw("claim_task", { agent: "worker" }),
  (w, { n, text }) =>
    w.raw("write_document", { doc_id: `d${n % 3}.md`, content: `# Top\n${text}` }),
  (w, { n, text }) =>
    w.raw("write_document", { doc_id: `d${n % 3}.md`, mode: "append", content: text }),
  (w, { n, a }) => w.raw("rename_document", { doc_id: `d${n % 3}.md`, new_doc_id: `d${a}.md` }),
  (w, { n }) => w.raw("delete_document", { doc_id: `d${n % 5}.md`, permanent: n % 4 === 0 }),
  (w, { n }) => w.upload("r.pdf", pdfOf([`Draft ${n}`])),
  (w, { n }) => w.raw("undo", { change_ids: 1 + (n % 60) }),
];

async function busy(seed) {
  const w = await filing();
  await w.import(BACKLOGS.jira);
  const id = fc.integer({ min: 1, max: 12 });
  const text = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "grapheme", minLength: 1 }));
  const act = fc.record({ act: fc.constantFrom(...ACTS), a: id, b: id, n: fc.nat(999), text });
  for (const picks of await fc.sample(fc.noBias(act), { seed, numRuns: 120 }))
    await picks.act(w, picks);
  return w;
}

async function expectCopy(w, archive) {
  const copy = await filing();
  await copy.import(archive);
  expect(await copy.contents()).toEqual(await w.contents());
  expect(await audit(copy.sql)).toEqual([]);
  return copy;
}

test.each([1, 2, 3])("export then import is the identity (seed %i)", async (seed) => {
  const w = await busy(seed);
  const archive = await w.export();
  const copy = await expectCopy(w, archive);
  expect(await copy.import(archive)).toMatchObject({ created: 0, unchanged: expect.any(Number) });
  for (const [tool, args] of [
    ["create_task", { title: "Next" }],
    ["undo", { change_ids: [20, 40] }],
    ["search", { query: "top" }],
  ]) {
    const timeless = async (one) =>
      JSON.stringify((await one.raw(tool, args)).content).replace(/\d{4}-[\d:.T-]+Z/g, "");
    expect(await timeless(copy)).toBe(await timeless(w));
  }
  expect(await refusalOf(copy.import(archive))).toMatch(/^conflict/);
  expect(await refusalOf(copy.import(await w.export()))).toMatch(/^conflict: .*new workspace/);
});

test.each([1, 2])(
  "the CSV gives the same tasks back, and runs no formula (seed %i)",
  async (seed) => {
    const w = await busy(seed);
    const csv = await w.export("csv");
    expect(csv).toContain("'=SUM");
    expect(csv).not.toMatch(/,"?[=@+]/);
    const total = (await w.tasks()).length;
    expect(await w.import(csv, { dry_run: true })).toMatchObject({ updated: 0, unchanged: total });

    const copy = await filing();
    for (const { doc_id } of await Array.fromAsync(w.docket.documents()))
      await copy.call("write_document", {
        doc_id,
        content: (await w.docket.readDocument({ doc_id })).content,
      });
    expect(await copy.import(csv)).toMatchObject({ created: total, warnings: [] });
    expect(await copy.export("csv")).toBe(csv);
  },
);

test("a sheet that was edited updates its own workspace, but not over newer work", async () => {
  const w = await filing();
  await createMany(w, 2, (n) => ({ title: `Draft ${n}` }));
  const csv = await w.export("csv");
  travel(MINUTE);
  await w.call("update_task", { task_id: "T-2", title: "Newer" });
  const result = await w.import(`${csv.replaceAll("Draft", "Final")},Added${",".repeat(13)}`);
  expect(result).toMatchObject({ created: 1, updated: 1, unchanged: 1, warning_count: 1 });
  expect((await w.tasks()).map(({ title }) => title)).toEqual(["Final 0", "Newer", "Added"]);
});

test("an export holds no secret, and an old token opens nothing in the copy", async () => {
  const w = await filing();
  await w.call("create_task", { title: "Work" });
  const { claim } = await w.call("claim_task");
  const archive = await w.export();
  const [{ hash }] = await w.sql("SELECT hash FROM secrets");
  for (const secret of [w.key, hash, claim.split(".")[1]]) expect(archive).not.toContain(secret);
  const copy = await expectCopy(w, archive);
  expect(await copy.fail("update_task", { task_id: "T-1", note: "x", claim })).toMatch(
    /whole token/,
  );
});

test("a workspace whose history has expired is copied too", async () => {
  const w = await busy(4);
  travel(100 * DAY);
  await w.call("list_tasks");
  await runDurableObjectAlarm(w.stub());
  expect(await w.sql("SELECT * FROM log")).toEqual([]);
  await expectCopy(w, await w.export());
});

/** An export of several pages, with something done after each of its first chunks. */
async function exportDuring(w, acts) {
  const chunks = [];
  for await (const chunk of (await w.docket.export()).body) {
    chunks.push(chunk);
    await acts.shift()?.();
  }
  expect(acts).toEqual([]);
  return new Blob(chunks);
}

async function large() {
  const w = await filing();
  for (let count = 0; count < 2; count++)
    await createMany(w, 100, (n) => ({ title: `Task ${n}`, description: "word ".repeat(12_000) }));
  return w;
}

test("an export is of one moment, though agents write all through it", async () => {
  const w = await large();
  await w.call("write_document", { doc_id: "a.md", content: "one" });
  const { change } = await w.call("update_task", {
    task_id: "T-1",
    note: "Early",
    add_labels: "a",
  });
  const archive = await exportDuring(w, [
    () => w.call("update_tasks", { task_ids: ["T-1", "T-200"], status: "completed" }),
    () => w.call("create_task", { title: "New", parent_id: "T-2", blocked_by: "T-3" }),
    () => w.call("undo", { change_ids: change }),
    () => Promise.all([w.call("delete_task", { task_id: "T-3" }), w.upload("b.txt", "two")]),
  ]);
  await expectCopy(w, archive);
});

test("a permanent delete stops an export that may already hold what it erased", async () => {
  const w = await large();
  const purge = () => w.call("delete_task", { task_id: "T-1", permanent: true });
  await expect(exportDuring(w, [purge])).rejects.toThrow();
});

test("an export that is cut short or altered is refused, and leaves nothing", async () => {
  const [w, copy] = [await busy(5), await filing()];
  await createMany(w, 600, (n) => ({ title: `Filler ${n}` }));
  const [archive, empty] = [await w.export(), await copy.contents()];
  const lines = archive.trimEnd().split("\n");
  const file = bytesOf(archive);
  const places = await fc.sample(fc.noBias(fc.nat(file.length - 3)), { seed: 1, numRuns: 6 });
  const damaged = [
    lines.slice(0, -1).join("\n"),
    lines.toSpliced(5, 1).join("\n"),
    archive.replace("Filler 599", "Filler 999"),
    archive.replace('"version":1', '"version":2'),
    archive + archive,
    ...places.flatMap((at) => [file.slice(0, at), file.with(at, file[at] ^ 1)]),
  ];
  for (const bad of damaged) {
    expect(await refusalOf(copy.import(bad))).toMatch(/^invalid_argument/);
    expect(await copy.contents()).toEqual(empty);
  }
  expect(await refusalOf(copy.import(damaged[0], { dry_run: true }))).toMatch(/cut short/);
  const writer = clientFor((await copy.newKey("writer", "write")).key);
  expect(await refusalOf(writer.import(new Blob([archive])))).toMatch(/^forbidden: .*admin/);

  const total = (await w.tasks()).length;
  expect(await copy.import(archive, { dry_run: true })).toMatchObject({ created: total });
  expect(await copy.contents()).toEqual(empty);
  expect(await copy.import(`\ufeff${archive.replaceAll("\n", "\r\n")}`)).toMatchObject({
    created: total,
  });
  expect(await audit(copy.sql)).toEqual([]);
});

/** Sends all of an export but its last line, and returns the means to send that. */
async function halfRestore(copy) {
  const w = await filing();
  await createMany(w, 600, (n) => ({ title: `Task ${n}` }));
  const lines = (await w.export()).split(/(?<=\n)/);
  const { readable, writable } = new TransformStream();
  const headers = { authorization: `Bearer ${copy.key}` };
  const reply = fetchWith()("/v1/import", { method: "POST", headers, body: readable });
  const writer = writable.getWriter();
  await writer.write(bytesOf(lines.slice(0, -1).join("")));
  await eventually(async () => expect((await copy.docket.latestImport())?.done).toBe(1000));
  return () => Promise.all([reply, writer.write(bytesOf(lines.at(-1))), writer.close()]);
}

test("other writes wait for a restore", async () => {
  const copy = await filing();
  const finish = await halfRestore(copy);
  const writing = copy.call("create_task", { title: "Waited" });
  await copy.call("list_tasks");
  await finish();
  expect((await writing).task.id).toBe("T-601");
  expect(await audit(copy.sql)).toEqual([]);
});

test("readers see none of a restore until all of it is there, even after a crash", async () => {
  const copy = await filing();
  const finish = await halfRestore(copy);
  expect(await copy.tasks()).toEqual([]);
  let isDone = false;
  const finishing = finish().then(() => {
    isDone = true;
  });
  for (; !isDone; await scheduler.wait(1))
    expect([0, 600]).toContain((await copy.call("list_tasks")).total);
  await finishing;

  const crashed = await filing();
  const tryToFinish = await halfRestore(crashed);
  await crashed.stub().transfer("operator", "storeSpooledBatch", "1");
  expect(await crashed.sql("SELECT count(*) AS n FROM tasks")).toEqual([{ n: 500 }]);
  await crashed.evict();
  expect(await crashed.tasks()).toEqual([]);
  expect((await tryToFinish())[0].status).toBe(409);
});

test("a restore whose sender has gone is cleared away", async () => {
  const copy = await filing();
  const finish = await halfRestore(copy);
  travel(2 * MINUTE);
  await copy.call("create_task", { title: "First" });
  expect((await finish())[0].status).toBe(409);
  expect(ids(await copy.tasks())).toEqual(["T-1"]);
  expect(await audit(copy.sql)).toEqual([]);
});

async function drafted(settings?) {
  const w = await filing(settings);
  await createMany(w, 3, (n) => ({ title: `Draft ${n}` }));
  return w;
}
const titles = async (w) => (await w.tasks()).map(({ title }) => title);

test("a sheet cut down to a few columns is still our own, retitled rows and links too", async () => {
  const w = await drafted();
  const cut = await w.import("id,title,priority\nT-1,Draft 0,1\nT-2,Draft 1,1\nT-3,Other,1");
  expect(cut).toMatchObject({ created: 0, warnings: [] });
  expect(await titles(w)).toEqual(["Draft 0", "Draft 1", "Other"]);
  await w.import("id,title,parent\nT-2,Draft 1,T-1");
  expect((await w.task("T-2")).parent_id).toBe("T-1");
});

test("a row with only the id of a task here is added, with a warning", async () => {
  const w = await drafted();
  expect(await w.import("id,title\nT-1,Unrelated")).toMatchObject({ created: 1, warning_count: 1 });
});

test.each(["UTC", "Asia/Tokyo", "America/Chicago"])(
  "a sheet whose times lost their milliseconds and zone is still our own in %s",
  async (timezone) => {
    const w = await drafted({ timezone });
    const csv = (await w.export("csv")).replace(/T([\d:]{8})\.\d+Z/g, " $1");
    travel(2 * MINUTE);
    await w.call("update_task", { task_id: "T-2", title: "Newer" });
    await w.import(csv.replaceAll("Draft", "Final"));
    expect(await titles(w)).toEqual(["Final 0", "Newer", "Final 2"]);
  },
);

test("an added column goes into the description once, however many round trips", async () => {
  const w = await drafted();
  for (const updated of [3, 0]) {
    const csv = (await w.export("csv")).replaceAll("\r\n", ",3\r\n").replace(",3\r", ",Est\r");
    expect(await w.import(csv)).toMatchObject({ updated });
  }
  expect((await w.task("T-1")).description).toBe("Est: 3");
});

test("an edit that was imported and undone can be imported again", async () => {
  const w = await drafted();
  const csv = (await w.export("csv")).replace("Draft 0", "Final");
  travel(MINUTE);
  await w.call("undo", { change_ids: (await w.import(csv)).change });
  expect(await w.import(csv)).toMatchObject({ updated: 1, warnings: [] });
});

test("a round trip through our own sheet does not make a task forget its source", async () => {
  const [w, file] = [await filing(), "id,title\nK-1,Paint"];
  await w.import(file);
  await w.import(await w.export("csv"));
  expect(await w.import(file)).toMatchObject({ created: 0, unchanged: 1 });
  await expectCopy(w, await w.export());
});

test("an export that was saved as UTF-16, or lost its first line, is named as one", async () => {
  const archive = await (await drafted()).export();
  const w = await filing();
  const wide = Uint16Array.from(`\ufeff${archive}`, (character) => character.charCodeAt(0));
  expect(await refusalOf(w.import(wide))).toMatch(/Docket export.*UTF-8/);
  expect(await refusalOf(w.import(archive.replace(/.*\n/, "")))).toMatch(/its first line/);
});
