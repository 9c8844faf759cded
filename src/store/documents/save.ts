import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { byteLength } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Action, type Detail, record } from "../log.ts";
import { keepDelta } from "./deltas.ts";
import { type Document, toRow } from "./document.ts";
import { spliceText } from "./pieces.ts";
import type { Splice } from "./splices.ts";

// Every write of a document goes through this file, which keeps the log and the history in step.

export function insertDocument(tx: Writing, path: string, text: string): Document {
  const id = tx.sql.number("SELECT max(id) FROM documents") + 1;
  const document: Document = {
    id,
    path,
    version: 1,
    bytes: byteLength(text),
    created_at: tx.now,
    updated_at: tx.now,
    deleted_at: null,
    purged_at: null,
    last_entry: 0,
    layout: spliceText(tx.sql, id, [], [{ at: 0, remove: 0, insert: text }]).layout,
  };
  document.last_entry = record(tx, "document", document, "created");
  tx.sql.insert("documents", toRow(document));
  return document;
}

/** Stores the next version of a document. An update that changes nothing stores nothing. */
export function saveDocument(
  tx: Writing,
  before: Document,
  action: Action,
  { splices = [], ...edits }: Partial<Document> & { splices?: Splice[] },
): Document {
  if (action === "updated" && splices.length === 0) return before;
  const document = { ...before, ...edits, version: before.version + 1, updated_at: tx.now };
  if (splices.length > 0) {
    const { layout, reverse } = spliceText(tx.sql, before.id, before.layout, splices);
    document.layout = layout;
    document.bytes += insertedBytes(splices) - insertedBytes(reverse);
    checkSize(document.bytes);
    keepDelta(tx.sql, document.id, document.version, reverse);
  }
  const detail: Detail =
    action === "renamed" ? { fields: { doc_id: [before.path, document.path] } } : {};
  document.last_entry = record(tx, "document", document, action, detail);
  tx.sql.update("documents", document.id, toRow(before), toRow(document));
  return document;
}

function insertedBytes(splices: Splice[]): number {
  return splices.reduce((sum, { insert }) => sum + byteLength(insert), 0);
}

export function checkSize(bytes: number): void {
  if (bytes <= LIMITS.documentBytes) return;
  const message = `A document holds at most ${formatBytes(LIMITS.documentBytes)}; this would make ${bytes} bytes. Continue in another document.`;
  throw new Refusal("limit_exceeded", message);
}
