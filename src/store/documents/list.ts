import { z } from "zod";
import { type DocumentRow, withoutRoot } from "../../model/document.ts";
import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cappedCount, cursors, fillPage, MOST_COMPLETIONS, total } from "../paging.ts";
import type { Document } from "./document.ts";

type Row = Pick<
  Document,
  "id" | "path" | "version" | "bytes" | "created_at" | "updated_at" | "deleted_at"
> & {
  path_key: string;
  media_type: string | null;
};

interface Query {
  prefix?: string;
  uid?: string;
  trash?: boolean;
  shallow?: boolean;
  limit?: number;
  cursor?: string;
}

/** Sorts after every character, which makes a prefix into a range. LIKE allows only 50 bytes. */
const HIGHEST = "\u{10FFFF}";
const COLUMNS =
  "id, path, path_key, version, bytes, created_at, updated_at, deleted_at, original ->> 'media_type' AS media_type";
const IN_RANGE =
  "documents INDEXED BY live_documents WHERE path_key >= ? AND path_key < ? AND deleted_at IS NULL";
/** The two parts of the trash. A displaced document has no time of creation of its own, so its version keeps its uid apart. */
const TRASH_PARTS = [
  `SELECT ${COLUMNS} FROM documents INDEXED BY documents_in_trash WHERE deleted_at IS NOT NULL AND purged_at IS NULL`,
  `SELECT document AS id, path, path_key, version, bytes, version AS created_at, deleted_at AS updated_at,
     deleted_at, NULL AS media_type FROM displaced`,
].map((part) => `(${part}) WHERE path_key >= ? AND path_key < ?`);
const LATEST_FIRST = "ORDER BY deleted_at DESC, id DESC, version DESC";

function documentRow(row: Row): DocumentRow {
  return {
    doc_id: row.path,
    uid: `${row.id}-${row.created_at.toString(36)}`,
    version: row.version,
    bytes: row.bytes,
    updated_at: iso(row.updated_at),
    deleted_at: iso(row.deleted_at),
    media_type: row.media_type ?? undefined,
  };
}

interface Listing {
  documents: DocumentRow[];
  folders?: string[];
  total: number;
  total_is_lower_bound?: boolean;
  next_cursor?: string | undefined;
}

export function listDocuments(db: Reading, query: Query): Listing {
  const { limit = LIMITS.defaultPageRows } = query;
  const prefix = fold(withoutRoot(query.prefix ?? ""));
  if (query.uid) return findByUid(db, query.uid, query.trash === true);
  if (query.trash) return listTrash(db, prefix, limit, query.cursor);

  const pages = cursors(db, query.shallow ? ["folder", prefix] : ["documents", prefix], z.string());
  const after = pages.read(query.cursor);
  const rowsFrom = (start: string, count: number) =>
    db.sql.all<Row>(
      `SELECT ${COLUMNS} FROM ${IN_RANGE} ORDER BY path_key LIMIT ${count}`,
      start,
      prefix + HIGHEST,
    );

  // In a shallow list, the first document of a folder stands for it, and the rest of the folder is passed over.
  const depth = prefix.split("/").length;
  const folderOf = (path: string) => {
    const parts = path.split("/");
    return query.shallow && parts.length > depth
      ? `${parts.slice(0, depth).join("/")}/`
      : undefined;
  };
  const past = (key: string) => (folderOf(key) ? folderOf(key) + HIGHEST : `${key}\u0001`);
  const rows: Row[] = [];
  for (let start = after === undefined ? prefix : past(after); rows.length <= limit; ) {
    const found = rowsFrom(start, query.shallow ? 1 : limit + 1);
    rows.push(...found);
    if (!found[0] || !query.shallow) break;
    start = past(found[0].path_key);
  }

  const { items, last } = fillPage(rows, limit, documentRow);
  return {
    documents: items.filter(({ doc_id }) => !folderOf(doc_id)),
    folders: query.shallow ? items.flatMap(({ doc_id }) => folderOf(doc_id) ?? []) : undefined,
    ...total(cappedCount(db, IN_RANGE, [prefix, prefix + HIGHEST])),
    next_cursor: last && pages.write(last.path_key),
  };
}

function findByUid({ sql }: Reading, uid: string, inTrash: boolean): Listing {
  const query = `SELECT ${COLUMNS} FROM documents WHERE id = ? AND purged_at IS NULL AND (deleted_at NOT NULL) = ?`;
  const rows = sql.all<Row>(query, Number.parseInt(uid, 10) || 0, Number(inTrash));
  const documents = rows.map(documentRow).filter((row) => row.uid === uid);
  return { documents, total: documents.length };
}

/** The latest deletion comes first. */
function listTrash(
  db: Reading,
  prefix: string,
  limit: number,
  cursor: string | undefined,
): Listing {
  const pages = cursors(db, ["trash", prefix], z.tuple([z.number(), z.int(), z.int()]));
  const range = [prefix, prefix + HIGHEST];
  const position = pages.read(cursor) ?? [Number.MAX_SAFE_INTEGER, 0, 0];
  const firstRows = `${LATEST_FIRST} LIMIT ${limit + 1}`;
  const pageOfEach = TRASH_PARTS.map(
    (part) =>
      `SELECT * FROM (SELECT * FROM ${part} AND (deleted_at, id, version) < (?, ?, ?) ${firstRows})`,
  );
  const rows = db.sql.all<Row>(
    `${pageOfEach.join(" UNION ALL ")} ${firstRows}`,
    ...TRASH_PARTS.flatMap(() => [...range, ...position]),
  );
  const count = TRASH_PARTS.reduce((sum, part) => sum + cappedCount(db, part, range), 0);
  const { items, last } = fillPage(rows, limit, documentRow);
  return {
    documents: items,
    ...total(count),
    next_cursor: last && pages.write([last.deleted_at ?? 0, last.id, last.version]),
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
