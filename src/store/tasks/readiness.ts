import { keyOf, taskRef } from "../../model/item.ts";
import type { Writing } from "../context.ts";
import { clause, IN_LIST, type Sql } from "../sql.ts";
import { dependentsOfAll, subtasksOf, subtasksOfAll } from "./graph.ts";
import { IS_OPEN, isActive, readyAt, type Task, tasksPassing } from "./task.ts";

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

/** What each flag should be, as a test of a row of `tasks`. */
const FLAGS = {
  blocked: `EXISTS (SELECT 1 FROM tasks AS parent WHERE parent.id = tasks.parent_id AND parent.blocked)
    OR (blocked_by != '[]' AND EXISTS (
      SELECT 1 FROM json_each(tasks.blocked_by) CROSS JOIN tasks AS blocker ON blocker.id = value WHERE blocker.${IS_OPEN}))`,
  has_open_subtask: `EXISTS (SELECT 1 FROM tasks AS subtask WHERE subtask.parent_id = tasks.id AND subtask.${IS_OPEN})`,
};

/** Brings up to date the tasks whose readiness hangs on one that was just stored. */
export function propagate(tx: Writing, before: Task | undefined, after: Task): void {
  const toggled = isActive(before) !== isActive(after);
  if (after.blocked !== (before?.blocked ?? 0)) refreshBlocked(tx, subtasksOf(tx.sql, after.id));
  if (toggled && (before || after.referenced)) {
    if (isActive(after)) blockDependents(tx, [after.id]);
    else freeDependents(tx, [after.id]);
  }
  if (toggled || before?.parent_id !== after.parent_id)
    refreshParents(tx, [before?.parent_id, after.parent_id]);
}

/** Call when some tasks have been opened. */
export function blockDependents(tx: Writing, ids: number[]): void {
  const dependents = dependentsOfAll(tx.sql, ids);
  refreshBlocked(tx, tasksPassing(tx.sql, dependents, clause("NOT blocked")));
}

/** Call when some tasks have been closed. */
export function freeDependents(tx: Writing, ids: number[]): void {
  if (tx.closed) for (const id of ids) tx.closed.push(id);
  else refreshBlocked(tx, dependentsOfAll(tx.sql, ids));
}

/** Does work that may close many blockers of one task, and checks that task only once, at the end. */
export function closingTogether(tx: Writing, work: (batch: Writing) => void): void {
  const closed: number[] = [];
  work({ ...tx, closed });
  freeDependents(tx, closed);
}

/** Works out again whether some tasks are blocked, and then those below them, a level at a time. */
export function refreshBlocked(tx: Writing, ids: number[]): void {
  let stale = ids;
  while (stale.length > 0) stale = subtasksOfAll(tx.sql, refresh(tx, stale, "blocked"));
}

/** Works out again whether some tasks have an open subtask. */
export function refreshParents(tx: Writing, parents: (number | null | undefined)[]): void {
  const ids = [...new Set(parents)].filter((id) => typeof id === "number");
  refresh(tx, ids, "has_open_subtask");
}

/** Returns the tasks whose flag changed. Their versions do not: nobody edited them. */
function refresh(tx: Writing, ids: number[], flag: keyof typeof FLAGS): number[] {
  const wrong = tasksPassing(tx.sql, ids, clause(`${flag} != (${FLAGS[flag]})`));
  if (wrong.length === 0) return [];
  tx.sql.run(`UPDATE tasks SET ${flag} = NOT ${flag} WHERE id ${IN_LIST}`, JSON.stringify(wrong));
  tx.change.offersWork = true;
  noteReadiness(tx, wrong);
  return wrong;
}

/** Call when what holds some tasks up has changed, though nobody edited them. */
export function noteReadiness({ sql, change, now }: Writing, ids: number[]): void {
  for (const id of ids) {
    change.touched.add(keyOf(taskRef(id)));
    change.unblocked.delete(id);
  }
  for (const id of tasksPassing(sql, ids, readyAt(now))) change.unblocked.add(id);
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
