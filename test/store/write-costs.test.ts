import { describe, expect, test, vi } from "vitest";
import { DAY } from "../../src/model/limits.ts";
import { offersFor } from "../../src/store/claims/queue.ts";
import { applySplices, splicesBetween } from "../../src/store/documents/splices.ts";
import { Sql } from "../../src/store/sql.ts";
import { audit } from "../support/audit.ts";
import { createMany, times } from "../support/clients.ts";
import { travel, workspace } from "../support/workspace.ts";

/** The rows that a call reads and writes, the statements that it runs, and its result. */
async function costOf(w, ...call) {
  let statements = 0;
  let result = {};
  const rows = await w.rowsOf(async () => {
    result = await w.call(...call);
    statements = await w.inside(({ storage }) => vi.mocked(storage.sql.exec).mock.calls.length);
  });
  return { ...rows, statements, result };
}

const upTo = (count) => times(count, (n) => n + 1);

test("an edit of a parent takes a few statements, however many tasks are under it", async () => {
  const SUBTASKS = 600;
  const w = await workspace();
  await createMany(w, 2, (n) => ({ title: ["Parent", "Other"][n], is_project: n === 1 }));
  await createMany(w, SUBTASKS, (n) => ({ title: `Step ${n}`, parent_id: "T-1" }));
  const update = (fields) => ["update_task", { task_id: 1, ...fields }];
  // Each call, with the most rows that it may write for each subtask.
  const calls = [
    [update({ add_blocked_by: 2 }), 2],
    [update({ clear: "blocked_by" }), 2],
    [update({ start: "2099-01-01" }), 3],
    [update({ clear: "start" }), 2],
    [update({ review: "any" }), 1],
    [update({ clear: "review" }), 1],
    [update({ is_project: true }), 5],
    [update({ priority: 5 }), 3],
    [update({ is_project: false }), 3],
    [update({ parent_id: 2 }), 5],
    [update({ clear: "parent_id" }), 3],
    [update({ status: "cancelled" }), 4],
    [update({ status: "pending", with_subtasks: true }), 6],
    [["delete_task", { task_id: 1 }], 3],
    [["restore", { id: "T-1" }], 4],
    [["delete_task", { task_id: 1, permanent: true }], 4],
  ];
  for (const [call, rowsEach] of calls) {
    const { statements, read, written } = await costOf(w, ...call);
    const name = JSON.stringify(call);
    expect.soft(statements, name).toBeLessThan(120);
    expect.soft(read, name).toBeLessThan(60 * SUBTASKS);
    expect.soft(written, name).toBeLessThan(rowsEach * SUBTASKS + 50);
    expect(await audit(w.sql), name).toEqual([]);
  }
});

test("deleting and restoring a blocker takes a few statements, however many tasks it blocks", async () => {
  const w = await workspace();
  await w.call("create_task", { title: "Gate" });
  await createMany(w, 400, () => ({ title: "Step", blocked_by: "T-1" }));
  const deletion = await costOf(w, "delete_task", { task_id: 1 });
  expect(deletion.result.unblocked_count).toBe(400);
  expect(deletion.statements).toBeLessThan(120);
  expect((await costOf(w, "restore", { id: "T-1" })).statements).toBeLessThan(120);
  expect((await w.call("list_tasks", { ready: true })).total).toBe(1);
  expect(await audit(w.sql)).toEqual([]);
});

test("subtasks that are cancelled together are in history one by one, and a held one is guarded", async () => {
  const w = await workspace();
  await w.call("create_task", { title: "Parent" });
  await createMany(w, 5, () => ({ title: "Step", parent_id: "T-1" }));
  const agent = await w.agent("agent");
  const { claim } = await agent.call("claim_task", { task_id: 4 });
  const cancel = { task_id: 1, status: "cancelled" };
  expect(await w.fail("update_task", cancel)).toMatch(/^claimed/);
  expect((await w.call("list_tasks", { status_filter: "cancelled" })).total).toBe(0);

  const { change } = await w.call("update_task", { ...cancel, force: true });
  const { changes } = await w.call("list_changes", { change_id: change, newest_first: false });
  expect(changes.map(({ target }) => target).sort()).toEqual(upTo(6).map((id) => `T-${id}`));
  expect(await agent.fail("update_task", { task_id: 4, claim })).toMatch(/^claim_ended/);
  expect(await w.call("undo", { change_ids: change })).toMatchObject({ undone_count: 6 });
  expect((await w.call("list_tasks", { ready: true })).total).toBe(5);
  expect(await audit(w.sql)).toEqual([]);
});

test("completing many blockers checks each of their dependents once", async () => {
  const COUNT = 60;
  const w = await workspace();
  await createMany(w, COUNT, () => ({ title: "Blocker" }));
  const blocked_by = upTo(COUNT).map((id) => `T-${id}`);
  await createMany(w, COUNT, () => ({ title: "Dependent", blocked_by }));
  const { read, result } = await costOf(w, "update_tasks", {
    task_ids: upTo(COUNT),
    status: "completed",
  });
  expect(result.unblocked_count).toBe(COUNT);
  expect(read).toBeLessThan(6 * COUNT * COUNT);
});

test("a plan reads the document that it links to once", async () => {
  const w = await workspace();
  const sections = times(50, (n) => `# Part ${n}\n${"Some words.\n".repeat(1000)}`);
  await w.call("write_document", { doc_id: "spec.md", content: sections.join("") });
  const [{ pieces }] = await w.sql("SELECT count(*) AS pieces FROM pieces");
  const tasks = times(50, (n) => ({ title: "Step", docs: `spec.md#Part ${n}` }));
  const { read } = await costOf(w, "create_tasks", { tasks });
  expect(read).toBeLessThan(2 * pieces + 50 * 50);
});

test("completing the end of a deep chain takes a few statements", async () => {
  const w = await workspace();
  const tasks = times(200, (n) => ({
    ref: `step${n}`,
    title: "Step",
    parent_id: n > 0 ? `step${n - 1}` : undefined,
  }));
  await w.call("create_tasks", { tasks });
  const { claim } = await w.call("claim_task", { under: "T-1" });
  const completion = { task_id: 200, claim, status: "completed" };
  expect((await costOf(w, "update_task", completion)).statements).toBeLessThan(60);
});

describe("undo", () => {
  test("takes back untouched tasks together, and leaves one that was edited", async () => {
    const w = await workspace();
    const tasks = times(200, (n) => ({
      ref: `step${n}`,
      title: "Step",
      blocked_by: n % 10 === 5 ? [`step${n - 1}`] : undefined,
      parent_id: n % 10 === 7 ? `step${n - 1}` : undefined,
    }));
    const { change } = await w.call("create_tasks", { tasks });
    await w.call("update_task", { task_id: 100, priority: 5 });
    const { preview, ...shown } = await w.call("undo", { change_ids: change, dry_run: true });
    const { statements, result } = await costOf(w, "undo", { change_ids: change, preview });
    expect(result).toMatchObject({ undone_count: 199, skipped_count: 1, undone: shown.undone });
    // The report reads the entry and the title of each task that it names.
    expect(statements).toBeLessThan(4 * 200);
    expect(await audit(w.sql)).toEqual([]);
  });

  test("reverses a thousand edits in a call", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "Parent" });
    await createMany(w, 1100, () => ({ title: "Step", parent_id: "T-1" }));
    const { change } = await w.call("update_task", { task_id: 1, status: "cancelled" });
    const request = { change_ids: change };
    expect(await w.call("undo", request)).toMatchObject({ undone_count: 1000, remaining: 101 });
    expect(await w.call("undo", request)).toMatchObject({ undone_count: 101 });
  });
});

test("a claim clears a bounded number of passed starts, and still takes the most urgent task", async () => {
  const w = await workspace();
  const start = new Date(Date.now() + DAY).toISOString();
  await createMany(w, 1400, (n) => ({ title: "Later", start, priority: n === 1399 ? 5 : 1 }));
  travel(2 * DAY);
  expect((await w.call("claim_task")).task.id).toBe("T-1400");
  expect(await w.sql("SELECT count(not_before) AS left FROM tasks")).toEqual([{ left: 400 }]);
});

test("work for an agent that waits is found without reading every ready task", async () => {
  const w = await workspace();
  await createMany(w, 1000, () => ({ title: "Step" }));
  const takers = { assignees: [], agents: [], most: 2 };
  let offers = [];
  const { read } = await w.rowsOf(() =>
    w.inside(({ storage }) => {
      offers = offersFor({ sql: new Sql(storage), now: Date.now() }, {}, undefined, takers);
    }),
  );
  expect(offers).toHaveLength(2);
  expect(read).toBeLessThan(30);
});

test("a diff of very many lines keeps apart the changes that lie near each other", () => {
  const lines = times(400_000, (n) => `${n % 10}\n`);
  const before = lines.join("");
  const after = lines.with(1000, "a\n").with(2000, "b\n").join("");
  const splices = splicesBetween(before, after);
  expect(splices.map(({ insert }) => insert)).toEqual(["a", "b"]);
  expect(applySplices(before, splices)).toBe(after);

  const scattered = lines.with(0, "a\n").with(399_999, "b\n").join("");
  expect(splicesBetween(before, scattered)).toHaveLength(1);
});
