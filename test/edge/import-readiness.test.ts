import { expect, test } from "vitest";
import { jsonLines } from "../support/backlogs.ts";
import { filing } from "../support/transfer.ts";

const bead = (id, status, parent?, fields = {}) => ({
  ...{ id, title: id, status, issue_type: "task" },
  dependencies: parent && [{ depends_on_id: parent, type: "parent-child" }],
  ...fields,
});
const ready = async (w) => (await w.tasks({ ready: true })).map((task) => task.title).sort();

test("nothing under a deferred issue is ready, at any depth and in any order", async () => {
  const w = await filing();
  const file = (status) =>
    jsonLines(
      bead("b-leaf", "open", "b-closed"),
      bead("b-closed", "closed", "b-epic"),
      bead("b-epic", status, undefined, { issue_type: "epic" }),
      bead("b-child", "open", "b-epic"),
      bead("b-free", "open"),
    );
  const { warnings } = await w.import(file("deferred"));
  expect(await ready(w)).toEqual(["b-free"]);
  const message = expect.stringMatching(/waiting, not pending.*row 3/);
  expect(warnings).toEqual([
    { row: 1, message },
    { row: 4, message },
  ]);

  await w.import(file("open"));
  expect(await ready(w)).toEqual(["b-child", "b-free", "b-leaf"]);
});

test("only what beads would offer is ready", async () => {
  const w = await filing();
  const later = { defer_until: "2999-01-01T00:00:00Z" };
  const earlier = { defer_until: "2020-01-01T00:00:00Z" };
  await w.import(
    jsonLines(
      bead("b-later", "deferred", undefined, later),
      bead("b-under-later", "open", "b-later"),
      bead("b-open-later", "open", undefined, later),
      bead("b-due", "open", undefined, earlier),
      bead("b-still-deferred", "deferred", undefined, earlier),
      bead("b-pinned", "pinned"),
      bead("b-under-pinned", "open", "b-pinned"),
      bead("b-template", "open", undefined, { is_template: true }),
      bead("b-under-template", "open", "b-template"),
      bead("b-custom", "simmering"),
      bead("b-after", "open", undefined, {
        dependencies: [{ depends_on_id: "b-due", type: "waits-for" }],
      }),
    ),
  );
  expect(await ready(w)).toEqual(["b-due", "b-under-pinned"]);
  expect(await w.task("T-1")).toMatchObject({ status: "pending", start: later.defer_until });
});

test("a cancelled task of Task Master lets neither its subtasks nor its dependents go", async () => {
  const w = await filing();
  const subtasks = [{ id: 1, title: "Subtask", status: "pending" }];
  const tasks = [
    { id: 1, title: "Dropped", status: "cancelled", subtasks },
    { id: 2, title: "After dropped", status: "pending", dependencies: [1], subtasks },
    { id: 3, title: "Done", status: "done" },
    { id: 4, title: "After done", status: "pending", dependencies: [3] },
  ];
  await w.import(JSON.stringify({ tasks }));
  expect(await ready(w)).toEqual(["After done"]);
});

test("a waiting parent holds its subtasks in any sheet but our own", async () => {
  const w = await filing();
  await w.import("Title,Status,Parent\nChild,To do,Plan\nPlan,On hold,");
  expect(await ready(w)).toEqual([]);

  await w.call("update_task", { task_id: "T-2", status: "pending" });
  const copy = await filing();
  expect((await copy.import(await w.export("csv"))).warnings).toEqual([]);
  expect(await ready(copy)).toEqual(["Child"]);
});

test("an epic is a project if it is new, and a task that is here stays a task", async () => {
  const w = await filing();
  const epic = (id) => bead(id, "open", undefined, { issue_type: "epic" });
  await w.import(jsonLines(bead("b-old", "open")));
  await w.import(jsonLines(epic("b-old"), epic("b-new")));
  expect(await ready(w)).toEqual(["b-old"]);
  expect(await w.task("T-2")).toMatchObject({ is_project: true });
});
