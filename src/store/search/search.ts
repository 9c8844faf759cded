import { documentRef, type Ref, taskRef } from "../../model/item.ts";
import { type Status, taskId, taskNumber } from "../../model/task.ts";
import { loadDocument } from "../documents/document.ts";
import { lengthOf, readText } from "../documents/pieces.ts";
import type { Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { requireTask } from "../tasks/task.ts";
import { HitSections } from "./hit-section.ts";
import { SOURCES } from "./index.ts";
import { readQuery } from "./query.ts";
import { type Hit, Ranking } from "./ranking.ts";
import { type Scope, scopesOf } from "./scope.ts";
import { placeOf, SNIPPET_LENGTH, snippetAt } from "./snippet.ts";

export interface Found {
  ref: Ref;
  id: string;
  title: string;
  snippet: string;
  status?: Status;
  source_id?: string | undefined;
  section?: string | undefined;
}

/** Looks for every word, whole or as the beginning of one; failing that, for any of them. */
export function search(sql: Sql, query: string, scope: Scope, limit: number) {
  const { attempts, terms, beginnings } = readQuery(sql, query);
  const ranking = new Ranking(sql, scopesOf(sql, scope), limit);
  const namedTask = /^\s*[t#]/i.test(query) ? taskNumber(query) : undefined;
  if (namedTask !== undefined) ranking.addTask(namedTask);

  const fruitful = attempts.find(({ matches }) => {
    for (const match of matches) if (!ranking.isFull) ranking.add(match());
    return ranking.hits.length > 0;
  });
  const sections = new HitSections(sql);
  return {
    found: ranking.hits.flatMap((hit) =>
      hit.kind === "task" ? showTask(sql, hit, terms) : showDocument(sql, hit, terms, sections),
    ),
    partial: fruitful?.partial ?? false,
    hasTooManyHits: ranking.isCapped,
    hasTooManyWords: beginnings.isCapped,
  };
}

function showTask(sql: Sql, hit: Hit, terms: string[]): Found {
  const { id, title, status, source_id, description } = requireTask(sql, hit.item);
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

function showDocument(sql: Sql, hit: Hit, terms: string[], sections: HitSections): Found | [] {
  const document = loadDocument(sql, hit.item);
  if (!document) return [];
  const { path, layout } = document;
  const place = hit.source === SOURCES.piece ? layout.findIndex(([id]) => id === hit.row) : 0;
  const start = lengthOf(layout.slice(0, place));
  const end = lengthOf(layout.slice(0, place + 1));
  // A snippet may begin in the piece before.
  const lead = Math.min(start, SNIPPET_LENGTH);
  const text = readText(sql, layout, start - lead, end);
  const at = placeOf(text.slice(lead), terms);
  return {
    ref: documentRef(path),
    id: path,
    title: path,
    section: at === undefined ? undefined : sections.nameAt(layout, start + at, end),
    snippet: snippetAt(text, lead + (at ?? 0)),
  };
}
