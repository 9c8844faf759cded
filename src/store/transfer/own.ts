import type { ImportedTask, ImportPlan } from "../../model/import.ts";
import { MINUTE, SECOND } from "../../model/limits.ts";
import { iso, resolveMoment } from "../../model/time.ts";
import type { Sql } from "../sql.ts";
import { loadTask, type Task } from "../tasks/task.ts";

// Rows of our own CSV, after a spreadsheet has dropped columns and rewritten times.

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP = 15 * MINUTE;

/** A time with milliseconds is as it was exported, and so proves which task a row is or is not. */
export function isExact(time: number | undefined): boolean {
  return time !== undefined && time % SECOND !== 0;
}

export function createdAlike({ created_at }: ImportedTask, task: Task, zone: string): boolean {
  if (created_at === undefined || isExact(created_at)) return created_at === task.created_at;
  const withoutZone = () => resolveMoment(iso(task.created_at).slice(0, 19), 0, zone);
  const near = (time: number) => Math.abs(created_at - time) < SECOND;
  return near(task.created_at) || near(withoutZone());
}

/** A file sent with a source of its own is said to come from elsewhere. */
export function isUnnamed({ source }: ImportPlan): boolean {
  return source.startsWith("default:");
}

/** Every workspace has a T-1, so the id alone proves nothing. */
export function isRowOf(plan: ImportPlan, row: ImportedTask, task: Task): boolean {
  const byTitle = isUnnamed(plan) && row.title === task.title;
  return byTitle || createdAlike(row, task, plan.timezone);
}

/** Whether at least half of the rows that have the id of a task here are that task. */
export function isOwnSheet(sql: Sql, plan: ImportPlan, rows: ImportedTask[]): boolean {
  const verdicts = rows.flatMap((row) => {
    const task = row.number === undefined ? undefined : loadTask(sql, row.number);
    return task ? isRowOf(plan, row, task) : [];
  });
  return verdicts.length > 0 && 2 * verdicts.filter(Boolean).length >= verdicts.length;
}

/** Whether the row was exported from the task as it is now, to the precision that it has kept. */
export function isCurrent({ number, created_at, updated_at }: ImportedTask, task: Task): boolean {
  if (number !== task.id || updated_at === undefined) return false;
  if (isExact(updated_at)) return updated_at >= task.updated_at;
  // A time that has lost its zone is off by as much as the time of creation is.
  const shift =
    ZONE_STEP * Math.round(((created_at ?? task.created_at) - task.created_at) / ZONE_STEP);
  return updated_at - shift + (updated_at % MINUTE === 0 ? MINUTE : SECOND) > task.updated_at;
}
