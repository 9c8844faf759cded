import { Refusal } from "../../model/failure.ts";
import { WORKSPACE_MIGRATIONS } from "../migrations.ts";
import { SOURCE_NAMES } from "../search/index.ts";
import { reindexRows } from "../search/reindex.ts";
import { migrate, type Sql } from "../sql.ts";
import { decode, type Format, type Page } from "./page.ts";
import { emptyTables, quoted, withoutTriggers } from "./tables.ts";

/** Makes the empty tables of a database that had this format. */
export function createTables(sql: Sql, format: Format, vendorMigrations: readonly string[]): void {
  if (format.docket > WORKSPACE_MIGRATIONS.length || format.vendor > vendorMigrations.length)
    throw new Refusal("conflict", "This data is from a later release. Update the server first.");
  migrate(sql, WORKSPACE_MIGRATIONS.slice(0, format.docket));
  migrate(sql, vendorMigrations.slice(0, format.vendor), "vendor_migrations");
  // A migration may have stored rows of its own, which the copy also has if they were kept.
  emptyTables(sql, "all");
}

/** Applying a page twice does no harm. */
export function applyPage(sql: Sql, { tables, sequences = [] }: Page): void {
  withoutTriggers(sql, () => {
    for (const { name, key, columns, rows, removed } of tables) {
      const removal = `DELETE FROM ${quoted(name)} WHERE (${key.map(quoted)}) = (${key.map(() => "?")})`;
      for (const values of removed) sql.run(removal, ...values.map(decode));
      const insertion = `INSERT OR REPLACE INTO ${quoted(name)} (${columns.map(quoted)}) VALUES (${columns.map(() => "?")})`;
      for (const values of rows) sql.run(insertion, ...values.map(decode));
    }
    for (const { name, seq } of sequences) {
      sql.run("DELETE FROM sqlite_sequence WHERE name = ?", name);
      sql.run("INSERT INTO sqlite_sequence VALUES (?, CAST(? AS INTEGER))", name, seq);
    }
  });
}

/** The search index cannot be read out, so it is made again from the rows that arrive. */
export function indexPage(sql: Sql, { tables }: Page): void {
  for (const source of SOURCE_NAMES) {
    const table = tables.find(({ name }) => name === `${source}s`);
    const ids = table ? [...table.rows, ...table.removed].map(([id]) => Number(id)) : [];
    reindexRows(sql, source, ids);
  }
}
