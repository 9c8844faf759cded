import { documentRef, type Ref, taskRef } from "../../model/item.ts";
import { type Status, taskId, taskNumber } from "../../model/task.ts";
import { loadDocument } from "../documents/document.ts";
import { lengthOf, readText } from "../documents/pieces.ts";
import { sectionAt } from "../documents/sections.ts";
import type { Clause, Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { loadTask, requireTask } from "../tasks/task.ts";
import { SOURCES } from "./index.ts";
import { readQuery } from "./query.ts";
import { type Scope, scopeTest } from "./scope.ts";
import { placeOf, snippetAt } from "./snippet.ts";

export interface Found {
  ref: Ref;
  id: string;
  title: string;
  snippet: string;
  status?: Status;
  source_id?: string | undefined;
  section?: string | undefined;
}

/** An item, and the row of the index that matched it best. */
interface Hit {
  source: number;
  row: number;
  task: number | null;
  document: number | null;
}

const TITLE_WEIGHT = 5;

function hitsOf(sql: Sql, match: string, inScope: Clause, limit: number): Hit[] {
  const { task, note, piece, document } = SOURCES;
  return sql.all<Hit>(
    `WITH hits AS MATERIALIZED (
       SELECT rowid % 4 AS source, rowid / 4 AS row, bm25(search, ${TITLE_WEIGHT}, 1) AS score
       FROM search WHERE search MATCH ?
     )
     SELECT source, row, min(score) AS best, task, document FROM (
       SELECT source, row, score, tasks.id AS task, documents.id AS document
       FROM hits
       LEFT JOIN tasks ON tasks.deleted_at IS NULL AND tasks.id = CASE source
         WHEN ${task} THEN row
         WHEN ${note} THEN (SELECT task FROM notes WHERE id = row AND NOT removed) END
       LEFT JOIN documents ON documents.deleted_at IS NULL AND documents.id = CASE source
         WHEN ${document} THEN row
         WHEN ${piece} THEN (SELECT document FROM pieces WHERE id = row) END
     ) AS hit
     WHERE ${inScope.sql}
     GROUP BY task, document ORDER BY best LIMIT ${limit}`,
    match,
    ...inScope.values,
  );
}

/** Looks for every word, whole or as the beginning of one; failing that, for any of them. */
export function search(sql: Sql, query: string, scope: Scope, limit: number) {
  const { attempts, terms } = readQuery(query);
  const inScope = scopeTest(sql, scope);
  const hits = namedTask(sql, query, inScope);
  const isNew = (hit: Hit) =>
    !hits.some(({ task, document }) => task === hit.task && document === hit.document);
  for (const { matches, partial } of attempts) {
    for (const match of matches) {
      if (hits.length < limit) hits.push(...hitsOf(sql, match, inScope, limit).filter(isNew));
    }
    if (hits.length === 0) continue;
    return { found: hits.slice(0, limit).flatMap((hit) => show(sql, hit, terms)), partial };
  }
  return { found: [], partial: false };
}

function namedTask(sql: Sql, query: string, inScope: Clause): Hit[] {
  const task = /^\s*[t#]/i.test(query) ? loadTask(sql, taskNumber(query) ?? 0) : undefined;
  if (task?.deleted_at !== null) return [];
  const hit = `SELECT ${SOURCES.task} AS source, id AS row, id AS task, NULL AS document FROM tasks WHERE id = ?`;
  return sql.all<Hit>(
    `SELECT * FROM (${hit}) AS hit WHERE ${inScope.sql}`,
    task.id,
    ...inScope.values,
  );
}

function show(sql: Sql, hit: Hit, terms: string[]): Found | [] {
  if (hit.task !== null) {
    const { id, title, status, source_id, description } = requireTask(sql, hit.task);
    const body = hit.source === SOURCES.note ? (loadNote(sql, hit.row)?.text ?? "") : description;
    const text = (body || title).normalize();
    return {
      ref: taskRef(id),
      id: taskId(id),
      title,
      status,
      source_id: source_id ?? undefined,
      snippet: snippetAt(text, placeOf(text, terms)),
    };
  }
  const document = loadDocument(sql, hit.document ?? 0);
  if (!document) return [];
  const { path, layout } = document;
  const place = hit.source === SOURCES.piece ? layout.findIndex(([id]) => id === hit.row) : 0;
  const upToPiece = readText(sql, layout.slice(0, place + 1));
  const start = lengthOf(layout.slice(0, place));
  const at = placeOf(upToPiece.slice(start), terms);
  const section = at === undefined ? undefined : sectionAt(upToPiece, start + at);
  return {
    ref: documentRef(path),
    id: path,
    title: path,
    section,
    snippet: snippetAt(upToPiece, start + (at ?? 0)),
  };
}
