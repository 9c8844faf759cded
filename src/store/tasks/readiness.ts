import { keyOf } from "../../model/resource.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { dependentsOf, subtasksOf } from "./graph.ts";
import { isActive, isReady, loadTask, type Task } from "./task.ts";

// Whether anything holds a task up is stored, so that finding ready work reads one index entry.

const OPEN = "status IN ('pending', 'in_progress', 'waiting')";

export function blockedFlag(sql: Sql, task: Pick<Task, "parent_id" | "blocked_by">): number {
  if (task.parent_id === null && task.blocked_by.length === 0) return 0;
  return sql.number(
    `SELECT EXISTS (SELECT 1 FROM tasks WHERE id = ? AND blocked)
         OR EXISTS (SELECT 1 FROM json_each(?) CROSS JOIN tasks ON tasks.id = value WHERE ${OPEN})`,
    task.parent_id,
    JSON.stringify(task.blocked_by),
  );
}

export function openSubtaskFlag(sql: Sql, id: number): number {
  return sql.number(`SELECT EXISTS (SELECT 1 FROM tasks WHERE parent_id = ? AND ${OPEN})`, id);
}

/** Brings up to date the tasks whose readiness hangs on one that was just stored. */
export function propagate(tx: Writing, before: Task | undefined, after: Task): void {
  const { sql } = tx;
  const toggled = isActive(before) !== isActive(after);
  const stale: number[] = toggled ? dependentsOf(sql, after.id) : [];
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
  tx.change.touched.add(keyOf(id));
  tx.change.offersWork ||= value === 0;
  if (isReady({ ...task, [flag]: value }, tx.now)) tx.change.unblocked.add(id);
  else tx.change.unblocked.delete(id);
  return true;
}
