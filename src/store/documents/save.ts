import type { Action } from "../../model/change.ts";
import { Refusal } from "../../model/failure.ts";
import type { Original } from "../../model/file.ts";
import { documentRef, keyOf } from "../../model/item.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { byteLength, clip, fold } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Detail, record } from "../log.ts";
import { index, unindex } from "../search/index.ts";
import { followDocument } from "../spec/document-changes.ts";
import type { Sql } from "../sql.ts";
import { type Document, toRow } from "./document.ts";
import { vacateName, versionOnTaking } from "./names.ts";
import { spliceText } from "./pieces.ts";
import type { Splice } from "./splices.ts";
import { keepDelta } from "./versions.ts";

// Every logged edit of a document goes through this file, which keeps the log, the history and
// the drift of linked tasks in step.

export function insertDocument(
  tx: Writing,
  path: string,
  text: string,
  original: Original | null,
): Document {
  const id = tx.sql.number("SELECT max(id) FROM documents") + 1;
  const version = versionOnTaking(tx.sql, path, 0);
  const document: Document = {
    id,
    path,
    version,
    oldest_version: version,
    bytes: byteLength(text),
    created_at: tx.now,
    updated_at: tx.now,
    deleted_at: null,
    purged_at: null,
    last_entry: 0,
    original,
    layout: spliceText(tx.sql, id, [], [{ at: 0, remove: 0, insert: text }]).layout,
  };
  document.last_entry = record(tx, "document", document, "created");
  tx.sql.put("documents", toRow(document));
  index(tx.sql, "document", id, { title: path });
  tx.change.touched.add(keyOf(documentRef(path)));
  return document;
}

/** Stores the next version of a document. An update that changes nothing stores nothing. */
export function saveDocument(
  tx: Writing,
  before: Document,
  action: Action,
  { splices = [], ...edits }: Partial<Document> & { splices?: Splice[] },
): Document {
  const document = { ...before, ...edits, version: before.version + 1, updated_at: tx.now };
  passName(tx.sql, before, document);
  const fields: Detail["fields"] = {};
  if (document.original?.version !== before.original?.version && action !== "purged")
    fields.original = [before.original, document.original];
  if (action === "updated" && splices.length === 0 && !fields.original) return before;
  let reverse: Splice[] = [];
  if (splices.length > 0) {
    const spliced = spliceText(tx.sql, before.id, before.layout, splices);
    document.layout = spliced.layout;
    reverse = spliced.reverse;
    document.bytes += insertedBytes(splices) - insertedBytes(reverse);
    checkSize(document.bytes);
    keepDelta(tx.sql, document.id, document.version, reverse);
    fields.text = [sample(reverse), sample(splices)];
  }
  if (document.path !== before.path) unindex(tx.sql, "document", document.id);
  if (document.path !== before.path && action !== "purged") {
    index(tx.sql, "document", document.id, { title: document.path });
    fields.doc_id = [before.path, document.path];
  }

  document.last_entry = record(tx, "document", document, action, { fields });
  tx.sql.update("documents", document.id, toRow(before), toRow(document));
  followDocument(tx, before, document, reverse);
  tx.change.touched.add(keyOf(documentRef(before.path))).add(keyOf(documentRef(document.path)));
  return document;
}

/** Keeps version numbers apart when a document leaves a name or takes one. */
function passName(sql: Sql, before: Document, document: Document): void {
  const nameOf = ({ deleted_at, path }: Document) => (deleted_at === null ? fold(path) : undefined);
  if (nameOf(before) === nameOf(document)) return;
  if (before.deleted_at === null) vacateName(sql, before.path, before.version);
  if (document.deleted_at === null)
    document.version = versionOnTaking(sql, document.path, before.version);
}

/** Enough of an edit for history to show what it was about. */
function sample(splices: Splice[]): string {
  const parts = splices.slice(0, 3).map(({ insert }) => clip(insert, 200));
  return parts.filter(Boolean).join(" … ");
}

function insertedBytes(splices: Splice[]): number {
  return splices.reduce((sum, { insert }) => sum + byteLength(insert), 0);
}

export function checkSize(bytes: number): void {
  if (bytes <= LIMITS.documentBytes) return;
  const message = `A document holds at most ${formatBytes(LIMITS.documentBytes)}; this would make ${bytes} bytes. Continue in another document.`;
  throw new Refusal("limit_exceeded", message);
}
