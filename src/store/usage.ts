import type { UsageDay } from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

export function addUsage(sql: Sql, day: string, reads: number, writes: number): void {
  sql.run(
    `INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET reads = reads + excluded.reads, writes = writes + excluded.writes, bytes = max(bytes, excluded.bytes)`,
    day,
    reads,
    writes,
    sql.bytes,
  );
}

/** Both ends are included. */
export function usageBetween(sql: Sql, from = "0", to = "9") {
  const days = sql.all<UsageDay>(
    "SELECT * FROM usage WHERE day BETWEEN ? AND ? ORDER BY day",
    from,
    to,
  );
  return { days, storage_bytes: sql.bytes };
}
