import { describe, expect, test } from "vitest";
import { admin, planned, travel } from "../support/workspace.ts";

const complete = (w, id, more) => w.update(id, { status: "completed", ...more });
const openTasks = async (w) => (await w.call("list_tasks", { status_filter: "open" })).tasks;

describe("start", () => {
  test("holds a task and all under it until that day begins in the workspace's zone", async () => {
    travel("2031-03-01T12:00:00Z");
    const plan = { later: { start: "2031-03-02" }, step: { parent_id: "later" } };
    const w = await planned(plan, { timezone: "Asia/Tokyo" });
    expect((await w.call("claim_task")).reason).toContain("T-2 starts 2031-03-01T15:00");
    expect(await w.fail("claim_task", { task_id: 2 })).toContain("holds it until");

    travel("2031-03-01T15:00:00Z");
    expect(await w.ready()).toEqual(["step"]);
    expect((await w.call("overview")).counts).toMatchObject({ ready: 1, scheduled: 0 });
    expect((await w.call("claim_task")).task.title).toBe("step");
  });

  test("follows a change of time zone, a move and an undo", async () => {
    travel("2031-03-01T20:00:00Z");
    const w = await planned({ later: { start: "2031-03-02" }, step: {} });
    const { change } = await w.update(2, { parent_id: 1 });
    expect(await w.ready()).toEqual([]);
    await w.call("undo", { change_ids: change });
    expect(await w.ready()).toEqual(["step"]);
    await admin("PATCH", `/${w.id}`, { timezone: "Asia/Tokyo" });
    expect(await w.ready()).toEqual(["later", "step"]);
  });

  test("wakes a waiting agent, with nothing written", async () => {
    const w = await planned({ soon: { start: new Date(Date.now() + 1500).toISOString() } });
    expect((await w.call("claim_task", { wait_seconds: 25 })).task.title).toBe("soon");
  });
});

describe("repeat", () => {
  test.each([
    [
      "daily",
      "2031-03-29T09:00:00+01:00",
      ["2031-03-30T09:00:00+02:00", "2031-03-31T09:00:00+02:00"],
    ],
    [
      "daily",
      "2031-03-29T02:30:00+01:00",
      ["2031-03-30T03:30:00+02:00", "2031-03-31T02:30:00+02:00"],
    ],
    ["weekdays", "2031-03-27", ["2031-03-28", "2031-03-31"]],
    ["weekly", "2031-10-20T09:00:00+02:00", ["2031-10-27T09:00:00+01:00"]],
    ["monthly", "2031-01-31", ["2031-02-28", "2031-03-31"]],
    ["0 9 * * 1", "2031-03-24T09:00:00+01:00", ["2031-03-31T09:00:00+02:00"]],
    [
      "30 2 * * *",
      "2031-10-25T02:30:00+02:00",
      ["2031-10-26T02:30:00+02:00", "2031-10-27T02:30:00+01:00"],
    ],
  ])("%s from %s keeps its clock time", async (repeat, start, expected) => {
    travel("2031-01-01T00:00:00Z");
    const w = await planned({ report: { repeat, start } }, { timezone: "Europe/Berlin" });
    for (const [index, next] of expected.entries()) {
      await complete(w, index + 1);
      expect(await openTasks(w)).toMatchObject([{ title: "report", repeat, start: next }]);
    }
  });

  test("does not pile up missed dates, and keeps the due date's distance", async () => {
    travel("2031-04-02T12:00:00Z");
    const w = await planned({
      report: { repeat: "weekly", start: "2031-01-06", due: "2031-01-08" },
    });
    expect((await complete(w, 1)).notice).toContain("T-2 starts 2031-04-07");
    expect(await openTasks(w)).toMatchObject([{ due: "2031-04-09", ready: false }]);
  });

  test("makes one next occurrence, whatever is retried, reopened or undone", async () => {
    const w = await planned({ report: { repeat: "daily" } });
    const { change } = await complete(w, 1, { idempotency_key: "a" });
    await complete(w, 1, { idempotency_key: "a" });
    await complete(w, 1);
    const undo = await w.call("undo", { change_ids: change });
    expect(await openTasks(w)).toMatchObject([{ id: "T-1" }]);

    await complete(w, 1);
    await w.call("undo", { change_ids: undo.change });
    await w.update(1, { status: "pending" });
    await complete(w, 1);
    expect((await w.call("list_tasks")).tasks).toMatchObject([
      { id: "T-2" },
      { id: "T-1", next_occurrence: "T-2" },
    ]);
  });

  test("says when cron fields would first start a task that was given no start", async () => {
    travel("2031-03-01T12:00:00Z");
    const w = await planned({ other: {} }, { timezone: "Europe/Berlin" });
    const { notice } = await w.call("create_task", { title: "report", repeat: "0 9 * * 1" });
    expect(notice).toContain("set start to 2031-03-03T09:00:00+01:00");
  });

  test("ends when an occurrence is cancelled", async () => {
    const w = await planned({ report: { repeat: "daily" } });
    await complete(w, 1);
    await w.update(2, { status: "cancelled" });
    await w.update(1, { status: "pending" });
    await complete(w, 1);
    expect(await openTasks(w)).toEqual([]);
  });

  test.each(["fortnightly", "0 9 * *", "0 0 30 2 *", "61 * * * *"])(
    "refuses %s, with an example",
    async (repeat) => {
      const w = await planned({ report: {} });
      expect(await w.fail("update_task", { task_id: 1, repeat })).toContain('"0 9 * * 1"');
    },
  );
});
