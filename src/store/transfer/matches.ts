import { Refusal } from "../../model/failure.ts";
import { type ImportedTask, type ImportPlan, titleKeyOf } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import type { Sql } from "../sql.ts";
import { loadTask, type Task } from "../tasks/task.ts";
import { type Earlier, earlierOf, importKeyOf, knownKeys } from "./earlier.ts";
import { latestJob } from "./jobs.ts";
import { chooseNamesake } from "./namesakes.ts";
import { createdAlike, isExact, isOwnSheet, isRowOf, isUnnamed } from "./own.ts";
import { fewTitles, hasSameTitle, otherTitles } from "./strangers.ts";

/** A row, without its notes and without a long description. */
export type Identity = ImportedTask;

export interface Match {
  task: Task;
  /** Absent for a task of our own sheet that no import has touched. */
  earlier?: Earlier | undefined;
}

/** How many namesakes are looked through, beyond one for each row. */
const SPARE_NAMESAKES = 1000;

/** Finds the task that each row of a batch is. No task is found twice. */
export class Matcher {
  /** Whether the file is this workspace's own sheet. */
  readonly own: boolean;
  readonly #sql: Sql;
  readonly #plan: ImportPlan;
  readonly #known: Set<string>;
  readonly #free = new Map<string, Earlier[]>();
  readonly #taken: number[];
  readonly #most: number;
  readonly #dated: boolean;
  /** Tasks after this one are made by the batch itself. */
  readonly #lastId: number;

  constructor(
    sql: Sql,
    plan: ImportPlan,
    rows: ImportedTask[],
    taken: number[] = [],
    own?: boolean,
  ) {
    [this.#sql, this.#plan, this.#taken] = [sql, plan, taken];
    this.#known = knownKeys(
      sql,
      rows.map((row) => importKeyOf(plan, row).key),
    );
    this.#most = rows.length + SPARE_NAMESAKES;
    this.#dated = rows.some((row) => row.created_at !== undefined);
    this.#lastId = sql.number("SELECT max(id) FROM tasks");
    this.own = own ?? isOwnSheet(sql, plan, rows);
  }

  find(row: ImportedTask, parent: number | null | undefined, warn: (message: string) => void) {
    const free = this.#freeFor(importKeyOf(this.#plan, row).key);
    const match = titleKeyOf(row.key)
      ? this.#byTitle(row, parent, free, warn)
      : this.#byId(row, free, warn);
    if (match?.earlier) free.splice(free.indexOf(match.earlier), 1);
    return match;
  }

  #freeFor(key: string): Earlier[] {
    if (!this.#known.has(key)) return [];
    const taken = key.includes(":~") ? this.#taken : [];
    const free = this.#free.get(key) ?? earlierOf(this.#sql, key, taken, this.#most);
    this.#free.set(key, free);
    return free;
  }

  #load(earlier: Earlier | undefined): Required<Match> | undefined {
    const task = earlier && loadTask(this.#sql, earlier.task);
    return task && { task, earlier };
  }

  #byTitle(
    row: ImportedTask,
    parent: number | null | undefined,
    free: Earlier[],
    warn: (message: string) => void,
  ): Match | undefined {
    const [first] = free;
    if (!first) return undefined;
    const { earlier, guessed } = chooseNamesake(this.#plan, row, parent, free);
    if (!earlier) warn(doubt(first.task, "title"));
    else if (guessed)
      warn(
        `Several tasks have this title. The row was taken for ${taskId(earlier.task)}, the most like it.`,
      );
    return this.#load(earlier);
  }

  #byId(row: ImportedTask, free: Earlier[], warn: (message: string) => void): Match | undefined {
    const { origin } = importKeyOf(this.#plan, row);
    const same = free.findLast((one) => one.origin === origin);
    if (same && origin) return this.#load(same);

    const { number, created_at } = row;
    const here = number && number <= this.#lastId ? loadTask(this.#sql, number) : undefined;
    // In a sheet with times, a row without one was added by hand.
    const mayBeOwn = !isExact(created_at) && (created_at !== undefined || !this.#dated);
    if (here && (isRowOf(this.#plan, row, here) || (this.own && mayBeOwn)))
      return { task: here, earlier: free.find(({ task }) => task === number) };
    if (same) return this.#load(same);

    const possible = free.filter((one) => !one.own && !isOtherOrigin(row, origin, one.origin));
    const agreeing = possible.filter((one) => this.#agrees(row, one));
    const [earlier, rival] = agreeing.length > 0 || origin ? agreeing : possible;
    if (earlier && !rival) return this.#load(earlier);
    const other = possible[0]?.task ?? (mayBeOwn && isUnnamed(this.#plan) ? here?.id : undefined);
    if (other) warn(doubt(other, "id"));
    return undefined;
  }

  #agrees(row: ImportedTask, { task: id, seen }: Earlier): boolean {
    const task = loadTask(this.#sql, id);
    if (!task) return false;
    if (row.number && createdAlike(row, task, this.#plan.timezone)) return true;
    return hasSameTitle({ row, task, seen });
  }
}

/** The origin of a T-1 is its time of creation, which counts only if no spreadsheet has rewritten it. */
function isOtherOrigin({ number }: ImportedTask, one: string | null, other: string | null) {
  if (!one || !other) return false;
  return !number || (isExact(Number(one)) && isExact(Number(other)));
}

function doubt(task: number, shared: string): string {
  return `The row has the ${shared} of ${taskId(task)}, but may be another task, so it was added. If they are the same, delete one.`;
}

/** Asks before one backlog overwrites another. */
export function refuseStranger(sql: Sql, plan: ImportPlan, sample: Identity[]): void {
  if (latestJob(sql, "fingerprint = ? AND finished_at IS NULL", plan.fingerprint)) return;
  const matcher = new Matcher(sql, plan, sample);
  const pairs = sample.flatMap((row) => {
    const { task, earlier } = matcher.find(row, undefined, () => {}) ?? {};
    return task && earlier && !matcher.own ? { row, task, seen: earlier.seen } : [];
  });
  const sign =
    (plan.weakIds && otherTitles(plan, pairs)) || fewTitles(sql, plan, pairs, sample.length);
  if (!sign) return;
  throw new Refusal("ambiguous", sign, {
    advice:
      "If it is another backlog, name it with source, such as source=mobile. If it is the same one, send source=default.",
    needs_option: "source",
  });
}

export function forgetImport(sql: Sql, task: number): void {
  sql.run("DELETE FROM imports WHERE task = ?", task);
}
