import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { audit } from "../support/audit.ts";
import { BACKLOGS, jsonLines } from "../support/backlogs.ts";
import { ids, times } from "../support/clients.ts";
import { bytesOf } from "../support/files.ts";
import { filing, refusalOf } from "../support/transfer.ts";
import { admin, fetchWith, ORIGIN, travel } from "../support/workspace.ts";

const sheet = (count, row = (n) => `K-${n},Task ${n},,`) =>
  ["id,title,parent,blocked by", ...times(count, row)].join("\n");
const counts = ({ created, updated, unchanged }) => [created, updated, unchanged];

test.each(Object.keys(BACKLOGS))(
  "a %s file imports once, as its dry run said, and can be undone",
  async (format) => {
    const w = await filing();
    const before = await w.dump();
    const { preview, ...foreseen } = await w.import(BACKLOGS[format], { dry_run: true });
    expect(await w.dump()).toBe(before);

    const { change, ...result } = await w.import(BACKLOGS[format]);
    expect(result).toMatchObject({ format, created: 4, updated: 0, unchanged: 0 });
    expect(foreseen).toEqual({ ...result, dry_run: true });
    expect(preview.rows).toHaveLength(result.created);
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

test("the repeat of an import that was cut off after its last batch still reports its change", async () => {
  const w = await filing();
  const first = await w.import(sheet(600), { idempotencyKey: "k" });
  await w.sql("DELETE FROM replies WHERE key = 'k'");
  expect(await w.import(sheet(600), { idempotencyKey: "k" })).toEqual(first);
  expect(await w.import(sheet(600))).toMatchObject({ created: 0, unchanged: 600 });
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

test("a file without descriptions adds its other columns to them", async () => {
  const w = await filing();
  await w.import("id,title,description\nK-1,Paint,Two coats");
  await w.import("id,title,estimate\nK-1,Paint,5");
  await w.import("id,title,estimate\nK-1,Paint,8");
  expect(counts(await w.import("id,title,estimate\nK-1,Paint,"))).toEqual([0, 0, 1]);
  expect((await w.task("T-1")).description).toBe("Two coats\n\nestimate: 8");
});

test("a filtered file links to earlier imports, and what it cannot find removes nothing", async () => {
  const w = await filing();
  const rows = (text) => `id,title,parent,blocked by\n${text}`;
  await w.import(rows("a,Epic,,\nb,First,,\nc,Second,a,b"));
  const filtered = await w.import(rows("c,Second,a,b\nd,Third,a,b"));
  expect([...counts(filtered), filtered.warnings]).toEqual([1, 0, 1, []]);
  const { warnings } = await w.import(rows("c,Second,x,y"));
  expect(warnings.map(({ message }) => /"(.)" is not in/.exec(message)[1])).toEqual(["x", "y"]);
  await w.import("id,title,blocks\nc,Second,");
  for (const id of ["T-3", "T-4"])
    expect(await w.task(id)).toMatchObject({ parent_id: "T-1", blocked_by: ["T-2"] });

  expect((await w.import(rows("e,Loop,b,c"))).warnings[0].message).toMatch(/cycle/);
  await w.import(rows("c,Second,,"));
  expect((await w.task("T-3")).blocked_by).toEqual([]);
  expect(await audit(w.sql)).toEqual([]);
});

test.each([
  ["id,title\n1,Pay rent", "id,title\n1,Fix login\n2,Other\n3,More"],
  ["id,title\n1,Pay rent", "id,title\n1,Fix login"],
  ["id,title\n1,A\n2,B\n3,C", "id,title\n1,X\n2,Y\n3,C"],
  ["id,title\nTASK-1,Fix the door\nTASK-2,Sand", "id,title\nTASK-1,Fix the login\nTASK-2,Ship"],
  ["Summary,Issue key\nPaint,WEB-1", "Summary,Issue key\nHire,WEB-1"],
  ['{"id":"bd-a1","title":"Paint","priority":1}', '{"id":"bd-a1","title":"Hire","priority":1}'],
])("another backlog is asked about: %j, then %j", async (first, second) => {
  const w = await filing();
  await w.import(first);
  expect(await refusalOf(w.import(second))).toMatch(/^ambiguous: .*source/);
  expect(await w.import(second, { source: "other" })).toMatchObject({ updated: 0, unchanged: 0 });
});

test.each([
  ["id,title\n1,A\n2,B", "id,title\n1,X\n2,B\n3,C", [1, 1, 1]],
  ["title\nPlan\nReview\nShip", "title\nShop\nReview\nCook", [2, 0, 1]],
  ["title\nA", "title\nA\nB\nC", [2, 0, 1]],
  ["title,parent\nP,\nK,P", "title,status\nP,\nK,done", [0, 1, 1]],
  ["title\nP\nK", "title,parent\nP,\nK,P", [0, 1, 1]],
  ["title,parent\nP,\nK,P", "title,parent\nK,P", [0, 0, 1]],
  ["title,parent,due\nP\nQ\nK,P\nK,Q", "title,parent,due\nP\nQ\nK,Q,2027-01-01", [0, 1, 2]],
])("the same backlog is not: %j, then %j", async (first, second, expected) => {
  const w = await filing();
  await w.import(first);
  const result = await w.import(second);
  expect([counts(result), result.warnings]).toEqual([expected, []]);
});

test("rows of one title are told apart by their fields, not their order", async () => {
  const w = await filing();
  const calls = (...rows) => ["title,owner,status", ...rows.map((row) => `Call,${row}`)].join("\n");
  await w.import(calls("alice", "bob", "carol"));
  expect(counts(await w.import(calls("bob", "carol")))).toEqual([0, 0, 2]);
  const later = await w.import(calls("dave", "carol,waiting", "bob"));
  expect([...counts(later), later.warning_count]).toEqual([1, 1, 1, 1]);
  expect(await w.task("T-1")).toMatchObject({ assignee: "alice" });
  expect(await w.task("T-3")).toMatchObject({ assignee: "carol", status: "waiting" });
});

test("identical rows stay as many tasks, across steps", async () => {
  const [w, file] = [await filing(), `title${"\nCall".repeat(2200)}`];
  expect(await w.import(file)).toMatchObject({ created: 2200, warnings: [] });
  expect(counts(await w.import(`${file}\nCall`))).toEqual([1, 0, 2200]);
});

test("GitHub issues are the same with or without their url, but not in another repository", async () => {
  const issue = (repository?) =>
    JSON.stringify([
      {
        number: 1,
        title: "Crash",
        url: repository && `https://github.com/o/${repository}/issues/1`,
      },
    ]);
  for (const order of [
    ["a", undefined],
    [undefined, "a"],
  ]) {
    const w = await filing();
    for (const repository of order) await w.import(issue(repository));
    expect(await w.tasks()).toHaveLength(1);
    expect(await w.import(issue("b"))).toMatchObject({ created: 1, warnings: [] });
  }
});

test("a deletion that was undone and redone still stands", async () => {
  const [w, file] = [await filing(), sheet(1)];
  await w.import(file);
  let { change } = await w.call("delete_task", { task_id: "T-1" });
  for (const _ of ["undo", "redo"]) ({ change } = await w.call("undo", { change_ids: change }));
  expect(counts(await w.import(file))).toEqual([0, 0, 1]);
});

test("a change to a description that continues in notes warns of the old ones", async () => {
  const w = await filing();
  const file = (end) => `id,title,description\nK-1,Long,${"x".repeat(70_000)}${end}`;
  await w.import(file("a"));
  expect((await w.import(file("a"))).warning_count).toBe(1);
  expect((await w.import(file("b"))).warnings[1].message).toMatch(/old description/);
});

test("curl's -F is refused, and its -d is warned of", async () => {
  const w = await filing();
  for (const [method, path] of [
    ["POST", "import"],
    ["PUT", "files/t.csv"],
  ]) {
    const body = new FormData();
    body.set("file", new Blob([sheet(1)]), "t.csv");
    const headers = { authorization: `Bearer ${w.key}` };
    const response = await fetchWith()(`${ORIGIN}/v1/${path}`, { method, headers, body });
    expect([response.status, await response.text()]).toEqual([
      400,
      expect.stringContaining("--data-binary"),
    ]);
  }
  const { warnings } = await w.import(sheet(2).replaceAll("\n", ""));
  expect(warnings[0].message).toMatch(/no tasks.*--data-binary/);
});

test("a file in Windows-1252 gives the same tasks as in UTF-8", async () => {
  const [w, file] = [await filing(), "title\nCafé crème"];
  await w.import(file);
  const result = await w.import(Uint8Array.from(file, (character) => character.charCodeAt(0)));
  const warnings = [{ row: 1, message: expect.stringMatching(/Windows-1252.*charset/) }];
  expect(result).toMatchObject({ created: 0, unchanged: 1, warnings });
});

test("rows of one title that format 1 imported are found again after their columns got fields of their own", async () => {
  const w = await filing();
  const file = "title,area,acceptance criteria\nTest,Web,It loads\nTest,App,It starts\n";
  await w.import(file, { columns: JSON.stringify({ "acceptance criteria": "extra" }) });
  await w.sql("UPDATE imports SET seen = json_remove(seen, '$.is_project', '$.checks')");

  expect(counts(await w.import(file))).toEqual([0, 2, 0]);
  expect(counts(await w.import(file))).toEqual([0, 0, 2]);
});

test("an imported task follows the whole document that it links to", async () => {
  const w = await filing();
  await w.call("write_document", { doc_id: "spec.md", content: "Ten" });
  await w.import("title,status,docs\nPrice it,completed,spec.md\n");
  await w.call("write_document", { doc_id: "spec.md", mode: "append", content: " or twelve" });
  const { tasks } = await w.call("list_tasks", { doc: "spec.md", outdated: true });
  expect(ids(tasks)).toEqual(["T-1"]);
});
