import { Refusal } from "../../model/failure.ts";
import type { Upload } from "../../model/file.ts";
import { checksum, quote } from "../../model/text.ts";
import type { Reading, Writing } from "../context.ts";
import { checkVersion, type Document, documentsNamed, requireDocument } from "./document.ts";
import { keepOriginal, originalAt } from "./originals.ts";
import { readText } from "./pieces.ts";
import { saveDocument } from "./save.ts";
import { splicesBetween } from "./splices.ts";
import { requireVersion, textAt } from "./versions.ts";
import { createDocument, firstVersionOf } from "./write.ts";

/** Stores a file and its text as a new document, or as the next version of one. */
export function uploadDocument(tx: Writing, upload: Upload): Document {
  const { doc_id, file, media_type, sha256, text, kept } = upload;
  const [before] = documentsNamed(tx.sql, doc_id);
  const isTaken = before?.deleted_at === null;
  const version = isTaken ? before.version + 1 : firstVersionOf(tx.sql, doc_id);
  const text_sum = checksum(text);
  const original = { version, media_type, bytes: file.length, sha256, text_sum, kept };

  const current = isTaken ? readText(tx.sql, before.layout) : "";
  if (isTaken && before.original?.sha256 === sha256 && current === text) return before;

  let document: Document;
  if (isTaken && !upload.create_only) {
    if (current !== text) refuseLostEdits(before, current, upload.expected_version);
    checkVersion(before, upload.expected_version);
    const splices = splicesBetween(current, text);
    document = saveDocument(tx, before, "updated", { splices, original });
  } else document = createDocument(tx, doc_id, text, original);
  keepOriginal(tx.sql, document.id, version, file);
  return document;
}

function refuseLostEdits(document: Document, text: string, expected: number | undefined): void {
  if (expected !== undefined || document.original?.text_sum === checksum(text)) return;
  const why = document.original ? "has been edited since it was uploaded" : "was written here";
  const problem = `The text of ${quote(document.path)} ${why}, and this file would replace it.`;
  throw new Refusal("conflict", problem, {
    advice: `Upload under another id; or, to replace it and keep the edits only in its history, send expected_version=${document.version}.`,
    reason: "would_lose_edits",
    doc_id: document.path,
    current_version: document.version,
  });
}

/** What a download sends: the original, or the text of a document that has none. */
export function findFile({ sql }: Reading, path: string, wanted: number | undefined) {
  const document = requireDocument(sql, path);
  const version = wanted ?? document.version;
  requireVersion(document, version);
  const original = originalAt(sql, document, version);
  const text = original ? "" : textAt(sql, document, version);
  return { id: document.id, path: document.path, original, text };
}
