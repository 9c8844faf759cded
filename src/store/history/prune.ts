import { DAY, LIMITS } from "../../model/limits.ts";
import { loadDocument } from "../documents/document.ts";
import { expireDocument } from "../documents/trash.ts";
import { type Entry, entries, seqBefore } from "../log.ts";
import type { Sql } from "../sql.ts";
import { eraseNotes } from "../tasks/notes.ts";
import { loadTask } from "../tasks/task.ts";
import { expireTask } from "../tasks/trash.ts";

const BATCH = 2000;

/** Removes a batch of what has expired. Returns when to come back, if anything is left to expire. */
export function prune(sql: Sql, now: number): number | undefined {
  const cutoff = now - LIMITS.retentionMs;
  // A claim's id is its first entry, and it needs every later one to be undone or to show drift.
  const oldestLiveClaim = sql.number(
    "SELECT min(claim) FROM tasks WHERE lease_expires_at > ?",
    now,
  );
  const limit = Math.min(seqBefore(sql, cutoff), (oldestLiveClaim || Infinity) - 1);

  const batch = sql.column<number>(
    `SELECT seq FROM log WHERE seq <= ? ORDER BY seq LIMIT ${BATCH}`,
    limit,
  );
  const through = batch.at(-1);
  if (through !== undefined) {
    for (const entry of entries(sql, "seq <= ?", through)) expire(sql, entry, now);
    sql.run("DELETE FROM log WHERE seq <= ?", through);
    sql.run("DELETE FROM claims WHERE id <= ? AND ended_at < ?", through, cutoff);
    sql.run("INSERT OR REPLACE INTO pruned VALUES (1, ?)", through);
    if (batch.length === BATCH) return now;
  }
  sql.run("DELETE FROM replies WHERE at <= ?", now - LIMITS.idempotencyMs);

  if (sql.first("SELECT 1 FROM replies LIMIT 1")) return now + DAY;
  const oldest = sql.number("SELECT at FROM log ORDER BY seq LIMIT 1");
  return oldest ? Math.max(oldest + LIMITS.retentionMs, now + DAY) : undefined;
}

/** Removes what was kept only so that this entry could be read or undone. */
function expire(sql: Sql, entry: Entry, now: number): void {
  if (entry.detail.removed_note && entry.undone_by === null)
    eraseNotes(sql, "id = ? AND removed", entry.detail.removed_note);
  if (entry.kind === "task") {
    const task = entry.action === "deleted" ? loadTask(sql, entry.item) : undefined;
    if (task?.last_entry === entry.seq) expireTask(sql, task, now);
    return;
  }
  sql.run("DELETE FROM deltas WHERE document = ? AND version = ?", entry.item, entry.version);
  sql.run("UPDATE documents SET oldest_version = ? WHERE id = ?", entry.version, entry.item);
  const document = entry.action === "deleted" ? loadDocument(sql, entry.item) : undefined;
  if (document?.last_entry === entry.seq) expireDocument(sql, document, now);
}
