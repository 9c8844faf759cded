import { Refusal } from "../../model/failure.ts";
import { hasTables, type Sql } from "../sql.ts";

// Which tables a copy of a workspace holds. They are read from the database itself, so a new table or
// column, or a vendor's own, is copied with no change here.

/** Who may come in, and what they have used. A restore leaves these as they are. */
const ACCESS =
  /^(settings|credentials|secrets|members|agents|audit|usage.*|webhooks|subscriptions)$/;

/** Tasks and documents as they are now. */
const PRESENT = /^(tasks|task_\w+|blockers|documents|pieces|anchors|originals)$/;

/** Each database makes these for itself. */
const LOCAL =
  /^(sqlite_.*|_cf_.*|copy_.*|migrations|vendor_migrations|search|search_words|reindexing|forgetting)$/;

const SELECTIONS = {
  all: () => true,
  access: (name: string) => ACCESS.test(name),
  "all but access": (name: string) => !ACCESS.test(name),
  "not in an export": (name: string) => ACCESS.test(name) || name.startsWith("app_"),
  present: (name: string) => PRESENT.test(name),
};
export type Selection = keyof typeof SELECTIONS;

export interface Table {
  name: string;
  /** The columns that find a row. */
  key: string[];
  /** The key, and then the other stored columns. */
  columns: string[];
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function tablesOf(sql: Sql, selection: Selection): Table[] {
  const listed = sql.all<{ name: string; type: string; wr: number }>(
    "SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') ORDER BY name",
  );
  const wanted = listed.filter(({ name }) => !LOCAL.test(name) && SELECTIONS[selection](name));
  return wanted.map(({ name, type, wr: isWithoutRowid }) => {
    if (type === "virtual")
      throw new Refusal("conflict", `The table ${name} is virtual, so it cannot be copied.`);
    const columns = sql.all<{ name: string; pk: number }>(
      "SELECT name, pk FROM pragma_table_info(?) ORDER BY pk",
      name,
    );
    const names = columns.map((column) => column.name);
    const primary = columns.filter(({ pk }) => pk > 0).map((column) => column.name);
    const key = isWithoutRowid ? primary : ["rowid"];
    return { name, key, columns: [...new Set([...key, ...names])] };
  });
}

export function emptyTables(sql: Sql, selection: Selection): void {
  withoutTriggers(sql, () => {
    for (const { name } of tablesOf(sql, selection)) sql.run(`DELETE FROM ${quoted(name)}`);
  });
}

/** What a vendor's triggers did is already in the rows that are copied. */
export function withoutTriggers(sql: Sql, work: () => void): void {
  const triggers = sql.all<{ name: string; definition: string }>(
    "SELECT name, sql AS definition FROM sqlite_master WHERE type = 'trigger'",
  );
  sql.atomically(() => {
    for (const { name } of triggers) sql.run(`DROP TRIGGER ${quoted(name)}`);
    work();
    for (const { definition } of triggers) sql.run(definition);
  });
}

export function isCorruption(error: unknown): boolean {
  return (
    error instanceof Error && /SQLITE_(CORRUPT|NOTADB)|database disk image/.test(error.message)
  );
}

/** Whether these tables are there, and SQLite finds no damage in them. */
export function areReadable(sql: Sql, selection: Selection): boolean {
  const isSound = ({ name }: Table) =>
    sql.column(`PRAGMA quick_check(${quoted(name)})`)[0] === "ok";
  try {
    return hasTables(sql) && tablesOf(sql, selection).every(isSound);
  } catch (error) {
    if (isCorruption(error)) return false;
    throw error;
  }
}
