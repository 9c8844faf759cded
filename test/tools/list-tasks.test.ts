import { expect, test } from "vitest";
import { allPages, ids, times } from "../support/clients.ts";
import { travel, workspace } from "../support/workspace.ts";

const listed = async (w, args) => ids((await w.call("list_tasks", args)).tasks);

test("lists open tasks first, then the most urgent, then the oldest, and filters them", async () => {
  const w = await workspace();
  await w.call("create_task", { title: "done", priority: 5, due: "2030-03-01" });
  await w.call("create_task", { title: "low", labels: ["Ops"], assignee: "Éva" });
  await w.call("create_task", { title: "high", priority: 4, assignee: "admin", due: "2030-01-01" });
  await w.call("create_task", { title: "high too", priority: 4, labels: ["ops"] });
  await w.call("update_task", { task_id: 3, status: "waiting" });
  await w.call("update_task", { task_id: 1, status: "completed" });

  expect(await listed(w)).toEqual(["T-3", "T-4", "T-2", "T-1"]);
  expect(await listed(w, { status_filter: "open", priority_min: "high" })).toEqual(["T-3", "T-4"]);
  expect(await listed(w, { status_filter: "pending", label: "OPS" })).toEqual(["T-4", "T-2"]);
  expect(await listed(w, { assignee: "éva" })).toEqual(["T-2"]);
  expect(await listed(w, { assignee: "me" })).toEqual(["T-3"]);
  expect(await listed(w, { assignee: "none" })).toEqual(["T-4", "T-1"]);
  expect(await listed(w, { sort: "due" })).toEqual(["T-3", "T-1", "T-4", "T-2"]);
  expect(await listed(w, { sort: "created" })).toEqual(["T-4", "T-3", "T-2", "T-1"]);
  expect(await listed(w, { sort: "updated" })).toEqual(["T-1", "T-3", "T-4", "T-2"]);
});

test("233 matches report 233, and page without gaps or repeats in every order", async () => {
  const w = await workspace();
  for (let n = 0; n < 240; n++) {
    const due = n % 3 ? `2030-01-0${1 + (n % 7)}` : undefined;
    await w.call("create_task", {
      title: `Task ${n}`,
      priority: 1 + (n % 5),
      due,
      labels: n < 233 ? "in" : "out",
    });
  }
  await w.call("update_tasks", { task_ids: times(60, (n) => 1 + 3 * n), status: "cancelled" });
  for (const sort of ["priority", "due", "created", "updated"]) {
    const pages = await allPages(w, "list_tasks", { label: "in", sort });
    expect(pages.map((page) => page.total)).toEqual(times(10, () => 233));
    expect(pages.flatMap((page) => ids(page.tasks)).sort()).toEqual(
      times(233, (n) => `T-${n + 1}`).sort(),
    );
  }
  const { next_cursor } = await w.call("list_tasks", { label: "in" });
  expect(await w.fail("list_tasks", { cursor: next_cursor })).toContain(
    "arguments that produced it",
  );
});

test("a page stops at 32 KiB", async () => {
  const w = await workspace();
  await Promise.all(times(30, () => w.call("create_task", { title: "😀".repeat(500) })));
  const pages = await allPages(w, "list_tasks", { limit: 200 });
  expect(pages.flatMap((page) => page.tasks)).toHaveLength(30);
  for (const { tasks } of pages)
    expect(new Blob([JSON.stringify(tasks)]).size).toBeLessThan(33_000);
});

test("what is overdue is one call, in the workspace's time zone", async () => {
  const w = await workspace({ timezone: "America/Los_Angeles" });
  travel("2030-06-11T03:00:00Z"); // 20:00 on the 10th in Los Angeles
  for (const due of [
    "2030-06-09",
    "2030-06-10",
    "2030-06-10T19:00",
    "2030-06-10T21:00",
    "2030-06-01",
  ]) {
    await w.call("create_task", { title: due, due });
  }
  await w.call("update_task", { task_id: 5, status: "completed" });
  const overdue = await w.call("list_tasks", { status_filter: "open", due_before: "now" });
  expect(overdue.tasks.map(({ due }) => due)).toEqual(["2030-06-09", "2030-06-10T19:00:00-07:00"]);
  expect(overdue.today).toBe("2030-06-10");
  expect(await listed(w, { status_filter: "open", due_before: "tomorrow" })).toHaveLength(4);
});

test("what I finished this week is one call", async () => {
  const w = await workspace();
  const ana = await w.agent("ana");
  await Promise.all(times(4, () => w.call("create_task", { title: "x" })));
  travel("2030-06-09T12:00:00Z"); // a Sunday
  await ana.call("update_task", { task_id: 1, status: "completed" });
  travel("2030-06-11T12:00:00Z");
  await ana.call("update_task", { task_id: 2, status: "completed" });
  await w.call("update_task", { task_id: 3, status: "completed", assignee: "ana" });
  await w.call("update_task", { task_id: 4, status: "completed" });
  expect(await listed(ana, { assignee: "me", completed_since: "this week" })).toEqual([
    "T-2",
    "T-3",
  ]);
});
