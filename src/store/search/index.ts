import { ROWID, type Sql } from "../sql.ts";
import { indexable } from "./words.ts";

/** One index serves four tables: a row's id is its source's id, times four, plus one of these. */
export const SOURCES = { task: 0, note: 1, piece: 2, document: 3 } as const;
export type Source = keyof typeof SOURCES;
// Object.keys forgets the type of the keys.
export const SOURCE_NAMES = Object.keys(SOURCES) as Source[];

export interface Words {
  title?: string | undefined;
  body?: string | undefined;
}

export function index(sql: Sql, source: Source, id: number, text: Words) {
  sql.run(
    `INSERT INTO search (rowid, title, body) VALUES (${ROWID}, ?, ?)`,
    id * 4 + SOURCES[source],
    indexable(text.title ?? ""),
    indexable(text.body ?? ""),
  );
}

/** As `index`, for many rows, which replace any of the same id. */
export function indexAll(sql: Sql, source: Source, texts: (Words & { id: number })[]): void {
  const rows = texts.map(({ id, title = "", body = "" }) => ({
    rowid: id * 4 + SOURCES[source],
    title: indexable(title),
    body: indexable(body),
  }));
  sql.insertAll("search", rows);
}

export function unindex(sql: Sql, source: Source, id: number): void {
  sql.run(`DELETE FROM search WHERE rowid = ${ROWID}`, id * 4 + SOURCES[source]);
}

export function clearIndex(sql: Sql): void {
  sql.run("INSERT INTO search (search) VALUES ('delete-all')");
}
