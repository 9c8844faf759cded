import { Refusal } from "../model/failure.ts";
import { DAY } from "../model/limits.ts";
import { randomToken } from "../model/text.ts";
import { iso } from "../model/time.ts";
import {
  type DayRange,
  type Rank,
  type RankedWorkspace,
  totalsOf,
  type UsageDay,
} from "../model/usage.ts";
import type { Sql } from "./sql.ts";

// The directory's part in a report of all workspaces' usage. It fixes which workspaces are in the
// report and in what order, so that pages neither lose nor repeat one while calls go on.

const REPORT_LIFETIME_MS = DAY;

/** A report's name starts with the time at which it began, so all that sort before this have expired. */
function expiredBefore(now: number): string {
  return iso(now - REPORT_LIFETIME_MS);
}

function requireCurrent(report: string, now: number): void {
  if (report >= expiredBefore(now)) return;
  const message = "This cursor has expired: it is good for a day. Leave it out to start over.";
  throw new Refusal("invalid_argument", message, { argument: "cursor" });
}

/** Lists every workspace, still unranked, and each erased one that was used in those days. Returns the report's name. */
export function beginReport(sql: Sql, { from = "0", to = "9" }: DayRange, now: number): string {
  const report = `${iso(now)} ${randomToken(8)}`;
  sql.atomically(() => {
    sql.run("DELETE FROM usage_ranks WHERE report < ?", expiredBefore(now));
    sql.run(
      `INSERT INTO usage_ranks
       SELECT ?, object_id, id, listing ->> 'created_at', NULL FROM workspaces WHERE listing NOT NULL`,
      report,
    );
    // A workspace whose erasure was cut short is in both tables.
    sql.run(
      `INSERT OR IGNORE INTO usage_ranks
       SELECT ?, object_id, id, created_at, sum(reads + writes + refused) FROM erased_usage
       WHERE day BETWEEN ? AND ? GROUP BY object_id`,
      report,
      from,
      to,
    );
  });
  return report;
}

/** The objects of some workspaces that have no rank yet. */
export function unranked(sql: Sql, report: string, most: number, now: number): string[] {
  requireCurrent(report, now);
  const query = "SELECT object_id FROM usage_ranks WHERE report = ? AND calls IS NULL LIMIT ?";
  return sql.column<string>(query, report, most);
}

/** Takes counts of calls by object, and returns how many workspaces are still unranked. A rank never changes. */
export function rank(sql: Sql, report: string, counts: Record<string, number>): number {
  sql.run(
    `UPDATE usage_ranks SET calls = counts.value FROM json_each(?) AS counts
     WHERE report = ? AND object_id = counts.key AND calls IS NULL`,
    JSON.stringify(counts),
    report,
  );
  return sql.number("SELECT count(*) FROM usage_ranks WHERE report = ? AND calls IS NULL", report);
}

export function rankedAfter(
  sql: Sql,
  report: string,
  after: Rank | undefined,
  limit: number,
  now: number,
): RankedWorkspace[] {
  requireCurrent(report, now);
  return sql.all<RankedWorkspace>(
    `SELECT id, object_id, calls, created_at,
       (SELECT listing ->> 'name' FROM workspaces
        WHERE workspaces.id = ranks.id AND workspaces.object_id = ranks.object_id) AS name
     FROM usage_ranks AS ranks WHERE report = ? AND (-calls, id, object_id) > (-?, ?, ?)
     ORDER BY -calls, id, object_id LIMIT ?`,
    report,
    after?.calls ?? Number.MAX_SAFE_INTEGER,
    after?.id ?? "",
    after?.object_id ?? "",
    limit,
  );
}

/** Keeps the daily totals of a workspace that is about to be erased, as its last bill is still to come. */
export function keepErasedUsage(sql: Sql, id: string, objectId: string, days: UsageDay[]): void {
  const [created_at] = sql.column<string>(
    "SELECT listing ->> 'created_at' FROM workspaces WHERE id = ? AND object_id = ?",
    id,
    objectId,
  );
  if (!created_at) return;
  const rows = days.map((day) => ({
    object_id: objectId,
    id,
    created_at,
    ...day,
    refused: day.refused ?? 0,
  }));
  sql.insertAll("erased_usage", rows);
}

export function erasedUsage(sql: Sql, objectId: string, { from = "0", to = "9" }: DayRange) {
  const query = "SELECT * FROM erased_usage WHERE object_id = ? AND day BETWEEN ? AND ?";
  return totalsOf(sql.all<UsageDay>(query, objectId, from, to));
}
