import { LIMITS } from "../../model/limits.ts";
import { checksum } from "../../model/text.ts";
import { lastSeq } from "../log.ts";
import { IN_LIST, partsOf, type Sql, type SqlValue } from "../sql.ts";
import type { Task, TaskSummary } from "../tasks/task.ts";
// A task's spec is its title, its description, its checks, and the text that it or an ancestor links to. Drift is a
// change to one of those parts that the task's holder or reviewer has not accepted. For a completed task it is a
// change to linked text, which makes the task outdated. It is stored by the write that causes it, with a
// snapshot of the earlier text, so that no read has to go through history.

export interface Drift {
  /** `title`, `description`, `checks`, or a link's key. */
  part: string;
  /** The digest of the text before the first change. */
  was: string;
  /** The claim that it came about under. Null if nobody held it. */
  claim: number | null;
  /** Null until the holder has been shown it. See `isShown`. */
  shown: string | null;
}

/** A task that is held, submitted or completed. */
export type Watcher = Pick<TaskSummary, "id" | "claim">;

/** A text is `undefined` while it is not part of the spec. */
interface PartChange {
  part: string;
  before: string | undefined;
  after: string | undefined;
}

/** The digest of a part that was not there. */
export const ABSENT = "";
const UNKNOWN = "unknown";

function digestOf(text: string | undefined): string {
  return text === undefined ? ABSENT : `${text.length}:${checksum(text)}`;
}

/** Records a change for the tasks that watch it. It is no drift for `ownClaim`, which made it. */
export function recordDrift(
  sql: Sql,
  watchers: Watcher[],
  { part, before, after }: PartChange,
  ownClaim?: number,
): void {
  if (before === after || watchers.length === 0) return;
  const others = watchers.filter(({ claim }) => claim !== ownClaim);
  const ids = (tasks: Watcher[]) => JSON.stringify(tasks.map(({ id }) => id));

  // A part that has drifted already keeps its first text, and must be shown again.
  const was = digestOf(before);
  const added = sql
    .all<Pick<Drift, "was" | "claim">>(
      `INSERT INTO drift (task, part, was, claim, seq) SELECT id, ?, ?, claim, ? FROM tasks WHERE id ${IN_LIST}
     ON CONFLICT DO UPDATE SET shown = NULL WHERE shown NOT NULL RETURNING was, claim`,
      part,
      was,
      lastSeq(sql),
      ids(others),
    )
    .filter((row) => row.was === was);
  // Completed tasks are many and last long, so a large text is kept only for a holder.
  const isWorthKeeping = ({ claim }: Pick<Drift, "claim">) =>
    claim !== null || (before?.length ?? 0) <= LIMITS.textBytes;
  if (before !== undefined && added.some(isWorthKeeping)) keepSnapshot(sql, was, before);

  // A change that was put back is no drift.
  removeDrift(
    sql,
    `part = ? AND was = ? AND task ${IN_LIST}`,
    part,
    digestOf(after),
    ids(watchers),
  );
}

/** Records that a part has changed, where its earlier text is not to be had. */
export function recordUnknownDrift(sql: Sql, { id, claim }: Watcher, part: string): void {
  const query = "INSERT OR IGNORE INTO drift (task, part, was, claim, seq) VALUES (?, ?, ?, ?, ?)";
  sql.run(query, id, part, UNKNOWN, claim, lastSeq(sql) + 1);
}

export function driftOf(sql: Sql, task: number): Drift[] {
  return sql.all<Drift>("SELECT part, was, claim, shown FROM drift WHERE task = ?", task);
}

export function driftedAmong(sql: Sql, tasks: TaskSummary[]): Set<number> {
  const ids = tasks.filter(isWatching).map(({ id }) => id);
  if (ids.length === 0) return new Set();
  return new Set(
    sql.column<number>(`SELECT task FROM drift WHERE task ${IN_LIST}`, JSON.stringify(ids)),
  );
}

export function isOutdated(sql: Sql, task: TaskSummary): boolean {
  return task.status === "completed" && driftOf(sql, task.id).length > 0;
}

export function isWatching({ claim, status, waiting_for }: TaskSummary): boolean {
  return claim !== null || status === "completed" || waiting_for === "review";
}

/** `isWatching`, in SQL. */
export const IS_WATCHING = "(claim NOT NULL OR status = 'completed' OR waiting_for = 'review')";

/** The parts of a spec that are the task's own fields. */
export const OWN_PARTS = ["title", "description", "checks"] as const;

export function textOfPart(task: Task, part: (typeof OWN_PARTS)[number]): string {
  return part === "checks" ? task.checks.map((check) => `${check}\n`).join("") : task[part];
}

export function clearDrift(sql: Sql, task: number): void {
  removeDrift(sql, "task = ?", task);
}

export function removeDrift(sql: Sql, where: string, ...values: SqlValue[]): void {
  dropSnapshots(
    sql,
    sql.column<string>(`DELETE FROM drift WHERE ${where} RETURNING was`, ...values),
  );
}

/** Forgets the earlier texts of a document that is erased. Its tasks stay drifted. */
export function forgetEarlierTexts(sql: Sql, document: number): void {
  const ofDocument = `part IN (SELECT key FROM anchors WHERE document = ?) AND was != '${ABSENT}'`;
  const digests = sql.column<string>(
    `SELECT DISTINCT was FROM drift WHERE ${ofDocument}`,
    document,
  );
  sql.run(`UPDATE drift SET was = '${UNKNOWN}' WHERE ${ofDocument}`, document);
  dropSnapshots(sql, digests);
}

function keepSnapshot(sql: Sql, digest: string, text: string): void {
  // An empty text has no parts, and still needs a row.
  for (const [part, piece] of (text ? partsOf(text) : [""]).entries())
    sql.run(
      "INSERT OR IGNORE INTO snapshots (digest, part, text) VALUES (?, ?, ?)",
      digest,
      part,
      piece,
    );
}

export function readSnapshot(sql: Sql, digest: string): string | undefined {
  const parts = sql.column<string>(
    "SELECT text FROM snapshots WHERE digest = ? ORDER BY part",
    digest,
  );
  return parts.length > 0 ? parts.join("") : undefined;
}

function dropSnapshots(sql: Sql, digests: string[]): void {
  const query =
    "DELETE FROM snapshots WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM drift WHERE was = ?1)";
  for (const digest of new Set(digests)) sql.run(query, digest);
}
