import { describe, expect, test } from "vitest";
import { createMany, ids } from "../support/clients.ts";
import { planned, workspace } from "../support/workspace.ts";

const EPIC = {
  api: { parent_id: "epic" },
  ui: { parent_id: "epic", blocked_by: ["api"] },
  epic: { blocked_by: ["design"] },
  design: {},
};

test("a plan is stored with refs in any order, and shown in both directions", async () => {
  const w = await planned(EPIC);
  expect(await w.task(1)).toMatchObject({
    parent_id: "T-3",
    parent: { title: "epic" },
    blocks: ["T-2"],
    ready: false,
  });
  expect(await w.task(3)).toMatchObject({
    blocked_by: ["T-4"],
    blockers: [{ id: "T-4", title: "design", status: "pending" }],
    subtasks: [{ id: "T-1" }, { id: "T-2" }],
  });
  expect(ids((await w.call("list_tasks", { parent_id: 3 })).tasks)).toEqual(["T-1", "T-2"]);
  expect((await w.call("list_tasks", { ready: false })).total).toBe(4);
  expect((await w.call("list_tasks", { ready: true, status_filter: "waiting" })).total).toBe(0);
});

test("readiness follows blockers, ancestors' blockers and subtasks, and closing says what it freed", async () => {
  const w = await planned(EPIC);
  expect(await w.ready()).toEqual(["design"]);
  expect(ids((await w.update(4, { status: "completed" })).unblocked)).toEqual(["T-1"]);
  expect(ids((await w.update(1, { status: "cancelled" })).unblocked)).toEqual(["T-2"]);
  expect(ids((await w.update(2, { status: "completed" })).unblocked)).toEqual(["T-3"]);
  await w.update(4, { status: "pending" });
  expect(await w.ready()).toEqual(["design"]);
});

test.each([
  [[{ ref: "a" }, { ref: "a" }], /^invalid_argument: tasks\[1\].ref repeats "a"/],
  [[{ ref: "T-9" }], /^invalid_argument: tasks\[0\].ref must be a word/],
  [
    [{ ref: "schema" }, { blocked_by: "shema" }],
    /^not_found: In tasks\[1\]: .*Did you mean "schema"/,
  ],
  [[{}, { parent_id: "T-1" }], /neither a ref in this call nor an existing task/],
  [[{}, { docs: "nowhere.md" }], /^not_found: In tasks\[1\]: The document/],
  [
    [
      { ref: "a", blocked_by: "b" },
      { ref: "b", blocked_by: "a" },
    ],
    /cycle.*: b → a → b\./,
  ],
  [
    [
      { ref: "a", parent_id: "b" },
      { ref: "b", parent_id: "a" },
    ],
    /cycle/,
  ],
  [[{ titel: "x" }], /In tasks\[0\]: Unknown argument "titel". Did you mean "title"/],
])("a bad plan stores nothing: %j", async (tasks, message) => {
  const w = await workspace();
  const before = await w.dump();
  expect(
    await w.fail("create_tasks", { tasks: tasks.map((task) => ({ title: "x", ...task })) }),
  ).toMatch(message);
  expect(await w.dump()).toBe(before);
});

describe("a cycle is refused with its path", () => {
  test.each([
    [{ task_id: 4, add_blocked_by: 4 }, "T-4 → T-4."],
    [{ task_id: 1, add_blocked_by: 2 }, "T-1 → T-2 → T-1."],
    [{ task_id: 1, add_blocked_by: 3 }, "T-1 → T-3 → T-1 (its subtask)."],
    [{ task_id: 3, add_blocked_by: 1 }, "T-3 → T-1 → T-3 (its parent)."],
    [{ task_id: 4, add_blocked_by: 2 }, "T-4 → T-2 → T-3 (its parent) → T-4."],
    [{ task_id: 3, parent_id: 1 }, "T-3 → T-1 (its parent) → T-3 (its parent)."],
    [{ task_id: 4, parent_id: 3 }, "T-4 → T-3 (its parent) → T-4."],
  ])("%j", async (update, path) => {
    const w = await planned(EPIC);
    expect(await w.fail("update_task", update)).toContain(`waits for the next: ${path}`);
  });

  test("along a chain of 5,000, which otherwise works", async () => {
    const w = await workspace();
    const previous = (n) => (n % 200 ? `t${n - 1}` : n ? `T-${n}` : undefined);
    await createMany(w, 5000, (n) => ({
      title: `Step ${n}`,
      ref: `t${n}`,
      blocked_by: previous(n),
    }));
    expect(await w.fail("update_task", { task_id: 1, add_blocked_by: 5000 })).toMatch(
      /T-1 → T-5000 → .* 4971 more/,
    );
    const { claim } = await w.call("claim_task");
    const done = await w.call("update_task", { task_id: 1, status: "completed", claim });
    expect(ids(done.unblocked)).toEqual(["T-2"]);
  });
});

test("cancelling a parent cancels its open subtasks, at any depth", async () => {
  const w = await planned({
    top: {},
    done: { parent_id: "top" },
    deep: { parent_id: "done" },
    after: { blocked_by: "deep" },
  });
  await w.update(2, { status: "completed" });
  expect(ids((await w.update(1, { status: "cancelled" })).unblocked)).toEqual(["T-4"]);
  expect([(await w.task(2)).status, (await w.task(3)).status]).toEqual(["completed", "cancelled"]);
});

test("completing a parent early says that its subtasks stay open", async () => {
  const w = await planned(EPIC);
  expect((await w.update(3, { status: "completed" })).notice).toContain("open subtasks");
});

test("create_task names open tasks with the same title", async () => {
  const w = await planned({ "Fix the login": {}, "fix  the LOGIN": {} });
  await w.update(2, { status: "completed" });
  expect(
    ids((await w.call("create_task", { title: "FIX THE LOGIN" })).possible_duplicates),
  ).toEqual(["T-1"]);
  expect(await w.call("create_task", { title: "Other" })).not.toHaveProperty("possible_duplicates");
});

test.each([false, true])(
  "deleting a blocker or a parent leaves nothing dangling (permanent: %s)",
  async (permanent) => {
    const w = await planned(EPIC);
    expect(ids((await w.call("delete_task", { task_id: 4, permanent })).unblocked)).toEqual([
      "T-1",
    ]);
    await w.call("delete_task", { task_id: 3, permanent });
    expect((await w.call("delete_task", { task_id: 1, permanent })).unblocked).toMatchObject([
      { id: "T-2" },
    ]);
    const task = await w.task(2);
    expect([task.parent_id, task.blocked_by, task.ready]).toEqual([undefined, [], true]);
    expect(await w.sql("SELECT * FROM blockers")).toEqual([]);
  },
);
