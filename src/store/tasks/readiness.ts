import { keyOf, taskRef } from "../../model/item.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { dependentsOf, subtasksOf } from "./graph.ts";
import { IS_OPEN, isActive, isReady, loadTask, type Task, type TaskSummary } from "./task.ts";

// Whether anything holds a task up is stored, so that finding ready work reads one index entry.

export function blockedFlag(sql: Sql, task: Pick<Task, "parent_id" | "blocked_by">): number {
  if (task.parent_id === null && task.blocked_by.length === 0) return 0;
  return sql.number(
    `SELECT EXISTS (SELECT 1 FROM tasks WHERE id = ? AND blocked)
         OR EXISTS (SELECT 1 FROM json_each(?) CROSS JOIN tasks ON tasks.id = value WHERE ${IS_OPEN})`,
    task.parent_id,
    JSON.stringify(task.blocked_by),
  );
}

export function openSubtaskFlag(sql: Sql, id: number): number {
  return sql.number(`SELECT EXISTS (SELECT 1 FROM tasks WHERE parent_id = ? AND ${IS_OPEN})`, id);
}

/** Brings up to date the tasks whose readiness hangs on one that was just stored. */
export function propagate(tx: Writing, before: Task | undefined, after: Task): void {
  const { sql } = tx;
  const toggled = isActive(before) !== isActive(after);
  const stale: number[] =
    toggled && (before || after.referenced) ? dependentsOf(sql, after.id) : [];
  const recheckSubtasks = (id: number) => {
    for (const subtask of subtasksOf(sql, id)) stale.push(subtask);
  };
  if (after.blocked !== (before?.blocked ?? 0)) recheckSubtasks(after.id);
  // The list grows as it is walked: no recursion, as plans can be deep.
  for (const id of stale) {
    if (refresh(tx, id, "blocked", (task) => blockedFlag(sql, task))) recheckSubtasks(id);
  }

  if (!toggled && before?.parent_id === after.parent_id) return;
  for (const parent of new Set([before?.parent_id, after.parent_id])) {
    if (parent) refresh(tx, parent, "has_open_subtask", () => openSubtaskFlag(sql, parent));
  }
}

/** Returns whether the flag changed. The task's version does not: nobody edited it. */
function refresh(
  tx: Writing,
  id: number,
  flag: "blocked" | "has_open_subtask",
  compute: (task: Task) => number,
) {
  const task = loadTask(tx.sql, id);
  const value = task && compute(task);
  if (!task || value === undefined || value === task[flag]) return false;
  tx.sql.run(`UPDATE tasks SET ${flag} = ? WHERE id = ?`, value, id);
  tx.change.offersWork ||= value === 0;
  noteReadiness(tx, { ...task, [flag]: value });
  return true;
}

/** Call when what holds a task up has changed, though nobody edited it. */
export function noteReadiness({ change, now }: Writing, task: TaskSummary): void {
  change.touched.add(keyOf(taskRef(task.id)));
  if (isReady(task, now)) change.unblocked.add(task.id);
  else change.unblocked.delete(task.id);
}

/** Sets the flags of tasks that were stored in bulk, each after those that it links to. */
export function settleArrivals(sql: Sql, tasks: Task[]): void {
  const linked = tasks.filter(({ parent_id, blocked_by }) => parent_id || blocked_by.length > 0);
  if (linked.length > 0) settle(sql, JSON.stringify(linked.map(({ id }) => id)));
}

/** Sets the flags of a whole workspace in which none is set. */
export function settleAll(sql: Sql): void {
  settle(sql);
}

function settle(sql: Sql, ids?: string): void {
  const [among, values] = ids ? ["task.id IN (SELECT value FROM json_each(?))", [ids]] : ["1", []];
  sql.run(
    `UPDATE tasks SET has_open_subtask = 1 WHERE NOT has_open_subtask
     AND id IN (SELECT parent_id FROM tasks AS task WHERE ${among} AND ${IS_OPEN})`,
    ...values,
  );
  sql.run(
    `UPDATE tasks SET blocked = 1 WHERE id IN (
       WITH RECURSIVE held(id) AS (
         SELECT id FROM tasks AS task WHERE ${among} AND (
           EXISTS (SELECT 1 FROM tasks WHERE id = task.parent_id AND blocked) OR
           EXISTS (SELECT 1 FROM json_each(task.blocked_by) CROSS JOIN tasks ON tasks.id = value WHERE tasks.${IS_OPEN}))
         UNION SELECT tasks.id FROM held JOIN tasks ON parent_id = held.id
       ) SELECT id FROM held)`,
    ...values,
  );
}
