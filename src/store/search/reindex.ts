import { loadDocument } from "../documents/document.ts";
import type { Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { loadTask, wordsOf } from "../tasks/task.ts";
import { indexAll, SOURCE_NAMES, type Source, unindex, type Words } from "./index.ts";

// A migration that changes what the index holds lists each source in the table `reindexing`. Their
// rows are then replaced where they are, a step at a time, so search goes on working meanwhile.

const STEP_ROWS = 500;
const STEP_CHARACTERS = 500_000;

/** The words of a row of each source. One that was permanently deleted has none. */
const WORDS_OF: Record<Source, (sql: Sql, id: number) => Words | undefined> = {
  task(sql, id) {
    const task = loadTask(sql, id);
    return task?.purged_at === null ? wordsOf(task) : undefined;
  },
  note(sql, id) {
    const note = loadNote(sql, id);
    return note && { body: note.text };
  },
  piece: (sql, id) => sql.first<Words>("SELECT text AS body FROM pieces WHERE id = ?", id),
  document(sql, id) {
    const document = loadDocument(sql, id);
    return document?.purged_at === null ? { title: document.path } : undefined;
  },
};

/** Indexes some rows as they are now, and forgets those that are gone. */
export function reindexRows(sql: Sql, source: Source, ids: number[]): void {
  const rows = [];
  for (const id of ids) {
    const words = WORDS_OF[source](sql, id);
    if (words) rows.push({ id, ...words });
    else unindex(sql, source, id);
  }
  indexAll(sql, source, rows);
}

/** Has `reindexStep` go through every row. */
export function beginReindexing(sql: Sql): void {
  sql.insertAll(
    "reindexing",
    SOURCE_NAMES.map((source) => ({ source, done_through: 0 })),
  );
}

export function isReindexing(sql: Sql): boolean {
  return sql.first("SELECT 1 FROM reindexing LIMIT 1") !== undefined;
}

/** Indexes the next rows again. Returns whether any are left. */
export function reindexStep(sql: Sql): boolean {
  const pending = sql.all<{ source: Source; done_through: number }>("SELECT * FROM reindexing");
  let rowsLeft = STEP_ROWS;
  let charactersLeft = STEP_CHARACTERS;
  for (const { source, done_through } of pending) {
    const query = `SELECT id FROM ${source}s WHERE id > ? ORDER BY id LIMIT ${rowsLeft}`;
    const rows = [];
    let stoppedAt: number | undefined;
    for (const id of sql.column<number>(query, done_through)) {
      const words = WORDS_OF[source](sql, id);
      if (words) rows.push({ id, ...words });
      rowsLeft--;
      charactersLeft -= (words?.title?.length ?? 0) + (words?.body?.length ?? 0);
      if (rowsLeft > 0 && charactersLeft > 0) continue;
      stoppedAt = id;
      break;
    }
    indexAll(sql, source, rows);
    if (stoppedAt !== undefined) {
      sql.run("UPDATE reindexing SET done_through = ? WHERE source = ?", stoppedAt, source);
      return true;
    }
    sql.run("DELETE FROM reindexing WHERE source = ?", source);
  }
  return false;
}
