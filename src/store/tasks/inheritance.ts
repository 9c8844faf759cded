import { strictness } from "../../model/task.ts";
import { resolveMoment } from "../../model/time.ts";
import { followLoans, offerOf } from "../claims/lending.ts";
import type { Writing } from "../context.ts";
import { guardInheritedRule } from "../review/guard.ts";
import { noteReadiness } from "./readiness.ts";
import {
  fromRow,
  isReady,
  loadSummary,
  type Stored,
  SUMMARY_COLUMNS,
  type TaskSummary,
} from "./task.ts";

// A task stores what it takes from its ancestors: its project, its rule for review, and the time before which it may not start.

type Inherited = Pick<TaskSummary, "project" | "review_rule" | "not_before">;

export function inherited(
  { now, settings }: Writing,
  { start, review }: Pick<TaskSummary, "start" | "review">,
  parent: TaskSummary | undefined,
): Inherited {
  const own = start === null ? 0 : resolveMoment(start, now, settings.timezone);
  const latest = Math.max(own, parent?.not_before ?? 0);
  const above = parent?.review_rule ?? null;
  return {
    project: projectBelow(parent),
    review_rule: strictness(review) > strictness(above) ? review : above,
    not_before: latest > now ? latest : null,
  };
}

/** What a new task takes from its parent. Its lent priority is right unless it blocks something. */
export function inheritedAtFirst(
  tx: Writing,
  task: Pick<TaskSummary, "start" | "review">,
  parent: TaskSummary | undefined,
) {
  return { ...inherited(tx, task, parent), lent: offerOf(parent) };
}

/** What a task that is being edited inherits now. In the trash it keeps its rule, so that it cannot come back with less. */
export function inheritedAfter(
  tx: Writing,
  before: TaskSummary,
  task: TaskSummary,
): Partial<Inherited> {
  const causes = ["parent_id", "start", "review", "deleted_at"] as const;
  if (causes.every((name) => task[name] === before[name])) return {};
  const fresh = inherited(tx, task, loadSummary(tx.sql, task.parent_id));
  const isInTrash = task.deleted_at !== null && task.purged_at === null;
  return isInTrash ? { ...fresh, review_rule: before.review_rule } : fresh;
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
    (before?.review_rule ?? null) !== after.review_rule ||
    (before?.not_before ?? null) !== after.not_before
  );
}

/** The task's version does not change: nobody edited it. */
function inherit(tx: Writing, task: TaskSummary, parent: TaskSummary | undefined): TaskSummary {
  const { project, review_rule, not_before } = task;
  const fresh = inherited(tx, task, parent);
  if (task.deleted_at !== null) fresh.review_rule = review_rule;
  const isSame =
    fresh.project === project &&
    fresh.review_rule === review_rule &&
    fresh.not_before === not_before;
  if (isSame) return task;
  const updated = { ...task, ...fresh };
  guardInheritedRule(tx, task, updated);
  tx.sql.update("tasks", task.id, { project, review_rule, not_before }, fresh);

  followLoans(tx, task, updated);
  tx.change.offersWork = true;
  if (isReady(task, tx.now) !== isReady(updated, tx.now)) noteReadiness(tx, updated);
  return updated;
}

/** Works it all out again, after a restore or a change of time zone. */
export function inheritAll(tx: Writing): void {
  const query = "SELECT id FROM tasks WHERE is_project OR start NOT NULL OR review NOT NULL";
  for (const id of tx.sql.column<number>(query)) {
    const task = loadSummary(tx.sql, id);
    if (task) refreshBelow(tx, inherit(tx, task, loadSummary(tx.sql, task.parent_id)));
  }
}

/** Moves the tasks whose start has come into the queue. Reads compare the time, and need no such write. */
export function releaseStarted({ sql, now }: Writing): void {
  sql.run("UPDATE tasks SET not_before = NULL WHERE not_before <= ?", now);
}
