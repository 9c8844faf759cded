import { keyOf, taskRef } from "../../model/item.ts";
import type { Writing } from "../context.ts";
import { IN_LIST, type Sql } from "../sql.ts";
import type { TaskSummary } from "./task.ts";

// Each task stores how many are under it, so that its progress costs nothing to read. A write notes what
// it changed, and adds it all up at its end: a plan of 200 then updates each ancestor once.

type Counts = [below: number, done: number, cancelled: number];

/** What is to be added to a task's counts, and to those of each of its ancestors. */
export interface Tally {
  task: number;
  counts: Counts;
}

/** Cancelled tasks are left out. A task with nothing under it has no progress, unless it is a project. */
export function progressOf(task: TaskSummary) {
  if (task.below === 0 && !task.is_project) return undefined;
  return { done: task.below_done, total: task.below - task.below_cancelled };
}

function tallyOf(task: TaskSummary | undefined, sign: number): Tally[] {
  if (!task?.parent_id) return [];
  const below = task.below + 1;
  const done = task.below_done + Number(task.status === "completed");
  const cancelled = task.below_cancelled + Number(task.status === "cancelled");
  return [{ task: task.parent_id, counts: [sign * below, sign * done, sign * cancelled] }];
}

/** Notes what one write to a task means for the progress of those above it. */
export function tallyProgress(
  { change }: Writing,
  before: TaskSummary | undefined,
  after: TaskSummary,
): void {
  const staysInPlace = before?.parent_id === after.parent_id;
  if (staysInPlace && before.status === after.status) return;
  change.tallies.push(...tallyOf(before, -1), ...tallyOf(after, 1));
}

/** Notes that some tasks, as they are stored now, are added to the progress of those above them, or taken from it. */
export function tallyAll({ sql, change }: Writing, ids: number[], sign: 1 | -1): void {
  const parents = sql.all<{ task: number; below: number; done: number; cancelled: number }>(
    `SELECT parent_id AS task, sum(below + 1) AS below, sum(below_done + (status = 'completed')) AS done,
       sum(below_cancelled + (status = 'cancelled')) AS cancelled
     FROM tasks NOT INDEXED WHERE id ${IN_LIST} AND parent_id NOT NULL GROUP BY parent_id`,
    JSON.stringify(ids),
  );
  for (const { task, below, done, cancelled } of parents)
    change.tallies.push({ task, counts: [sign * below, sign * done, sign * cancelled] });
}

/** Stores what has been tallied. Returns the tasks whose progress that changed. */
export function settleProgress({ sql, change }: Writing): number[] {
  const changed = addUp(sql, change.tallies);
  change.tallies = [];
  for (const id of changed) change.touched.add(keyOf(taskRef(id)));
  return changed;
}

/** Counts a whole workspace in which nothing is counted yet. */
export function countAllProgress(sql: Sql): void {
  const parents = sql.all<{ task: number; below: number; done: number; cancelled: number }>(
    `SELECT parent_id AS task, count(*) AS below, sum(status = 'completed') AS done, sum(status = 'cancelled') AS cancelled
     FROM tasks WHERE parent_id IS NOT NULL GROUP BY parent_id`,
  );
  addUp(
    sql,
    parents.map(({ task, below, done, cancelled }) => ({ task, counts: [below, done, cancelled] })),
  );
}

const AT_OR_ABOVE = `
  WITH RECURSIVE above(id) AS (
    SELECT value FROM json_each(?)
    UNION SELECT parent_id FROM above CROSS JOIN tasks USING (id) WHERE parent_id NOT NULL
  ) SELECT id, parent_id FROM above CROSS JOIN tasks USING (id)`;

function addUp(sql: Sql, tallies: Tally[]): number[] {
  const sums = new Map<number, Counts>();
  const add = (task: number, [below, done, cancelled]: Counts = [0, 0, 0]) => {
    const sum = sums.get(task) ?? [0, 0, 0];
    sums.set(task, [sum[0] + below, sum[1] + done, sum[2] + cancelled]);
  };
  const changed = () => [...sums].filter(([, counts]) => counts.some((count) => count !== 0));
  for (const { task, counts } of tallies) add(task, counts);

  const seeds = changed().map(([task]) => task);
  if (seeds.length === 0) return [];
  const rows = sql.all<Row>(AT_OR_ABOVE, JSON.stringify(seeds));
  for (const { id, parent_id } of deepestFirst(rows)) if (parent_id) add(parent_id, sums.get(id));

  const totals = changed();
  for (const [counts, alike] of Map.groupBy(totals, ([, counts]) => JSON.stringify(counts))) {
    sql.run(
      `UPDATE tasks SET below = below + ?, below_done = below_done + ?, below_cancelled = below_cancelled + ?
       WHERE id ${IN_LIST}`,
      ...JSON.parse(counts),
      JSON.stringify(alike.map(([task]) => task)),
    );
  }
  const resized = totals.filter(([, [below]]) => below !== 0).map(([task]) => task);
  if (resized.length > 0) {
    // This flag is indexed in place of the count, as it seldom changes.
    sql.run(
      `UPDATE tasks SET has_subtasks = below > 0 WHERE id ${IN_LIST} AND has_subtasks != (below > 0)`,
      JSON.stringify(resized),
    );
  }
  return totals.map(([task]) => task);
}

type Row = Pick<TaskSummary, "id" | "parent_id">;

function deepestFirst(rows: Row[]): Row[] {
  const byParent = Map.groupBy(rows, (row) => row.parent_id);
  const ordered = byParent.get(null) ?? [];
  // The list grows as it is walked: no recursion, as plans can be deep.
  for (const { id } of ordered) for (const row of byParent.get(id) ?? []) ordered.push(row);
  return ordered.reverse();
}
