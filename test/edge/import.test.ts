import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { audit } from "../support/audit.ts";
import { BACKLOGS, jsonLines } from "../support/backlogs.ts";
import { ids, times } from "../support/clients.ts";
import { bytesOf } from "../support/files.ts";
import { filing, refusalOf } from "../support/transfer.ts";
import { admin, travel } from "../support/workspace.ts";

const sheet = (count, row = (n) => `K-${n},Task ${n},,`) =>
  ["id,title,parent,blocked by", ...times(count, row)].join("\n");
const counts = ({ created, updated, unchanged }) => [created, updated, unchanged];

test.each(Object.keys(BACKLOGS))(
  "a %s file imports once, as its dry run said, and can be undone",
  async (format) => {
    const w = await filing();
    const before = await w.dump();
    const preview = await w.import(BACKLOGS[format], { dry_run: true });
    expect(await w.dump()).toBe(before);

    const { change, ...result } = await w.import(BACKLOGS[format]);
    expect(result).toMatchObject({ format, created: 4, updated: 0, unchanged: 0 });
    expect(preview).toEqual({ ...result, dry_run: true });
    expect(await audit(w.sql)).toEqual([]);
    expect((await w.call("search", { query: "cafe" })).results).toHaveLength(1);

    const again = await w.import(BACKLOGS[format]);
    expect([...counts(again), again.change]).toEqual([0, 0, 4, undefined]);
    expect((await w.call("undo", { change_ids: change })).skipped).toEqual([]);
    expect(await w.tasks()).toEqual([]);
    expect(counts(await w.import(BACKLOGS[format]))).toEqual([4, 0, 0]);
    expect(await audit(w.sql)).toEqual([]);
  },
);

test("a task keeps its fields, links, times and comments", async () => {
  const w = await filing();
  await w.import(BACKLOGS.beads);
  expect(await w.task("T-3")).toMatchObject({
    title: "Take card payments",
    status: "in_progress",
    priority: 4,
    assignee: "alice",
    labels: ["backend", "payments"],
    parent: { title: "Launch checkout" },
    blockers: [{ title: "Choose a provider", status: "completed" }],
    notes: [{ by: "bob", at: "2026-10-03T10:15:00.000Z", text: "Keys are ready." }],
  });
  expect((await w.task("T-2")).completed_at).toBe("2026-10-02T12:00:00.000Z");
});

test("a later file updates what it changed, and keeps what was changed here", async () => {
  const w = await filing();
  const file = (a, b = {}) =>
    jsonLines(
      { id: "x-a", title: "A", priority: 2, ...a },
      { id: "x-b", title: "B", priority: 2, ...b },
    );
  await w.import(file({}));
  await w.call("update_task", { task_id: "T-1", title: "Ours", assignee: "carol" });
  await w.call("delete_task", { task_id: "T-2" });
  expect(counts(await w.import(file({})))).toEqual([0, 0, 2]);

  const later = file({ title: "Theirs", priority: 0, comments: [{ author: "bob", text: "New" }] });
  expect(counts(await w.import(later, { dry_run: true }))).toEqual([0, 1, 1]);
  const { change, warnings } = await w.import(later);
  expect(warnings).toEqual([
    { row: 1, message: "T-1 has been changed here too, and keeps its own title." },
    { row: 2, message: "T-2 was deleted here, and stays deleted." },
  ]);
  const merged = { title: "Ours", assignee: "carol", priority: 5, notes: [{ text: "New" }] };
  expect(await w.task("T-1")).toMatchObject(merged);
  expect(counts(await w.import(later))).toEqual([0, 0, 2]);

  await w.call("undo", { change_ids: change });
  expect(await w.task("T-1")).toMatchObject({ priority: 3, notes: [] });
  await w.import(later);
  expect(await w.task("T-1")).toMatchObject(merged);
  expect(await audit(w.sql)).toEqual([]);
});

test("another backlog with the same small ids is asked about, not merged", async () => {
  const w = await filing();
  await w.import("id,title\n1,Paint\n2,Sand");
  const other = "id,title\n1,Hire\n2,Train";
  expect(await refusalOf(w.import(other))).toMatch(
    /^ambiguous: .*"Hire" would replace T-1.*source/,
  );
  expect(counts(await w.import(other, { source: "people" }))).toEqual([2, 0, 0]);
  expect(counts(await w.import(other, { source: "default" }))).toEqual([0, 2, 0]);
});

test("links that would close a cycle with ones made here are left out", async () => {
  const w = await filing();
  const rows = "id,title,parent,blocked by\nK-1,Parent,,\nK-2,After,,";
  await w.import(rows);
  await w.call("update_task", { task_id: "T-2", add_blocked_by: "T-1" });
  const { warnings } = await w.import(
    `${rows.replace("Parent,,", "Parent,,K-2")}\nK-3,Child,K-1,K-2`,
  );
  expect(warnings.map(({ row, message }) => [row, /cycle/.test(message)])).toEqual([
    [2, true],
    [4, true],
  ]);
  expect(await w.task("T-3")).toMatchObject({ parent_id: "T-1", blocked_by: [] });
  expect(await audit(w.sql)).toEqual([]);
});

test("a large import is one change, with links across its steps and other writes between them", async () => {
  const w = await filing();
  const row = (n) =>
    `K-${n},Task ${n},${n % 10 ? `K-${n - (n % 10)}` : ""},${n % 7 || n < 600 ? "" : `K-${n - 599}`}`;
  const importing = w.import(sheet(1600, row));
  let [done, others] = [false, 0];
  importing.finally(() => (done = true));
  for (; !done; await scheduler.wait(1))
    await w.call("create_task", { title: `Other ${++others}` });
  const { change, created } = await importing;
  expect(created).toBe(1600);
  expect(await w.docket.latestImport()).toMatchObject({ state: "finished", done: 1600, change });
  expect(await audit(w.sql)).toEqual([]);

  expect(await w.call("undo", { change_ids: change })).toMatchObject({
    undone_count: 1600,
    skipped: [],
  });
  expect(await w.tasks()).toHaveLength(others);
});

test("an interrupted import says how far it came, and sending it again finishes it", async () => {
  const w = await filing();
  const { storage_bytes } = (await admin("GET", `/${w.id}/usage`)).body;
  await admin("PATCH", `/${w.id}`, { limits: { storage_bytes: storage_bytes + 50_000 } });
  expect(await refusalOf(w.import(sheet(1200)))).toMatch(
    /^limit_exceeded: .*500 of 1200.*undo change 1\./,
  );
  travel(2 * MINUTE);
  expect(await w.docket.latestImport()).toMatchObject({
    state: "interrupted",
    done: 500,
    total: 1200,
  });

  await admin("PATCH", `/${w.id}`, { limits: { storage_bytes: 1e9 } });
  await w.call("create_task", { title: "Between the steps" });
  expect(await w.import(sheet(1200))).toMatchObject({ created: 1200, change: 1 });
  expect(await w.call("undo", { change_ids: 1 })).toMatchObject({ undone_count: 1200 });
  expect(ids(await w.tasks())).toEqual(["T-501"]);
});

test("the same file sent twice at once, or again with its key, is imported once", async () => {
  const w = await filing();
  await Promise.all(times(2, () => w.import(sheet(1100))));
  expect(await w.tasks()).toHaveLength(1100);
  const first = await w.import(BACKLOGS.jira, { idempotencyKey: "k" });
  expect(await w.import(BACKLOGS.jira, { idempotencyKey: "k" })).toEqual(first);
});

test("an ambiguous date is asked about before anything is stored", async () => {
  const w = await filing();
  const [before, file] = [await w.dump(), "title,due\nFirst,\nSecond,03/04/2026"];
  expect(await refusalOf(w.import(file))).toMatch(/^ambiguous: .*03\/04\/2026.*date_order/);
  expect(await w.dump()).toBe(before);
  await w.import(file, { date_order: "dmy" });
  expect((await w.task("T-2")).due).toBe("2026-04-03");
});

test("a mutated file is imported or refused, and a refused one leaves nothing", async () => {
  const w = await filing();
  const mutation = fc.tuple(
    fc.constantFrom(...Object.values(BACKLOGS)),
    fc.nat(),
    fc.nat(255),
    fc.boolean(),
  );
  for (const [text, at, byte, cut] of await fc.sample(fc.noBias(mutation), {
    seed: 2,
    numRuns: 120,
  })) {
    const [before, file] = [await w.dump(), bytesOf(text)];
    const outcome = await refusalOf(
      w.import(cut ? file.slice(0, at % file.length) : file.with(at % file.length, byte)),
    );
    expect(outcome).toMatch(/^(no refusal|invalid_argument|ambiguous)/);
    if (!outcome.startsWith("no refusal")) expect(await w.dump()).toBe(before);
  }
  expect(await audit(w.sql)).toEqual([]);
});
