import { loadDocument } from "../documents/document.ts";
import type { Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { loadTask, wordsOf } from "../tasks/task.ts";
import { indexAll, type Source, type Words } from "./index.ts";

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
  note: (sql, id) => ({ body: loadNote(sql, id)?.text }),
  piece: (sql, id) => ({ body: sql.column<string>("SELECT text FROM pieces WHERE id = ?", id)[0] }),
  document(sql, id) {
    const document = loadDocument(sql, id);
    return document?.purged_at === null ? { title: document.path } : undefined;
  },
};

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
