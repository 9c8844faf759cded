import { z } from "zod";
import { type DocumentRow, withoutRoot } from "../../model/document.ts";
import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cappedCount, cursors, fillPage, MOST_COMPLETIONS, total } from "../paging.ts";
import type { Document } from "./document.ts";

type Row = Pick<Document, "path" | "version" | "bytes" | "updated_at"> & {
  media_type: string | null;
};

const Position = z.string();
/** Sorts after every character, which makes a prefix into a range. LIKE allows only 50 bytes. */
const HIGHEST = "\u{10FFFF}";
const IN_RANGE = "documents WHERE path_key >= ? AND path_key < ? AND deleted_at IS NULL";

function documentRow({ path, version, bytes, updated_at, media_type }: Row): DocumentRow {
  return {
    doc_id: path,
    version,
    bytes,
    updated_at: iso(updated_at),
    media_type: media_type ?? undefined,
  };
}

export function listDocuments(
  db: Reading,
  query: { prefix?: string; limit?: number; cursor?: string },
) {
  const { limit = LIMITS.defaultPageRows } = query;
  const prefix = fold(withoutRoot(query.prefix ?? ""));
  const pages = cursors(db, ["documents", prefix], Position);
  const after = pages.read(query.cursor);
  const rows = db.sql.all<Row>(
    `SELECT path, version, bytes, updated_at, original ->> 'media_type' AS media_type
     FROM ${IN_RANGE} ORDER BY path_key LIMIT ${limit + 1}`,
    after === undefined ? prefix : `${after}\u0001`,
    prefix + HIGHEST,
  );
  const { items, last } = fillPage(rows, limit, documentRow);
  return {
    documents: items,
    ...total(cappedCount(db, IN_RANGE, [prefix, prefix + HIGHEST])),
    next_cursor: last && pages.write(fold(last.path)),
  };
}

/** The first document ids that start with what has been typed. */
export function completeDocId(db: Reading, typed: string) {
  const { documents, next_cursor } = listDocuments(db, {
    prefix: typed,
    limit: MOST_COMPLETIONS,
  });
  return { values: documents.map(({ doc_id }) => doc_id), hasMore: next_cursor !== undefined };
}
