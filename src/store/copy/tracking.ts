import { Refusal } from "../../model/failure.ts";
import { MINUTE } from "../../model/limits.ts";
import type { Sql, SqlValue } from "../sql.ts";
import { quoted, type Table, tablesOf } from "./tables.ts";

// While a copy is under way, triggers list the key of each row that changes, so that the copy can send
// it again. The triggers exist only for as long as some copy needs them.

/** A copy that reads nothing for this long has been given up. */
export const READER_LEASE_MS = 15 * MINUTE;

function ownTriggers(sql: Sql): string[] {
  return sql.column("SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'copy_*'");
}

/** The columns of each unique index of a table. */
function uniqueColumns(sql: Sql, table: string): string[][] {
  const query = `SELECT json_group_array(part.name) FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part
    WHERE list."unique" GROUP BY list.name HAVING count(part.name) = count(*)`;
  return sql.column<string>(query, table).map((columns) => JSON.parse(columns));
}

function createTriggers(sql: Sql, { name, key }: Table): void {
  const table = quoted(name);
  const keyOf = (row: string) => {
    // JSON cannot hold bytes, so they go as a list of one hexadecimal text.
    const values = key
      .map((column) => `${row}.${quoted(column)}`)
      .map((value) => `iif(typeof(${value}) = 'blob', json_array(hex(${value})), ${value})`);
    return `SELECT '${name.replaceAll("'", "''")}', json_array(${values})`;
  };
  const create = (when: string, queries: string[]) => {
    const body = queries.map((query) => `INSERT INTO copy_changes (name, key) ${query};`).join("");
    if (body)
      sql.run(
        `CREATE TRIGGER ${quoted(`copy_${when} ${name}`)} ${when} ON ${table} BEGIN ${body} END`,
      );
  };

  create("AFTER INSERT", [keyOf("NEW")]);
  create("AFTER UPDATE", [`${keyOf("OLD")} UNION ${keyOf("NEW")}`]);
  create("AFTER DELETE", [keyOf("OLD")]);
  // A row that REPLACE pushes out fires no trigger of its own.
  const pushedOut = uniqueColumns(sql, name)
    .filter((columns) => `${columns}` !== `${key}`)
    .map((columns) => columns.map(quoted))
    .map((columns) => `(${columns}) = (${columns.map((column) => `NEW.${column}`)})`);
  create(
    "BEFORE INSERT",
    pushedOut.map((test) => `${keyOf(table)} FROM ${table} WHERE ${test}`),
  );
}

/** Returns the change after which this reader must follow. */
export function startTracking(sql: Sql, reader: string, now: number): number {
  if (ownTriggers(sql).length === 0)
    for (const table of tablesOf(sql, "all")) createTriggers(sql, table);
  sql.run("INSERT OR REPLACE INTO copy_readers VALUES (?, ?)", reader, now + READER_LEASE_MS);
  return sql.number("SELECT max(seq) FROM copy_changes");
}

export function renewReader(sql: Sql, reader: string, now: number): void {
  const query = "UPDATE copy_readers SET until = ? WHERE id = ? RETURNING id";
  if (sql.first(query, now + READER_LEASE_MS, reader)) return;
  const message = "The copy was interrupted for too long, or by an upgrade. Start it again.";
  throw new Refusal("conflict", message);
}

export function releaseReader(sql: Sql, reader: string, now: number): void {
  sql.run("DELETE FROM copy_readers WHERE id = ?", reader);
  expireReaders(sql, now);
}

/** Stops tracking once no reader is left. Returns when the next lease ends, if one is. */
export function expireReaders(sql: Sql, now: number): number | undefined {
  const triggers = ownTriggers(sql);
  if (triggers.length === 0) return undefined;
  sql.run("DELETE FROM copy_readers WHERE until <= ?", now);
  const next = sql.number("SELECT min(until) FROM copy_readers");
  if (next) return next;
  for (const name of triggers) sql.run(`DROP TRIGGER ${quoted(name)}`);
  sql.run("DELETE FROM copy_changes");
  return undefined;
}

/** Ends every copy that is under way. */
export function stopTracking(sql: Sql): void {
  expireReaders(sql, Number.MAX_SAFE_INTEGER);
}

export function changesAfter(sql: Sql, seq: number, limit: number) {
  return sql.all<{ seq: number; name: string; key: string }>(
    `SELECT * FROM copy_changes WHERE seq > ? ORDER BY seq LIMIT ${limit}`,
    seq,
  );
}

export function valuesOfKey(key: string): SqlValue[] {
  const values: (string | number | [string])[] = JSON.parse(key);
  return values.map((value) => (Array.isArray(value) ? Uint8Array.fromHex(value[0]) : value));
}
