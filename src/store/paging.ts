import type { z } from "zod";
import { Refusal } from "../model/failure.ts";
import { LIMITS } from "../model/limits.ts";
import { byteLength, checksum, quote } from "../model/text.ts";
import type { Reading } from "./context.ts";

/** MCP allows this many values in a completion. */
export const MOST_COMPLETIONS = 100;

/** Cursors for one query in one workspace. Any other cursor is refused. */
export function cursors<Position>(db: Reading, query: unknown, position: z.ZodType<Position>) {
  const seal = (at: unknown) =>
    checksum(JSON.stringify([db.settings.id, db.settings.created_at, query, at]));
  return {
    write(at: Position): string {
      const bytes = new TextEncoder().encode(JSON.stringify([seal(at), at]));
      return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
    },
    read(cursor: string | undefined): Position | undefined {
      if (cursor === undefined) return undefined;
      try {
        const bytes = Uint8Array.fromBase64(cursor, { alphabet: "base64url" });
        const [sealed, at] = JSON.parse(new TextDecoder().decode(bytes));
        if (sealed === seal(at)) return position.parse(at);
      } catch {
        // Refused below, like a cursor from another query.
      }
      throw new Refusal(
        "invalid_argument",
        `cursor must be the next_cursor of this same query; got ${quote(cursor)}. Send it with the arguments that produced it, or leave it out to start over.`,
        { argument: "cursor", summary: "This list has changed. Load it again." },
      );
    },
  };
}

/**
 * Shows as many rows as fit a page, from a query that asked for one more than `limit`.
 * `last` is the row to continue after, when any were left out.
 */
export function fillPage<Row, View>(
  rows: Row[],
  limit: number,
  show: (row: Row) => View,
  mostBytes: number = LIMITS.pageBytes,
) {
  const items: View[] = [];
  let bytes = 0;
  for (const row of rows.slice(0, limit)) {
    const item = show(row);
    bytes += byteLength(JSON.stringify(item));
    if (bytes > mostBytes && items.length > 0) break;
    items.push(item);
  }
  return { items, last: items.length < rows.length ? rows[items.length - 1] : undefined };
}

/** Counting stops just past the exact limit, so that it costs the same in a workspace of any size. */
export function cappedCount(
  db: Pick<Reading, "sql">,
  from: string,
  values: (string | number)[],
  most: number = LIMITS.exactTotal,
): number {
  const query = `SELECT count(*) FROM (SELECT 1 FROM ${from} LIMIT ${most + 1})`;
  return db.sql.number(query, ...values);
}

export function total(count: number) {
  if (count <= LIMITS.exactTotal) return { total: count };
  return { total: LIMITS.exactTotal, total_is_lower_bound: true };
}
