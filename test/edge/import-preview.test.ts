import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { times } from "../support/clients.ts";
import { filing } from "../support/transfer.ts";

const previewOf = async (w, file, options = {}) =>
  (await w.import(file, { ...options, dry_run: true })).preview;

test.each(Object.keys(BACKLOGS))(
  "a dry run shows the rows of a %s file as they are then stored",
  async (format) => {
    const w = await filing();
    const { rows } = await previewOf(w, BACKLOGS[format]);
    await w.import(BACKLOGS[format]);
    expect(rows.length).toBeGreaterThan(3);
    for (const [index, row] of rows.entries()) {
      const task = await w.task(`T-${index + 1}`);
      expect(row).toEqual({
        row: expect.any(Number),
        action: "create",
        source_id: task.source_id,
        title: task.title,
        description: expect.stringContaining((task.description ?? "").slice(0, 150)),
        status: task.status,
        priority: task.priority,
        labels: task.labels,
        assignee: task.assignee ?? null,
        due: task.due ?? null,
        start: task.start ?? null,
        is_project: task.is_project ?? false,
        parent: task.parent?.title ?? null,
        blocked_by: task.blockers.map(({ title }) => title),
        checks: task.checks ?? [],
        links: task.links ?? [],
        notes: task.notes.length,
      });
    }
  },
);

test("a dry run names each task that would be overwritten, and only what would change in it", async () => {
  const w = await filing();
  const file = (...rows) => ["id,title,status,priority,parent,comment", ...rows].join("\n");
  await w.import(file("a,Paint,open,1,,", "b,Sand,open,1,,", "c,Dry,open,1,,"));
  await w.call("update_task", { task_id: "T-1", priority: 5 });
  const later = file(
    "n,House,open,1,,",
    "a,Paint twice,done,2,n,Looks good",
    "b,Sand,open,1,,",
    "c,Dry,open,3,,",
  );
  const { rows, overwrites } = await previewOf(w, later);
  expect(rows.map(({ action, id, priority }) => [action, id, priority])).toEqual([
    ["create", undefined, 1],
    ["update", "T-1", 5],
    ["unchanged", "T-2", 1],
    ["update", "T-3", 3],
  ]);
  expect(overwrites).toEqual([
    {
      row: 3,
      id: "T-1",
      title: "Paint",
      changes: [
        { field: "title", from: "Paint", to: "Paint twice" },
        { field: "status", from: "pending", to: "completed" },
        { field: "parent_id", from: "", to: "House" },
      ],
      new_notes: 1,
    },
    {
      row: 5,
      id: "T-3",
      title: "Dry",
      changes: [{ field: "priority", from: "1", to: "3" }],
      new_notes: 0,
    },
  ]);
});

test("a change at the end of a long text is in view", async () => {
  const w = await filing();
  const file = (end) => `id,title,description\na,Paint,${"Word ".repeat(400)}${end}`;
  await w.import(file("red"));
  const [{ from, to }] = (await previewOf(w, file("blue"))).overwrites[0].changes;
  expect([from, to]).toEqual([
    expect.stringMatching(/^….* red$/),
    expect.stringMatching(/^….* blue$/),
  ]);
});

test("a large dry run lists 10 rows and 1,000 overwrites, and counts them all", async () => {
  const w = await filing();
  const file = (priority) =>
    ["id,title,priority", ...times(1100, (n) => `K-${n},Task ${n},${priority}`)].join("\n");
  await w.import(file(1));
  const { updated, preview } = await w.import(file(2), { dry_run: true });
  expect([updated, preview.rows.length, preview.overwrites.length]).toEqual([1100, 10, 1000]);
  expect(preview.overwrites.at(-1).id).toBe("T-1000");
});

test("a dry run, and the question about a source, list the sources of that format", async () => {
  const w = await filing();
  for (const source of [undefined, "web", "web: mobile"])
    await w.import("id,title\n1,Paint", { source });
  await w.import(BACKLOGS.beads, { source: "tracker" });
  const sources = ["default", "web: mobile", "web"];
  expect(await previewOf(w, "id,title\n2,Sand")).toMatchObject({ source: "default", sources });
  const { details } = await w.import("id,title\n1,Hire", { dry_run: true }).catch((error) => error);
  expect(details).toMatchObject({ needs_option: "source", sources });
});
