import type { Sql, SqlValue } from "../sql.ts";
import { decode, encode, type Format, type Page, type Rows, type Value } from "./page.ts";
import { quoted, type Selection, type Table, tablesOf } from "./tables.ts";
import { changesAfter, renewReader, startTracking, valuesOfKey } from "./tracking.ts";

// A copy holds no lock. It sends each table in turn, and then each row that has changed meanwhile, until
// one page holds all that is left. The pages together are the workspace at the moment of that last page.

const PAGE_BYTES = 2_000_000;
const PAGE_ROWS = 4000;

/** Where a copy goes on. Reading from the same position again is safe. */
export interface Position {
  /** How many tables have been sent, and the key of the last row that was sent of the next. */
  table: number;
  after?: Value[] | undefined;
  /** The last tracked change that has been sent. */
  change: number;
}

export interface PageRequest {
  /** Names the copy. */
  reader: string;
  selection: Selection;
  position: Position | undefined;
}

/** A page that is being filled. */
class PageBuilder {
  readonly tables = new Map<string, Rows>();
  bytesLeft = PAGE_BYTES;
  rowsLeft = PAGE_ROWS;

  get isFull(): boolean {
    return this.bytesLeft <= 0 || this.rowsLeft <= 0;
  }

  add(table: Table, list: "rows" | "removed", values: Value[], bytes: number): void {
    const rows = this.tables.get(table.name) ?? { ...table, rows: [], removed: [] };
    this.tables.set(table.name, rows);
    rows[list].push(values);
    this.bytesLeft -= bytes;
    this.rowsLeft--;
  }
}

export function formatOf(sql: Sql): Format {
  const hasVendor = sql.first("SELECT 1 FROM sqlite_master WHERE name = 'vendor_migrations'");
  return {
    docket: sql.number("SELECT max(version) FROM migrations"),
    vendor: hasVendor ? sql.number("SELECT max(version) FROM vendor_migrations") : 0,
  };
}

/** The next page, and where to go on unless it is the last. A copy that fits one page tracks nothing. */
export function readPage(sql: Sql, { reader, selection, position }: PageRequest, now: number) {
  if (position) renewReader(sql, reader, now);
  const tables = tablesOf(sql, selection);
  const builder = new PageBuilder();
  const at = { table: 0, change: 0, ...position };

  for (let table = tables[at.table]; table && !builder.isFull; table = tables[at.table]) {
    at.after = addRowsAfter(sql, builder, table, at.after);
    if (!at.after) at.table++;
  }
  if (position) at.change = addChangedRows(sql, builder, tables, at.change);

  const page: Page = { format: formatOf(sql), tables: [...builder.tables.values()] };
  if (builder.isFull) {
    if (!position) at.change = startTracking(sql, reader, now);
    return { page, next: at };
  }
  const sequences = sql.all<{ name: string; seq: number }>("SELECT name, seq FROM sqlite_sequence");
  page.sequences = sequences.filter(({ name }) => tables.some((table) => table.name === name));
  return { page, next: undefined };
}

/** The SQL for a row's size in bytes, which SQLite knows without reading a long value. */
function sizeOf({ columns }: Table): string {
  return columns.map((column) => `ifnull(octet_length(${quoted(column)}), 0)`).join(" + ");
}

function keyOf({ key }: Table): string {
  return key.map(quoted).join();
}

function selectRows(sql: Sql, table: Table, clauses: string, values: SqlValue[]) {
  // A rowid and the column that stands for it would otherwise have one name.
  const columns = table.columns.map((column, index) => `${quoted(column)} AS c${index}`);
  const query = `SELECT ${sizeOf(table)} AS bytes, ${columns} FROM ${quoted(table.name)} ${clauses}`;
  return sql
    .all<{ bytes: number } & Record<string, SqlValue>>(query, ...values)
    .map(({ bytes, ...row }) => ({ bytes, values: Object.values(row).map(encode) }));
}

/** Returns the key of the last row that it added, or nothing at the end of the table. */
function addRowsAfter(sql: Sql, builder: PageBuilder, table: Table, after: Value[] | undefined) {
  const where = after ? `WHERE (${keyOf(table)}) > (${after.map(() => "?")})` : "";
  const clauses = `${where} ORDER BY ${keyOf(table)} LIMIT ?`;
  const key = after?.map(decode) ?? [];

  const query = `SELECT ${sizeOf(table)} FROM ${quoted(table.name)} ${clauses}`;
  let count = 0;
  let bytes = 0;
  for (const size of sql.column<number>(query, ...key, builder.rowsLeft)) {
    count++;
    bytes += size;
    if (bytes >= builder.bytesLeft) break;
  }

  const rows = selectRows(sql, table, clauses, [...key, count]);
  for (const row of rows) builder.add(table, "rows", row.values, row.bytes);
  return builder.isFull ? rows.at(-1)?.values.slice(0, table.key.length) : undefined;
}

/** Adds changed rows as they are now, until none is left or the page is full. Returns the last change that it covered. */
function addChangedRows(sql: Sql, builder: PageBuilder, tables: Table[], after: number): number {
  const added = new Set<string>();
  let covered = after;
  while (!builder.isFull) {
    const changes = changesAfter(sql, covered, PAGE_ROWS);
    if (changes.length === 0) break;
    for (const { seq, name, key } of changes) {
      if (builder.isFull) break;
      covered = seq;
      const table = tables.find((one) => one.name === name);
      if (!table || added.has(name + key)) continue;
      added.add(name + key);

      const values = valuesOfKey(key);
      const where = `WHERE (${keyOf(table)}) = (${values.map(() => "?")})`;
      const [row] = selectRows(sql, table, where, values);
      if (row) builder.add(table, "rows", row.values, row.bytes);
      else builder.add(table, "removed", values.map(encode), key.length);
    }
  }
  return covered;
}
