import { describe, expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { allPages, createMany, ids, readWhole, times } from "../support/clients.ts";
import { filing, refusalOf } from "../support/transfer.ts";
import { http, planned } from "../support/workspace.ts";

async function withPlan(...texts) {
  const w = await filing();
  const write = (content, more) =>
    w.call("write_document", { doc_id: "plan.md", content, ...more });
  for (const [index, text] of texts.entries())
    await write(text, index > 0 && { mode: "replace", expected_version: index });
  const trash = async (of = w) => (await of.call("list_documents", { trash: true })).documents;
  return {
    ...w,
    write,
    trash,
    remove: (more) => w.call("delete_document", { doc_id: "plan.md", ...more }),
  };
}

describe("restore", () => {
  test("brings a task back with its links, and says which it could not", async () => {
    const w = await planned({
      top: {},
      first: {},
      mid: { parent_id: "top", blocked_by: "first" },
      leaf: { parent_id: "mid" },
      next: { blocked_by: "mid" },
    });
    await w.call("delete_task", { task_id: 3 });
    await w.call("delete_task", { task_id: 2 });
    expect((await w.call("list_tasks", { trash: true })).tasks).toMatchObject([
      { id: "T-2", deleted_at: expect.any(String) },
      { id: "T-3" },
    ]);
    expect((await w.call("restore", { id: "t-3" })).notice).toContain("T-2, which was deleted");
    expect(await w.task(3)).toMatchObject({
      parent_id: "T-1",
      subtasks: [{ id: "T-4" }],
      blocks: ["T-5"],
    });
    expect(await w.fail("restore", { id: "T-3" })).toMatch(/^conflict: T-3 is not in the trash/);
    await w.call("delete_task", { task_id: 2, permanent: true });
    expect((await w.call("list_tasks", { trash: true })).total).toBe(0);
    expect(await audit(w.sql)).toEqual([]);
  });

  test("gives a task the fields of an earlier version, but keeps its status", async () => {
    const w = await planned({ job: { labels: "a" } });
    await w.update(1, { title: "other", add_labels: "b", status: "completed" });
    await w.call("restore", { id: "T-1", version: 1 });
    expect(await w.task(1)).toMatchObject({ title: "job", labels: ["a"], status: "completed" });
    expect(await w.fail("restore", { id: "T-1", version: 9 })).toMatch(/^not_found/);
  });

  test("makes a document's version the newest in one change, which can be undone", async () => {
    const w = await withPlan("one", "two", "three");
    expect(await w.fail("restore", { id: "plan.md", version: 1, expected_version: 2 })).toMatch(
      /^conflict/,
    );
    const { version, change } = await w.call("restore", { id: "plan.md", version: 1 });
    expect([version, await readWhole(w, "plan.md")]).toEqual([4, "one"]);
    await w.call("undo", { change_ids: change });
    expect(await readWhole(w, "plan.md")).toBe("three");
  });

  const REUSES = {
    "a new document": (w) => w.write("new"),
    async "a renamed document"(w) {
      await w.write("new", { doc_id: "other.md" });
      await w.call("rename_document", { doc_id: "other.md", new_doc_id: "plan.md" });
    },
  };
  test.each(Object.keys(REUSES))(
    "brings a document back under a new name when %s has its own",
    async (name) => {
      const w = await withPlan("old");
      await w.remove();
      await REUSES[name](w);
      expect(await w.trash()).toMatchObject([{ doc_id: "plan.md", bytes: 3 }]);
      const copy = await filing();
      await copy.import(await w.export());
      expect(await w.trash(copy)).toEqual(await w.trash());

      expect(await w.fail("restore", { id: "plan.md" })).toMatch(/^conflict: .*new_doc_id/);
      await w.call("restore", { id: "plan.md", new_doc_id: "old.md" });
      expect([
        await readWhole(w, "old.md"),
        await readWhole(w, "plan.md"),
        await w.trash(),
      ]).toEqual(["old", "new", []]);
      expect(await audit(w.sql)).toEqual([]);
    },
  );
});

describe("a version that was read from one document", () => {
  const rename = (w, doc_id, new_doc_id) => w.call("rename_document", { doc_id, new_doc_id });
  const LEAVING = {
    renamed: (w) => rename(w, "plan.md", "was.md"),
    erased: (w) => w.remove({ permanent: true }),
    deleted: (w) => w.remove(),
  };
  const TAKING = {
    created: (w) => w.write("theirs"),
    uploaded: (w) => w.upload("PLAN.md", "theirs"),
    renamed: (w) => w.write("theirs", { doc_id: "b.md" }).then(() => rename(w, "b.md", "plan.md")),
  };
  const CASES = Object.keys(LEAVING).flatMap((left) =>
    Object.keys(TAKING).map((taken) => [left, taken]),
  );
  test.each(CASES)("never matches after that was %s and another was %s", async (left, taken) => {
    const w = await withPlan("one", "two");
    const [{ uid }] = (await w.call("list_documents")).documents;
    await LEAVING[left](w);
    const { version } = await TAKING[taken](w);
    expect(version).toBeGreaterThan(2);
    expect(
      await w.fail("write_document", {
        doc_id: "plan.md",
        content: "mine",
        mode: "replace",
        expected_version: 2,
      }),
    ).toMatch(/^conflict/);
    const found = (await w.call("list_documents", { uid })).documents.map(({ doc_id }) => doc_id);
    expect(found).toEqual(left === "renamed" ? ["was.md"] : []);
    expect(new TextDecoder().decode(await w.download("plan.md"))).toBe("theirs");
    await (await filing()).import(await w.export());
  });
});

test("an upload can be told not to replace anything", async () => {
  const w = await filing();
  await w.upload("a.txt", "one", { create_only: true });
  await w.upload("a.txt", "one", { create_only: true });
  expect(await refusalOf(w.upload("a.txt", "two", { create_only: true }))).toMatch(
    /^conflict: .*already exists/,
  );
});

test("a shallow list names each folder once, page by page", async () => {
  const w = await filing();
  for (const doc_id of ["a.md", "B/1.md", "b/2.md", "b/c/3.md", "b0.md", "d/4.md"])
    await w.call("write_document", { doc_id, content: "" });
  const listed = async (args) =>
    (await allPages(w, "list_documents", { shallow: true, limit: 1, ...args })).flatMap(
      ({ folders, documents }) => [...folders, ...documents.map(({ doc_id }) => doc_id)],
    );
  expect(await listed()).toEqual(["a.md", "B/", "b0.md", "d/"]);
  expect(await listed({ prefix: "b/" })).toEqual(["B/1.md", "b/2.md", "b/c/"]);
});

test.each([true, false])(
  "list_changes shortens bulk changes, and filters by action or change (newest first: %s)",
  async (newest_first) => {
    const w = await filing();
    await createMany(w, 210, (n) => ({ title: `${n}` }));
    const { change } = await w.call("delete_task", { task_id: 1 });
    const rows = (
      await allPages(w, "list_changes", { newest_first, rows_per_change: 2, limit: 2 })
    ).flatMap((page) => page.changes);
    expect(rows.length).toBeLessThan(8);
    expect(rows.reduce((count, { more_rows = 0 }) => count + 1 + more_rows, 0)).toBe(211);
    for (const filter of [{ action: "deleted" }, { change_id: change }])
      expect((await w.call("list_changes", { newest_first, ...filter })).changes).toMatchObject([
        { target: "T-1" },
      ]);
  },
);

test("cancelling a parent says what else it cancels, and with_subtasks reopens just those", async () => {
  const w = await planned({
    parent: {},
    ...Object.fromEntries(times(3, (n) => [`child${n}`, { parent_id: "parent" }])),
  });
  await w.update(2, { status: "cancelled" });
  await w.update(3, { status: "waiting" });
  expect((await w.update(1, { status: "cancelled" })).notice).toMatch(
    /also cancelled T-[34], T-[34]/,
  );
  await w.update(1, { status: "pending", with_subtasks: true });
  const { tasks } = await w.call("list_tasks", { task_ids: [2, 3, 4] });
  expect([ids(tasks), tasks.map(({ status }) => status)]).toEqual([
    ["T-3", "T-4", "T-2"],
    ["waiting", "pending", "cancelled"],
  ]);
});

test("an unknown address is a page for a browser, and a problem for a program", async () => {
  const page = await http("GET", "/nowhere", { headers: { accept: "text/html" } });
  expect([page.status, page.headers.get("content-type")]).toEqual([
    404,
    "text/html; charset=utf-8",
  ]);
  expect((await http("GET", "/nowhere")).body.code).toBe("not_found");
});
