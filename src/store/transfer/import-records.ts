import {
  type ImportedTask,
  type ImportPlan,
  splitImportKey,
  titleKeyOf,
} from "../../model/import.ts";
import type { Fields } from "../../model/task-fields.ts";
import { checksum } from "../../model/text.ts";
import type { Sql } from "../sql.ts";

// What earlier imports left behind: which task a row became, and its fields as the file had them.

const MOST_SOURCES = 200;

/**
 * A checksum of each field. `row_text` is that of the row's own description, where the task's is
 * another: a file without that column only adds its lines to what is there.
 */
export type Seen = Partial<Record<keyof Fields | "row_text", number>>;

export interface ImportRecord {
  task: number;
  /** 1 if the row came from this workspace's own sheet, and the task from elsewhere. */
  own: number;
  origin: string | null;
  seen: Seen;
  /** What the last import that still stands did to it, and as part of which change. */
  last?: { change: number; created: boolean } | undefined;
}

export function checksumOf(value: unknown): number {
  return checksum(typeof value === "string" ? value : JSON.stringify(value));
}

/**
 * Rows of one title share a key. So do the #1 of every repository and the T-1 of every workspace,
 * which `origin` tells apart where the file gives it.
 */
export function importKeyOf(
  { source, format }: ImportPlan,
  row: Pick<ImportedTask, "key" | "number" | "created_at">,
): { key: string; origin: string | null } {
  const cut = format === "github" ? Math.max(row.key.indexOf("#"), 0) : 0;
  const origin = row.number ? `${row.created_at ?? ""}` : row.key.slice(0, cut);
  return { key: `${source}:${titleKeyOf(row.key) ?? row.key.slice(cut)}`, origin: origin || null };
}

interface Row extends Pick<ImportRecord, "task" | "own" | "origin"> {
  seen: string;
  before: string | null;
  change: number | null;
  undone_by: number | null;
  deleted_at: number | null;
  last_entry: number;
}

/** Asked for a batch at once, as most imports match nothing. */
export function knownKeys(sql: Sql, keys: string[]): Set<string> {
  const query = `SELECT value FROM json_each(?) AS keys
    WHERE EXISTS (SELECT 1 FROM imports WHERE imports.key = keys.value)`;
  return new Set(sql.column<string>(query, JSON.stringify(keys)));
}

/** Oldest first. A task that someone deleted is listed; one that went with an undone import is not. */
export function recordsWithKey(
  sql: Sql,
  key: string,
  except: number[] = [],
  most = 100,
): ImportRecord[] {
  const rows = sql.each<Row>(
    `SELECT task, own, origin, seen, before, change, undone_by, deleted_at, last_entry
     FROM imports CROSS JOIN tasks ON tasks.id = task LEFT JOIN log ON seq = entry
     WHERE imports.key = ? AND task NOT IN (SELECT value FROM json_each(?)) ORDER BY task`,
    key,
    JSON.stringify(except),
  );
  const found: ImportRecord[] = [];
  for (const row of rows) {
    if (found.length === most) break;
    if (row.deleted_at && undoesCreation(sql, row.last_entry)) continue;
    const { task, own, origin, change, before } = row;
    const stands = row.undone_by === null;
    const seen = JSON.parse(stands ? row.seen : (before ?? row.seen));
    const last = stands && change !== null ? { change, created: !before } : undefined;
    found.push({ task, own, origin, seen, last });
  }
  return found;
}

/** Whether a chain of undos, each of the one before, began with the task's creation. */
function undoesCreation(sql: Sql, entry: number): boolean {
  const query = `WITH RECURSIVE line(seq) AS (
      SELECT ? UNION ALL SELECT reverts FROM log JOIN line USING (seq)
    ) SELECT 1 FROM log JOIN line USING (seq) WHERE action = 'created'`;
  return sql.first(query, entry) !== undefined;
}

/** The names of the sources from which files of this family have been imported. */
export function sourcesOf(sql: Sql, family: string): string[] {
  const names: string[] = [];
  // Each look-up jumps past all the keys of one source, as a semicolon sorts just after a colon.
  let after = "";
  for (let seen = 0; seen < MOST_SOURCES; seen++) {
    const [key] = sql.column<string>(
      "SELECT key FROM imports WHERE key > ? ORDER BY key LIMIT 1",
      after,
    );
    if (key === undefined) break;
    const found = splitImportKey(key);
    if (found.family === family) names.push(found.source);
    after = `${found.source}:${found.family};`;
  }
  return names;
}

export function hasRecordsFrom(sql: Sql, { source }: ImportPlan): boolean {
  const query = "SELECT 1 FROM imports WHERE key > ?1 || ':' AND key < ?1 || ';' LIMIT 1";
  return sql.first(query, source) !== undefined;
}

export function forgetImport(sql: Sql, task: number): void {
  sql.run("DELETE FROM imports WHERE task = ?", task);
}
