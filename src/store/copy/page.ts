import type { SqlValue } from "../sql.ts";
import type { Table } from "./tables.ts";

// A copy of a workspace is a series of pages, which are applied in order. A page is JSON.

export type Value = string | number | null | { base64: string };

export interface Rows extends Table {
  /** Each replaces any row that has its key. */
  rows: Value[][];
  /** The keys of rows that are gone. */
  removed: Value[][];
}

/** How many of Docket's migrations, and of the vendor's, a database has had. */
export interface Format {
  docket: number;
  vendor: number;
}

export interface Page {
  format: Format;
  tables: Rows[];
  /** In the last page: the highest id that each AUTOINCREMENT table has given out. */
  sequences?: { name: string; seq: number }[];
}

export function encode(stored: SqlValue | ArrayBuffer): Value {
  if (stored === null || typeof stored !== "object") return stored;
  return { base64: new Uint8Array(stored).toBase64() };
}

export function decode(value: Value): SqlValue {
  if (value === null || typeof value !== "object") return value;
  return Uint8Array.fromBase64(value.base64);
}
