import { describe, expect, test } from "vitest";
import { allPages, ids, times } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

test("50 parallel creates give 50 ids and 50 changes", async () => {
  const w = await workspace();
  const made = await Promise.all(times(50, (n) => w.call("create_task", { title: `Task ${n}` })));
  expect(new Set(made.map(({ task }) => task.id))).toEqual(new Set(times(50, (n) => `T-${n + 1}`)));
  expect(new Set(made.map(({ change }) => change)).size).toBe(50);
});

describe("update_task", () => {
  test("keeps parallel updates of different fields", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "Old" });
    const edits = [
      { title: "New" },
      { priority: 4 },
      { assignee: "ana" },
      { due: "2030-01-02" },
      { status: "waiting" },
    ];
    const labels = [{ add_labels: ["a"] }, { add_labels: ["b"] }];
    await Promise.all(
      [...edits, ...labels].map((edit) => w.call("update_task", { task_id: 1, ...edit })),
    );
    const { task } = await w.call("get_task", { task_id: 1 });
    expect(task).toMatchObject({ ...Object.assign({}, ...edits), version: 8 });
    expect(task.labels.sort()).toEqual(["a", "b"]);
  });

  test("enters the log with its actor, unless it changes nothing", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "x" });
    const ana = await w.agent("ana");
    const { change } = await ana.call("update_task", { task_id: 1, priority: 2 });
    expect(await w.sql("SELECT actor_name, version FROM log WHERE change = ?", change)).toEqual([
      { actor_name: "ana", version: 2 },
    ]);
    const again = await ana.call("update_task", { task_id: 1, priority: 2 });
    expect(again.notice).toContain("Nothing changed");
    expect([again.change, again.task.version]).toEqual([undefined, 2]);
  });

  test("refuses a stale expected_version, and shows the current state", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "First" });
    await w.call("update_task", { task_id: 1, title: "Second", expected_version: 1 });
    const message = await w.fail("update_task", { task_id: 1, note: "lost", expected_version: 1 });
    expect(message).toMatch(/^conflict: T-1 is at version 2, not 1\..*"title":"Second"/);
    expect((await w.call("get_task", { task_id: 1 })).task.notes).toEqual([]);
  });

  test("empties fields only through clear", async () => {
    const w = await workspace();
    await w.call("create_task", {
      title: "x",
      description: "d",
      assignee: "a",
      due: "2030-01-01",
      labels: ["l"],
    });
    expect(await w.fail("update_task", { task_id: 1, due: "2031-01-01", clear: "due" })).toContain(
      "both",
    );
    const clear = ["description", "assignee", "due", "labels"];
    const { task } = await w.call("update_task", { task_id: 1, clear, add_labels: "new" });
    expect(clear.map((name) => task[name])).toEqual([undefined, undefined, undefined, ["new"]]);
  });

  test("holds the label limit across calls", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "x", labels: times(50, String) });
    expect(await w.fail("update_task", { task_id: 1, add_labels: "more" })).toMatch(
      /^limit_exceeded/,
    );
    await w.call("update_task", { task_id: 1, add_labels: "more", remove_labels: "0" });
  });

  test("sets completed_at on completion, and clears it on reopening", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "x" });
    expect(
      (await w.call("update_task", { task_id: 1, status: "completed" })).task.completed_at,
    ).toMatch(/Z$/);
    expect(
      (await w.call("update_task", { task_id: 1, status: "pending" })).task.completed_at,
    ).toBeUndefined();
  });
});

test("update_tasks is one change, all or nothing", async () => {
  const w = await workspace();
  await Promise.all(times(2, () => w.call("create_task", { title: "x" })));
  const before = await w.dump();
  expect(await w.fail("update_tasks", { task_ids: [1, 2, 3], priority: 5 })).toMatch(
    /^not_found: T-3/,
  );
  expect(await w.dump()).toBe(before);
  const result = await w.call("update_tasks", { task_ids: "[1, 2, 2]", priority: 5 });
  expect(result.ids).toEqual(["T-1", "T-2"]);
  expect(await w.sql("SELECT item FROM log WHERE change = ?", result.change)).toHaveLength(2);
});

test("get_task pages through a long description and every note, losing nothing", async () => {
  const w = await workspace();
  const description = "é😀".repeat(10_000);
  const notes = [...times(12, (n) => `note ${n}`), "長".repeat(20_000), "last"];
  expect((await w.call("create_task", { title: "x", description })).task.description_cut).toBe(
    true,
  );
  for (const note of notes) await w.call("update_task", { task_id: 1, note });

  const pages = (await allPages(w, "get_task", { task_id: 1 })).map(({ task }) => task);
  expect(pages.map((task) => task.description ?? "").join("")).toBe(description);
  const read = pages.flatMap((task) => task.notes.toReversed());
  expect(read.map(({ text, cut }) => (cut ? text : `${text}|`)).join("")).toBe(
    `${notes.toReversed().join("|")}|`,
  );
  for (const task of pages) {
    const content = (task.description ?? "") + task.notes.map(({ text }) => text).join("");
    expect(new Blob([content]).size).toBeLessThanOrEqual(32_768);
  }
});

describe("delete_task", () => {
  test("moves a task to the trash, and its id is never used again", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "Recoverable" });
    await w.call("delete_task", { task_id: 1 });
    expect(await w.fail("update_task", { task_id: 1, priority: 2 })).toMatch(
      /^not_found: T-1 was moved to the trash/,
    );
    expect(await w.dump()).toContain("Recoverable");
    await w.call("delete_task", { task_id: 1, permanent: true });
    await w.call("create_task", { title: "Next" });
    expect(ids((await w.call("list_tasks")).tasks)).toEqual(["T-2"]);
  });

  test("is permanent only for an admin, and then leaves no trace of the content", async () => {
    const w = await workspace();
    const create = {
      title: "zzsecret 1",
      description: "zzsecret",
      labels: ["zzsecret"],
      idempotency_key: "k",
    };
    await w.call("create_task", create);
    await w.call("update_task", {
      task_id: 1,
      title: "zzsecret 2",
      note: "zzsecret",
      assignee: "zzsecret",
    });
    const writer = await w.agent("writer");
    expect(await writer.fail("delete_task", { task_id: 1, permanent: true })).toMatch(
      /^forbidden: .*admin/,
    );

    await w.call("delete_task", { task_id: 1, permanent: true });
    expect(await w.dump()).not.toContain("zsecret");
    expect(await w.sql("SELECT action FROM log")).toEqual([{ action: "purged" }]);
    expect(await w.fail("create_task", create)).toContain("Do not repeat");
  });
});
