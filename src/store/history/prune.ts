import { DAY, LIMITS, MINUTE } from "../../model/limits.ts";
import { dropOldAudit } from "../access/audit.ts";
import { dropEndedCredentials } from "../access/credentials.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { type Entry, entries, seqBefore } from "../log.ts";
import { pruneSummary } from "../log-summary.ts";
import type { Sql } from "../sql.ts";
import { dropAbandoned } from "../subscriptions.ts";
import { eraseNotes } from "../tasks/notes.ts";
import { deliveredEverywhere } from "../webhooks.ts";

const BATCH = 2000;

/** Once a day, removes what has expired. Returns when to come back, if anything is left to expire. */
export function prune(sql: Sql, now: number, listening: string[]): number | undefined {
  let prunedAt = sql.number("SELECT at FROM pruned");
  if (now >= prunedAt + DAY) {
    const cutoff = now - LIMITS.retentionMs;
    if (pruneLog(sql, cutoff, now) === BATCH) return now;
    sql.run("DELETE FROM replies WHERE at <= ?", now - LIMITS.idempotencyMs);
    dropAbandoned(sql, now - DAY, listening);
    dropEndedCredentials(sql, cutoff);
    dropOldAudit(sql, now);
    sql.run("UPDATE pruned SET at = ?", now);
    prunedAt = now;
  }
  const tomorrow = prunedAt + DAY;
  if (sql.first("SELECT 1 FROM replies UNION ALL SELECT 1 FROM subscriptions LIMIT 1"))
    return tomorrow;
  const oldest = sql.number("SELECT at FROM log ORDER BY seq LIMIT 1");
  return oldest ? Math.max(oldest + LIMITS.retentionMs, tomorrow) : undefined;
}

/** Keeps history from expiring for a few minutes, as that would break off an export. It writes only if some would. */
export function postponePruning(sql: Sql, now: number): void {
  const until = now + 10 * MINUTE;
  sql.run(
    "UPDATE pruned SET at = ?1 WHERE at < ?1 AND (SELECT at FROM log ORDER BY seq LIMIT 1) < ?2",
    until - DAY,
    until - LIMITS.retentionMs,
  );
}

/** When the next daily pruning is due. */
export function nextPruning(sql: Sql): number {
  return sql.number("SELECT at FROM pruned") + DAY;
}

/** Returns how many entries it removed. */
function pruneLog(sql: Sql, cutoff: number, now: number): number {
  // A claim's id is its first entry, and it needs every later one to be undone or to show drift.
  const oldestLiveClaim = sql.number(
    "SELECT min(claim) FROM tasks WHERE lease_expires_at > ?",
    now,
  );
  const limit = Math.min(
    seqBefore(sql, cutoff),
    (oldestLiveClaim || Infinity) - 1,
    deliveredEverywhere(sql),
  );

  const batch = sql.column<number>(
    `SELECT seq FROM log WHERE seq <= ? ORDER BY seq LIMIT ${BATCH}`,
    limit,
  );
  const through = batch.at(-1);
  if (through === undefined) return 0;
  for (const entry of entries(sql, "seq <= ?", through)) expire(sql, entry, now);
  sql.run("DELETE FROM log WHERE seq <= ?", through);
  pruneSummary(sql, through);
  sql.run("DELETE FROM claims WHERE id <= ? AND ended_at < ?", through, cutoff);
  sql.run("UPDATE pruned SET through = ?", through);
  return batch.length;
}

/** Removes what was kept only so that this entry could be read or undone. */
function expire(sql: Sql, entry: Entry, now: number): void {
  if (entry.detail.removed_note && entry.undone_by === null)
    eraseNotes(sql, "id = ? AND removed", entry.detail.removed_note);
  ITEM_KINDS[entry.kind].expire(sql, entry, now);
}
