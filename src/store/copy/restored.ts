import { eraseMember } from "../access/erasure.ts";
import type { Member } from "../access/members.ts";
import type { Writing } from "../context.ts";
import { lastSeq } from "../log.ts";
import type { Sql } from "../sql.ts";
import { inheritAll } from "../tasks/inheritance.ts";
import { nextTaskId } from "../tasks/save.ts";
import { emptyTables, isCorruption } from "./tables.ts";

// A restore joins the tasks and documents of the past to the members, keys and settings of the present.

/** The highest ids that a workspace has given out. */
export interface LastIds {
  change: number;
  task: number;
}

function lastIdsOf(sql: Sql): LastIds {
  return { change: lastSeq(sql), task: nextTaskId(sql) - 1 };
}

export function lastIdsUnlessDamaged(sql: Sql): LastIds | undefined {
  try {
    return lastIdsOf(sql);
  } catch (error) {
    if (isCorruption(error)) return undefined;
    throw error;
  }
}

/** Makes room for the present members and keys. */
export function setPastAccessAside(sql: Sql): void {
  sql.run("CREATE TABLE copy_past_members AS SELECT * FROM members");
  emptyTables(sql, "access");
}

export interface RestoredData {
  /** When the restored data was current, and its time zone if that is known. */
  takenAt: number;
  timezone: string | undefined;
  /** Of the workspace that is replaced. */
  lastIds: LastIds | undefined;
}

export function joinPastToPresent(tx: Writing, { takenAt, timezone, lastIds }: RestoredData): void {
  const { sql } = tx;
  // Agents, links and webhook receivers may remember later ids, so none of those is given out again.
  if (lastIds) {
    const restored = lastIdsOf(sql);
    sql.run("DELETE FROM id_floors");
    sql.put("id_floors", {
      change: Math.max(restored.change, lastIds.change),
      task: Math.max(restored.task, lastIds.task),
    });
  }
  // Webhooks are not sent the restored history.
  sql.run("UPDATE webhooks SET delivered_through = ?", lastSeq(sql));
  if (timezone !== tx.settings.timezone) inheritAll(tx);

  sql.run("CREATE TABLE IF NOT EXISTS copy_past_members AS SELECT * FROM members WHERE 0");
  eraseAgain(tx, takenAt);
  // A workspace that was made anew lacks the members to whom the restored tasks are assigned.
  sql.run(
    `INSERT OR IGNORE INTO members (id, name, name_key, scope, created_at, removed_at, erased_at)
     SELECT id, name, name_key, scope, created_at, ifnull(removed_at, ?), erased_at FROM copy_past_members`,
    tx.now,
  );
  sql.run("DELETE FROM copy_past_members");
}

/** A member who was erased after the backup was taken stays erased. */
function eraseAgain(tx: Writing, takenAt: number): void {
  const { sql } = tx;
  for (const member of sql.all<Member>("SELECT * FROM members WHERE erased_at >= ?", takenAt)) {
    const past = sql.first<Member>("SELECT * FROM copy_past_members WHERE id = ?", member.id);
    eraseMember(tx, past ?? member);
    sql.insertAll("members", [{ ...member }]);
  }
}
