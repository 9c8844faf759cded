import { Refusal } from "../../model/failure.ts";
import { fold, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import {
  checkVersion,
  type Document,
  documentsNamed,
  findDocument,
  loadDocument,
  missingDocument,
} from "./document.ts";
import { displacedNamed, forgetDisplaced } from "./names.ts";
import { copyOriginal, originalAt } from "./originals.ts";
import { readText } from "./pieces.ts";
import { saveDocument } from "./save.ts";
import { splicesBetween } from "./splices.ts";
import { requireVersion, textAt } from "./versions.ts";
import { createDocument, firstVersionOf } from "./write.ts";

export interface DocumentRestore {
  version?: number | undefined;
  new_doc_id?: string | undefined;
  expected_version?: number | undefined;
}

/** Brings a document back from the trash, or makes one of its versions the newest. */
export function restoreDocument(tx: Writing, path: string, request: DocumentRestore): Document {
  const { sql } = tx;
  const { version, new_doc_id } = request;
  const rows = documentsNamed(sql, path);
  const live = rows.find(({ deleted_at }) => deleted_at === null);
  if (live && version !== undefined && new_doc_id === undefined) {
    checkVersion(live, request.expected_version);
    return saveDocument(tx, live, "updated", editsBackTo(sql, live, version));
  }

  const trashed = rows.flatMap(({ id, version, deleted_at }) =>
    deleted_at === null ? [] : { document: id, version, deleted_at },
  );
  const deletions = [...trashed, ...displacedNamed(sql, path)].sort(
    (a, b) => b.deleted_at - a.deleted_at || b.version - a.version,
  );
  const deletion =
    deletions.find((one) => one.version === version) ??
    (live && version ? undefined : deletions[0]);
  const document = deletion ? loadDocument(sql, deletion.document) : live;
  if (!document) throw missingDocument(sql, path);
  if (!deletion && version === undefined) {
    throw new Refusal("conflict", `${quote(document.path)} is not in the trash.`, {
      advice: "To go back to an earlier version of it, send version.",
      doc_id: document.path,
    });
  }

  const name = new_doc_id ?? (fold(document.path) === fold(path) ? document.path : path);
  requireFreeName(sql, name);
  if (document.deleted_at !== null && deletion?.version === document.version) {
    const edits = version === undefined ? {} : editsBackTo(sql, document, version);
    return saveDocument(tx, document, "restored", { path: name, deleted_at: null, ...edits });
  }
  // Its row is another document's now, so it comes back as a copy, and its history stays behind.
  if (deletion) forgetDisplaced(sql, document.id, deletion.version);
  return copyVersion(tx, document, version ?? deletion?.version ?? document.version, name);
}

/** Makes a new document of the text and the file of one version. */
function copyVersion(tx: Writing, source: Document, version: number, name: string): Document {
  const text = keptText(tx.sql, source, version);
  const file = originalAt(tx.sql, source, version);
  if (!file) return createDocument(tx, name, text);
  const original = { ...file, version: firstVersionOf(tx.sql, name) };
  const copy = createDocument(tx, name, text, original);
  const from = { document: source.id, version: file.version };
  copyOriginal(tx.sql, from, { document: copy.id, version: original.version });
  return copy;
}

function requireFreeName(sql: Sql, path: string): void {
  const taken = findDocument(sql, path);
  if (!taken) return;
  throw new Refusal("conflict", `Another document is now named ${quote(taken.path)}.`, {
    advice: "Restore it under an unused name, given as new_doc_id.",
    reason: "name_taken",
    argument: "new_doc_id",
    doc_id: taken.path,
  });
}

function keptText(sql: Sql, document: Document, version: number): string {
  requireVersion(document, version);
  return textAt(sql, document, version);
}

function editsBackTo(sql: Sql, document: Document, version: number) {
  const splices = splicesBetween(readText(sql, document.layout), keptText(sql, document, version));
  return { splices, original: originalAt(sql, document, version) };
}
