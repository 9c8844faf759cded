import { authorOf, type Writing } from "../context.ts";
import { index, indexAll, unindex } from "../search/index.ts";
import type { Sql } from "../sql.ts";

export type StoredNote = {
  id: number;
  at: number;
  author: string;
  /** The credential's name, if `author` is a name that an agent or an imported file gave. */
  credential: string | null;
  text: string;
  interrupt: number;
  /** When the task's holder was told of it. */
  told_at: number | null;
};

/** An imported note keeps its own author and time. */
export function addNote(
  tx: Writing,
  task: number,
  text: string,
  given: Partial<Pick<StoredNote, "author" | "at" | "interrupt">> = {},
): number {
  const { name, credential } =
    given.author === undefined ? authorOf(tx) : { name: given.author, credential: tx.actor.name };
  const { at = tx.now, interrupt = 0 } = given;
  const author_id = given.author === undefined ? tx.actor.id : null;
  const id = tx.sql.insert("notes", {
    task,
    at,
    author: name,
    author_id,
    credential,
    text,
    interrupt,
  });
  index(tx.sql, "note", id, { body: text });
  return id;
}

export function storeNotes(
  sql: Sql,
  notes: (Omit<StoredNote, "interrupt" | "told_at"> & { task: number })[],
): void {
  sql.insertAll("notes", notes);
  indexAll(
    sql,
    "note",
    notes.map(({ id, text }) => ({ id, body: text })),
  );
}

export function loadNote(sql: Sql, id: number | null | undefined): StoredNote | undefined {
  return id ? sql.first<StoredNote>("SELECT * FROM notes WHERE id = ?", id) : undefined;
}

/** Newest first, starting at the note `from`. */
export function latestNotes(sql: Sql, task: number, from: number, limit: number): StoredNote[] {
  return sql.all<StoredNote>(
    `SELECT * FROM notes WHERE task = ? AND id <= ? AND NOT removed
     ORDER BY id DESC LIMIT ${limit}`,
    task,
    from,
  );
}

/** Undo hides a note, so that it can be brought back. Returns whether that changed anything. */
export function setNoteRemoved(sql: Sql, id: number, removed: boolean): boolean {
  const query = "UPDATE notes SET removed = ?1 WHERE id = ?2 AND removed != ?1 RETURNING id";
  return sql.all(query, Number(removed), id).length > 0;
}

export function eraseNotes(
  sql: Sql,
  where: "task = ?" | "id = ?" | "id = ? AND removed",
  value: number,
): void {
  for (const id of sql.column<number>(`DELETE FROM notes WHERE ${where} RETURNING id`, value)) {
    unindex(sql, "note", id);
    sql.run("DELETE FROM mentions WHERE note = ?", id);
  }
}
