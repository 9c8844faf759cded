import type { Archived, ArchiveRecord } from "../../model/archive.ts";
import type { Kind } from "../../model/item.ts";
import type { Sql } from "../sql.ts";

export type Row = Record<string, unknown>;

/** The rows of one table, as lines of an export. */
export interface ArchiveSection {
  type: ArchiveRecord["type"];
  table: string;
  key: string[];
  columns: string;
  /** The columns that hold JSON. */
  json?: string[];
  /** About how large a row is, without reading it. */
  size: string;
  /** Tests for the rows that may have changed after the entry `?1`. */
  changed: string;
  /** Turns a row into its record, if the two differ by more than JSON. */
  toRecord?(sql: Sql, row: Row): Row;
}

/** How one kind of item, with all that belongs to it, goes into an export and comes back. */
export interface Archive {
  sections: ArchiveSection[];
  /** Every table that `restore` writes to. */
  tables: string[];
  /** Stores its share of a batch. A later record of an item replaces an earlier one. */
  restore(sql: Sql, records: ArchiveRecord[]): void;
}

export const ITEM_COLUMNS =
  "id, version, created_at, updated_at, deleted_at, purged_at, last_entry";

/** Selects the items of a kind that changed after the entry `?1`. */
export function itemsChanged(kind: Kind, columns = "item"): string {
  return `(SELECT ${columns} FROM log WHERE seq > ?1 AND kind = '${kind}')`;
}

/** The records of one type, as rows. */
export function recordsOf<Type extends keyof Archived>(records: ArchiveRecord[], wanted: Type) {
  const rows = records.flatMap(({ type, ...row }): unknown => (type === wanted ? row : []));
  // The compiler cannot follow a type from the tag to the rest of a record.
  return rows as Archived[Type][];
}
