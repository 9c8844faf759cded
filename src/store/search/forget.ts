import type { Sql } from "../sql.ts";

// Deleting a row hides its words from search at once, but FTS5 keeps them until their segment is
// merged. After a permanent delete, all segments are therefore merged into one: at once in a small
// index, and otherwise in steps on the alarm. https://sqlite.org/fts5.html#the_merge_command
// The table `forgetting` says whether such a merge is 'running', and whether one is 'due'.

/** A page of the index is about 4 KB. */
const STEP_PAGES = 64;

export function forgetDeletedWords(sql: Sql): void {
  const isLarge = sql.first(`SELECT 1 FROM search_data LIMIT 1 OFFSET ${STEP_PAGES * 2}`);
  if (isLarge) {
    sql.run("INSERT OR IGNORE INTO forgetting VALUES ('due')");
    return;
  }
  addEmptySegment(sql);
  sql.run("INSERT INTO search (search) VALUES ('optimize')");
}

export function isForgetting(sql: Sql): boolean {
  return sql.first("SELECT 1 FROM forgetting LIMIT 1") !== undefined;
}

/** Merges some pages. Returns whether any are left. */
export function forgetStep(sql: Sql): boolean {
  const merges = sql.column<"due" | "running">("SELECT merge FROM forgetting");
  if (merges.length === 0) return false;
  // A running merge may have copied words that were deleted since, so the next waits for its end.
  if (merges.includes("running")) {
    // The first half may go to small merges that writes have made due since the last step.
    const isUnfinished = merge(sql, STEP_PAGES) && merge(sql, STEP_PAGES);
    if (!isUnfinished) sql.run("DELETE FROM forgetting WHERE merge = 'running'");
    return isUnfinished || merges.includes("due");
  }
  addEmptySegment(sql);
  // FTS5 would put the large merge aside for a few new segments, and by default leave those too.
  sql.run("INSERT INTO search (search, rank) VALUES ('usermerge', 2)");
  merge(sql, -STEP_PAGES);
  sql.run("UPDATE forgetting SET merge = 'running'");
  return true;
}

/** A negative number begins a merge of all segments. Returns whether there was work to do. */
function merge(sql: Sql, pages: number): boolean {
  const changes = () => sql.number("SELECT total_changes()");
  const before = changes();
  sql.run(`INSERT INTO search (search, rank) VALUES ('merge', ${pages})`);
  return changes() - before >= 2;
}

/** Without a new segment, FTS5 may only go on with a merge that began before the delete. No item has the id 0. */
function addEmptySegment(sql: Sql): void {
  sql.run("INSERT INTO search (rowid, title) VALUES (0, 'x')");
  sql.run("DELETE FROM search WHERE rowid = 0");
}
