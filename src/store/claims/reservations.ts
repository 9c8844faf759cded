import { Refusal } from "../../model/failure.ts";
import { overlap, type Pattern, patternOf } from "../../model/paths.ts";
import { taskId } from "../../model/task.ts";
import type { PathConflict } from "../../model/task-views.ts";
import { quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading, Writing } from "../context.ts";
import { hasLapsed, isReady, isSubmitted, type TaskSummary } from "../tasks/task.ts";
import { loadClaim, recordEnd } from "./claim.ts";

// A live claim reserves its task's paths. Nothing is stored for that: the reservations are the paths of
// the tasks whose lease has not run out.

export interface Reservation {
  id: number;
  claim: number;
  holder: string;
  lease_expires_at: number;
  /** As JSON. */
  paths: string;
}

/** The same few paths are compared again with each claim, so they are parsed once. */
const parsed = new Map<string, Pattern[]>();
const MOST_PARSED_CHARACTERS = 200_000;
let parsedCharacters = 0;

function patternsOf(paths: string): Pattern[] {
  const known = parsed.get(paths);
  if (known) return known;
  parsedCharacters += paths.length;
  if (parsedCharacters > MOST_PARSED_CHARACTERS) {
    parsed.clear();
    parsedCharacters = paths.length;
  }
  const patterns = JSON.parse(paths).map(patternOf);
  parsed.set(paths, patterns);
  return patterns;
}

/** The first of `theirs` that overlaps any of `ours`. Both are lists as JSON. */
export function overlappingPath(ours: string, theirs: string): string | undefined {
  const own = patternsOf(ours);
  const index = patternsOf(theirs).findIndex((other) =>
    own.some((pattern) => overlap(pattern, other)),
  );
  return index < 0 ? undefined : JSON.parse(theirs)[index];
}

/** The claims on tasks that have paths, as of when they are first asked for. */
export class Reservations {
  readonly #db: Pick<Reading, "sql" | "now">;
  #claims: Reservation[] | undefined;
  readonly #conflicts = new Map<string, PathConflict | undefined>();

  constructor(db: Pick<Reading, "sql" | "now">) {
    this.#db = db;
  }

  /** The claims that overlap some paths, whether their leases have run out or not. */
  overlapping(paths: string): IteratorObject<Reservation> {
    this.#claims ??= this.#db.sql.all<Reservation>(
      `SELECT id, claim, holder, lease_expires_at, paths FROM tasks INDEXED BY tasks_by_lease
       WHERE lease_expires_at IS NOT NULL AND paths != '[]'`,
    );
    return this.#claims.values().filter((held) => overlappingPath(paths, held.paths) !== undefined);
  }

  /** What is in the way of a task that nobody holds. */
  conflictWith(paths: string): PathConflict | undefined {
    if (!this.#conflicts.has(paths)) {
      const held = this.overlapping(paths).find(
        ({ lease_expires_at }) => lease_expires_at > this.#db.now,
      );
      this.#conflicts.set(paths, held && conflictOf(paths, held));
    }
    return this.#conflicts.get(paths);
  }

  /** The same, for a task that could otherwise be handed out. */
  conflictOf(task: TaskSummary): PathConflict | undefined {
    const { now } = this.#db;
    const isFree =
      isReady(task, now) || (isSubmitted(task) && (task.claim === null || hasLapsed(task, now)));
    return isFree && task.paths.length > 0
      ? this.conflictWith(JSON.stringify(task.paths))
      : undefined;
  }
}

function conflictOf(paths: string, held: Reservation): PathConflict {
  return {
    task_id: taskId(held.id),
    path: overlappingPath(paths, held.paths) ?? "",
    holder: held.holder,
    until: iso(held.lease_expires_at),
  };
}

export function conflictText({ task_id, path, holder, until }: PathConflict): string {
  return `${holder} holds ${quote(path)} for ${task_id} until ${until}`;
}

/** Call before a task is stored. Refuses a new claim, or a new path under a claim, that overlaps a reservation. */
export function reservePaths(tx: Writing, before: TaskSummary, task: TaskSummary): void {
  if (before.paths.length + task.paths.length === 0) return;
  const isNewClaim = task.claim !== before.claim;
  const hasMoved =
    isNewClaim || task.status !== before.status || task.deleted_at !== before.deleted_at;
  if (hasMoved || task.paths !== before.paths) {
    tx.sql.run("DELETE FROM path_waits WHERE task = ?", task.id);
    tx.change.offersWork = true;
  }

  const wanted = task.paths.filter((path) => isNewClaim || !before.paths.includes(path));
  if (task.claim === null || wanted.length === 0) return;
  const paths = JSON.stringify(wanted);
  for (const held of new Reservations(tx).overlapping(paths)) {
    if (held.id === task.id) continue;
    if (held.lease_expires_at > tx.now) throw refusal(task, conflictOf(paths, held), isNewClaim);
    // A write with its token would bring a lapsed claim back to life, in files that are now another's.
    if (loadClaim(tx.sql, held.claim)?.ended_at === null)
      recordEnd(tx, held.claim, `took its paths for ${taskId(task.id)} after your lease ran out`);
  }
}

function refusal(task: TaskSummary, conflict: PathConflict, isNewClaim: boolean): Refusal {
  const { task_id, path, holder, until } = conflict;
  const advice = isNewClaim
    ? "Call claim_task without task_id for a task whose paths are free."
    : "Do not touch those files. Go on without them; or send the same paths with status pending and a note, and the task is handed out again when they are free.";
  return new Refusal(
    "claimed",
    `The paths of ${taskId(task.id)} would overlap a reservation: ${conflictText(conflict)}.`,
    {
      advice,
      reason: "paths_held",
      task_id,
      path,
      holder,
      lease_expires_at: until,
    },
  );
}
