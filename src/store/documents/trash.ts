import type { Writing } from "../context.ts";
import { type Entry, eraseHistory } from "../log.ts";
import { eraseReplies } from "../replies.ts";
import { forgetDeletedWords } from "../search/forget.ts";
import { unindex } from "../search/index.ts";
import { eraseAnchors } from "../spec/document-changes.ts";
import type { Sql } from "../sql.ts";
import { type Document, documentsNamed, loadDocument, missingDocument, toRow } from "./document.ts";
import { forgetDisplaced } from "./names.ts";
import { eraseOriginals, expireOriginal } from "./originals.ts";
import { erasePieces } from "./pieces.ts";
import { saveDocument } from "./save.ts";
import { eraseDeltas } from "./versions.ts";

export function trashDocument(tx: Writing, document: Document): Document {
  return saveDocument(tx, document, "deleted", { deleted_at: tx.now });
}

function emptied(now: number) {
  return {
    path: "",
    bytes: 0,
    layout: [],
    original: null,
    last_entry: 0,
    deleted_at: now,
    purged_at: now,
  };
}

/** Removes all that the documents of this name held, in the trash or not, their names included. */
export function purgeDocument(tx: Writing, path: string): void {
  const documents = documentsNamed(tx.sql, path);
  if (documents.length === 0) throw missingDocument(tx.sql, path);
  for (const document of documents) {
    saveDocument(tx, document, "purged", emptied(tx.now));
    erasePieces(tx.sql, document.layout);
    eraseDeltas(tx.sql, document.id);
    eraseAnchors(tx.sql, document.id);
    forgetDisplaced(tx.sql, document.id);
    eraseOriginals(tx.sql, document.id);
    const names = new Set([document.path, ...eraseHistory(tx.sql, document)]);
    for (const name of names) eraseReplies(tx.sql, name);
  }
  forgetDeletedWords(tx.sql);
}

/** Drops the version before an expiring entry. If the entry put it in the trash, the document is emptied. */
export function expireDocumentEntry(sql: Sql, entry: Entry, now: number): void {
  sql.run("DELETE FROM deltas WHERE document = ? AND version = ?", entry.item, entry.version);
  sql.run("UPDATE documents SET oldest_version = ? WHERE id = ?", entry.version, entry.item);
  forgetDisplaced(sql, entry.item, entry.version);
  const document = loadDocument(sql, entry.item);
  if (!document) return;
  expireOriginal(sql, document, entry);
  if (entry.action === "deleted" && document.last_entry === entry.seq)
    emptyDocument(sql, document, now);
}

/** Removes all that a document in the trash holds, with no entry in the log. */
export function emptyDocument(sql: Sql, document: Document, now: number): void {
  sql.update("documents", document.id, toRow(document), toRow({ ...document, ...emptied(now) }));
  erasePieces(sql, document.layout);
  eraseOriginals(sql, document.id);
  eraseAnchors(sql, document.id);
  unindex(sql, "document", document.id);
}
