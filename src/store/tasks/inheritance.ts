import { resolveMoment } from "../../model/time.ts";
import { followLoans, offerOf } from "../claims/lending.ts";
import type { Writing } from "../context.ts";
import { noteReadiness } from "./readiness.ts";
import {
  fromRow,
  isReady,
  loadSummary,
  type Stored,
  SUMMARY_COLUMNS,
  type TaskSummary,
} from "./task.ts";

// A task stores what it takes from its ancestors: its project, and the time before which it may not start.

type Inherited = Pick<TaskSummary, "project" | "not_before">;

export function inherited(
  { now, settings }: Writing,
  { start }: Pick<TaskSummary, "start">,
  parent: TaskSummary | undefined,
): Inherited {
  const own = start === null ? 0 : resolveMoment(start, now, settings.timezone);
  const latest = Math.max(own, parent?.not_before ?? 0);
  return { project: projectBelow(parent), not_before: latest > now ? latest : null };
}

/** What a new task takes from its parent. Its lent priority is right unless it blocks something. */
export function inheritedAtFirst(
  tx: Writing,
  task: Pick<TaskSummary, "start">,
  parent: TaskSummary | undefined,
) {
  return { ...inherited(tx, task, parent), lent: offerOf(parent) };
}

/** The project of a task's subtasks. */
function projectBelow(task: TaskSummary | undefined): number | null {
  return task?.is_project ? task.id : (task?.project ?? null);
}

/** Brings up to date all that is under a task which was just stored. */
export function handDown(tx: Writing, before: TaskSummary | undefined, after: TaskSummary): void {
  if (handsDownOtherwise(before, after)) refreshBelow(tx, after);
}

function refreshBelow(tx: Writing, top: TaskSummary): void {
  const stale = [top];
  const query = `SELECT ${SUMMARY_COLUMNS} FROM tasks WHERE parent_id = ?`;
  // The list grows as it is walked: no recursion, as plans can be deep.
  for (const parent of stale) {
    for (const row of tx.sql.all<Stored<TaskSummary>>(query, parent.id)) {
      const subtask = fromRow<TaskSummary>(row);
      const updated = inherit(tx, subtask, parent);
      if (handsDownOtherwise(subtask, updated)) stale.push(updated);
    }
  }
}

function handsDownOtherwise(before: TaskSummary | undefined, after: TaskSummary): boolean {
  return (
    projectBelow(before) !== projectBelow(after) ||
    (before?.not_before ?? null) !== after.not_before
  );
}

/** The task's version does not change: nobody edited it. */
function inherit(tx: Writing, task: TaskSummary, parent: TaskSummary | undefined): TaskSummary {
  const { project, not_before } = task;
  const fresh = inherited(tx, task, parent);
  if (fresh.project === project && fresh.not_before === not_before) return task;
  tx.sql.update("tasks", task.id, { project, not_before }, fresh);

  const updated = { ...task, ...fresh };
  followLoans(tx, task, updated);
  tx.change.offersWork = true;
  if (isReady(task, tx.now) !== isReady(updated, tx.now)) noteReadiness(tx, updated);
  return updated;
}

/** Works it all out again, after a restore or a change of time zone. */
export function inheritAll(tx: Writing): void {
  const query = "SELECT id FROM tasks WHERE is_project OR start IS NOT NULL";
  for (const id of tx.sql.column<number>(query)) {
    const task = loadSummary(tx.sql, id);
    if (task) refreshBelow(tx, inherit(tx, task, loadSummary(tx.sql, task.parent_id)));
  }
}

/** Moves the tasks whose start has come into the queue. Reads compare the time, and need no such write. */
export function releaseStarted({ sql, now }: Writing): void {
  sql.run("UPDATE tasks SET not_before = NULL WHERE not_before <= ?", now);
}
