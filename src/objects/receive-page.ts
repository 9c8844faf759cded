import { Refusal } from "../model/failure.ts";
import type { Page } from "../store/copy/page.ts";
import { formatOf } from "../store/copy/read.ts";
import { applyPage, createTables, indexPage } from "../store/copy/write.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import { hasTables } from "../store/sql.ts";
import type { WorkspaceState } from "./state.ts";

/** Stores a page of a copy. The first makes the tables. Only rows of the present format can be indexed. */
export function receivePage(state: WorkspaceState, page: Page, { index }: { index: boolean }) {
  const { sql, options } = state;
  return withoutForeignKeys(state, () => {
    if (!hasTables(sql)) createTables(sql, page.format, options.migrations);
    const expected = index ? WORKSPACE_MIGRATIONS.length : formatOf(sql).docket;
    if (page.format.docket !== expected || formatOf(sql).docket !== expected)
      throw new Refusal("conflict", "The server was updated during the copy. Start it again.");
    applyPage(sql, page);
    if (index) indexPage(sql, page);
  });
}

/** One transaction, in which rows may come and go in an order that a vendor's foreign keys would refuse. */
export async function withoutForeignKeys({ ctx, sql }: WorkspaceState, work: () => void) {
  // SQLite switches them only between transactions.
  await ctx.storage.sync();
  sql.run("PRAGMA foreign_keys = OFF");
  try {
    sql.atomically(work);
  } finally {
    await ctx.storage.sync();
    sql.run("PRAGMA foreign_keys = ON");
  }
}
