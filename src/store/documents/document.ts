import { withoutRoot } from "../../model/document.ts";
import { Refusal } from "../../model/failure.ts";
import type { Original } from "../../model/file.ts";
import { fold, nearest, quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Sql } from "../sql.ts";
import type { Layout } from "./pieces.ts";

export interface Document {
  id: number;
  /** What callers know as `doc_id`. */
  path: string;
  version: number;
  /** History before this version has expired. */
  oldest_version: number;
  bytes: number;
  created_at: number;
  updated_at: number;
  deleted_at: number | null;
  purged_at: number | null;
  last_entry: number;
  original: Original | null;
  layout: Layout;
}

/** How many names on each side of a missing one are weighed as suggestions. */
const NEIGHBOURS = 1000;

export function toRow(document: Document) {
  return {
    ...document,
    path_key: fold(document.path),
    original: document.original && JSON.stringify(document.original),
    layout: JSON.stringify(document.layout),
  };
}

function select(sql: Sql, where: string, value: string | number): Document[] {
  const rows = sql.all<ReturnType<typeof toRow>>(
    `SELECT id, path, version, oldest_version, bytes, created_at, updated_at, deleted_at, purged_at, last_entry, original, layout
     FROM documents WHERE ${where} ORDER BY deleted_at IS NOT NULL, last_entry DESC`,
    value,
  );
  return rows.map((row) => ({
    ...row,
    original: row.original && JSON.parse(row.original),
    layout: JSON.parse(row.layout),
  }));
}

/** Finds a document in the trash too. */
export function loadDocument(sql: Sql, id: number): Document | undefined {
  return select(sql, "id = ?", id)[0];
}

/** The document of this name, if there is one, followed by any in the trash, latest first. */
export function documentsNamed(sql: Sql, path: string): Document[] {
  return select(sql, "path_key = ?", fold(path));
}

export function findDocument(sql: Sql, path: string): Document | undefined {
  return documentsNamed(sql, path).find((document) => document.deleted_at === null);
}

export function requireDocument(sql: Sql, path: string): Document {
  const document = findDocument(sql, path);
  if (document) return document;
  throw missingDocument(sql, path);
}

/** Reads `spec.md` or `spec.md#Heading`. Both parts may hold a #, so the longest id that exists wins. */
export function findDocumentPart(
  sql: Sql,
  name: string,
): [Document, section: string | undefined] | undefined {
  const parts = withoutRoot(name).split("#");
  for (let count = parts.length; count > 0; count--) {
    const document = findDocument(sql, parts.slice(0, count).join("#"));
    if (document) return [document, parts.slice(count).join("#").trim() || undefined];
  }
  return undefined;
}

export function requireDocumentPart(sql: Sql, name: string) {
  const part = findDocumentPart(sql, name);
  if (part) return part;
  throw missingDocument(sql, name);
}

export function missingDocument(sql: Sql, path: string): Refusal {
  const side = (test: string, order: string) =>
    sql.column<string>(
      `SELECT path FROM documents WHERE path_key ${test} ? AND deleted_at IS NULL
       ORDER BY path_key ${order} LIMIT ${NEIGHBOURS}`,
      fold(path),
    );
  const near = nearest(path, [...side("<", "DESC"), ...side(">", "ASC")], 3).map(quote);
  const suggestion = near.length > 0 ? ` Did you mean ${near.join(" or ")}?` : "";
  const listing = suggestion ? "" : " list_documents shows the documents that exist.";

  const [trashed] = documentsNamed(sql, path);
  if (trashed) {
    return new Refusal("not_found", `The document ${quote(path)} is in the trash.`, {
      advice: `restore brings it back, as does undo.${suggestion}${listing}`,
      reason: "in_trash",
      doc_id: trashed.path,
      deleted_at: iso(trashed.deleted_at),
    });
  }
  return new Refusal("not_found", `The document ${quote(path)} does not exist.${suggestion}`, {
    advice: listing.trim(),
    reason: "no_such_document",
    doc_id: path,
  });
}

export function checkVersion(document: Document, expected: number | undefined): void {
  const { path, version, bytes } = document;
  if (expected === undefined || expected === version) return;
  const problem = `${quote(path)} is at version ${version} (${bytes} bytes), not ${expected}.`;
  throw new Refusal("conflict", problem, {
    advice: `Read it again, then repeat your change with expected_version ${version}.`,
    reason: "stale_version",
    doc_id: path,
    current_version: version,
  });
}
