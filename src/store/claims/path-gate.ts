import { MINUTE } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import type { Sql } from "../sql.ts";
import type { TaskSummary } from "../tasks/task.ts";
import { conflictText, overlappingPath, Reservations } from "./reservations.ts";

// The queue skips a task whose paths are reserved. A wide task could then wait for ever, behind one narrow task
// after another. So once it has been overtaken a few times, its paths are kept free of all that are behind it.

const MOST_OVERTAKES = 3;
/** Paths are kept only while some agent still asks for that task. */
const WANTED_MS = 2 * MINUTE;
/** One claim notes this many of the tasks that it skips. The others move up as those are served. */
const MOST_NOTED = 10;

/** A task as the queue reads it. `paths` is JSON. */
export interface Candidate {
  id: number;
  paths: string;
  queue_rank: number;
}

type PathWait = Candidate & { overtaken: number; wanted_until: number };

function pathWaits(sql: Sql): PathWait[] {
  return sql.all<PathWait>(
    `SELECT id, paths, queue_rank, overtaken, wanted_until FROM path_waits CROSS JOIN tasks ON id = task
     WHERE lane IN ('ready', 'review', 'in_progress') AND NOT blocked`,
  );
}

/** Decides, for one pass through the queue, which tasks their paths hold back. */
export class PathGate {
  /** Why each task was held back, in the order of the queue. */
  readonly skipped = new Map<number, string>();
  readonly #db: Pick<Reading, "sql" | "now">;
  readonly #reservations: Reservations;
  readonly #isClaiming: boolean;
  #waits: PathWait[] | undefined;

  /** Only a pass that would take a task notes those that it skips. Any other writes nothing. */
  constructor(db: Pick<Reading, "sql" | "now">, { isClaiming }: { isClaiming: boolean }) {
    this.#db = db;
    this.#reservations = new Reservations(db);
    this.#isClaiming = isClaiming;
  }

  admits(task: Candidate): boolean {
    if (task.paths === "[]") return true;
    if (this.skipped.has(task.id)) return false;
    const conflict = this.#reservations.conflictWith(task.paths);
    const why = conflict ? conflictText(conflict) : this.#keptFrom(task);
    if (why === undefined) return true;
    this.skipped.set(task.id, why);
    if (this.#isClaiming && this.skipped.size <= MOST_NOTED) this.#noteWanted(task);
    return false;
  }

  #keptFrom(task: Candidate): string | undefined {
    this.#waits ??= pathWaits(this.#db.sql);
    for (const wait of this.#waits) {
      const isStarved = wait.overtaken >= MOST_OVERTAKES && wait.wanted_until > this.#db.now;
      const path =
        isStarved && wait.queue_rank < task.queue_rank && overlappingPath(task.paths, wait.paths);
      if (path) return `${quote(path)} is kept for ${taskId(wait.id)}, which has waited longer`;
    }
    return undefined;
  }

  #noteWanted({ id }: Candidate): void {
    const { sql, now } = this.#db;
    this.#waits ??= pathWaits(sql);
    const wait = this.#waits.find((other) => other.id === id);
    // Most claims find it noted lately, and write nothing.
    if (wait && wait.wanted_until > now + WANTED_MS / 2) return;
    const query =
      "INSERT INTO path_waits VALUES (?1, 0, ?2) ON CONFLICT DO UPDATE SET wanted_until = ?2";
    sql.run(query, id, now + WANTED_MS);
    if (wait) wait.wanted_until = now + WANTED_MS;
  }
}

/** Call when a task is about to be claimed. */
export function countOvertakes(sql: Sql, task: TaskSummary): void {
  const waits = task.paths.length > 0 ? pathWaits(sql) : [];
  if (waits.length === 0) return;
  const rank = sql.number("SELECT queue_rank FROM tasks WHERE id = ?", task.id);
  const paths = JSON.stringify(task.paths);
  for (const wait of waits) {
    if (
      wait.overtaken < MOST_OVERTAKES &&
      wait.queue_rank < rank &&
      overlappingPath(paths, wait.paths)
    )
      sql.run("UPDATE path_waits SET overtaken = overtaken + 1 WHERE task = ?", wait.id);
  }
}

/** The next time at which paths that are kept for a task become free, with nothing written. */
export function nextPathRelease(sql: Sql, now: number): number {
  const query = `SELECT min(wanted_until) FROM path_waits WHERE overtaken >= ${MOST_OVERTAKES} AND wanted_until > ?`;
  return sql.number(query, now) || Infinity;
}
