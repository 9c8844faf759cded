import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";

export interface StoredNote {
  id: number;
  at: number;
  author: string;
  text: string;
}

export function addNote(tx: Writing, task: number, text: string): number {
  return tx.sql.insert("notes", { task, at: tx.now, author: tx.actor.name, text });
}

/** Newest first, starting at the note `from`. */
export function latestNotes(sql: Sql, task: number, from: number, limit: number): StoredNote[] {
  return sql.all<StoredNote>(
    `SELECT id, at, author, text FROM notes WHERE task = ? AND id <= ? ORDER BY id DESC LIMIT ${limit}`,
    task,
    from,
  );
}

export function eraseNotes(sql: Sql, task: number): void {
  sql.run("DELETE FROM notes WHERE task = ?", task);
}
