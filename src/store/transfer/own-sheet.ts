import {
  DEFAULT_SOURCE,
  type ImportedTask,
  type ImportPlan,
  type RowIdentity,
} from "../../model/import.ts";
import { MINUTE, SECOND } from "../../model/limits.ts";
import { iso, resolveMoment } from "../../model/time.ts";
import type { Sql } from "../sql.ts";
import { loadTask, type Task } from "../tasks/task.ts";

// Every workspace has a T-1, so in a sheet that id alone does not prove which task a row is. This
// recognises the rows of our own CSV, even after a spreadsheet has dropped columns and rewritten times.

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP = 15 * MINUTE;

/** A time with milliseconds is as it was exported, and so proves which task a row is or is not. */
export function isExact(time: number | undefined): boolean {
  return time !== undefined && time % SECOND !== 0;
}

function hasSameCreation({ created_at }: RowIdentity, task: Task, zone: string): boolean {
  if (created_at === undefined || isExact(created_at)) return created_at === task.created_at;
  const withoutZone = () => resolveMoment(iso(task.created_at).slice(0, 19), 0, zone);
  const near = (time: number) => Math.abs(created_at - time) < SECOND;
  return near(task.created_at) || near(withoutZone());
}

export class OwnSheet {
  /** Whether at least half of the first rows that have the id of a task here agree with that task. */
  readonly isOwn: boolean;
  readonly #sql: Sql;
  readonly #timezone: string;
  /** A caller who names a source says that the file comes from elsewhere. */
  readonly #hasNamedSource: boolean;
  readonly #hasTimes: boolean;
  /** Tasks after this one are made by the batch itself. */
  readonly #lastId: number;

  constructor(sql: Sql, plan: ImportPlan, rows: RowIdentity[], isOwn: boolean | undefined) {
    this.#sql = sql;
    this.#timezone = plan.timezone;
    this.#hasNamedSource = !plan.source.startsWith(`${DEFAULT_SOURCE}:`);
    this.#hasTimes = rows.some((row) => row.created_at !== undefined);
    this.#lastId = sql.number("SELECT max(id) FROM tasks");
    this.isOwn = isOwn ?? this.#mostAgree(rows);
  }

  /** The task that the row was exported from. */
  taskOf(row: RowIdentity): Task | undefined {
    const task = this.#taskWithIdOf(row);
    if (!task) return undefined;
    return this.#agrees(row, task) || (this.isOwn && this.#mayBeOurs(row)) ? task : undefined;
  }

  /** The task with the row's id, if nothing shows that the row is another. */
  lookAlikeOf(row: RowIdentity): number | undefined {
    return this.#mayBeOurs(row) && !this.#hasNamedSource ? this.#taskWithIdOf(row)?.id : undefined;
  }

  #taskWithIdOf({ number }: RowIdentity): Task | undefined {
    return number && number <= this.#lastId ? loadTask(this.#sql, number) : undefined;
  }

  #agrees(row: RowIdentity, task: Task): boolean {
    const hasSameTitle = !this.#hasNamedSource && row.title === task.title;
    return hasSameTitle || hasSameCreation(row, task, this.#timezone);
  }

  /** For a row that does not agree with its task: an exact time proves it another task, and so does no time in a sheet that has times. */
  #mayBeOurs({ created_at }: RowIdentity): boolean {
    return created_at === undefined ? !this.#hasTimes : !isExact(created_at);
  }

  #mostAgree(rows: RowIdentity[]): boolean {
    const verdicts = rows.flatMap((row) => {
      const task = this.#taskWithIdOf(row);
      return task ? this.#agrees(row, task) : [];
    });
    return verdicts.length > 0 && 2 * verdicts.filter(Boolean).length >= verdicts.length;
  }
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
