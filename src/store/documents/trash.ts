import type { Writing } from "../context.ts";
import { eraseHistory } from "../log.ts";
import { eraseReplies } from "../replies.ts";
import { eraseDeltas } from "./deltas.ts";
import { type Document, documentsNamed, missingDocument } from "./document.ts";
import { erasePieces } from "./pieces.ts";
import { saveDocument } from "./save.ts";

export function trashDocument(tx: Writing, document: Document): Document {
  return saveDocument(tx, document, "deleted", { deleted_at: tx.now });
}

/** Removes all that the documents of this name held, in the trash or not, their names included. */
export function purgeDocument(tx: Writing, path: string): void {
  const documents = documentsNamed(tx.sql, path);
  if (documents.length === 0) throw missingDocument(tx.sql, path);
  for (const document of documents) {
    const emptied = { path: "", bytes: 0, layout: [], last_entry: 0 };
    saveDocument(tx, document, "purged", { ...emptied, deleted_at: tx.now, purged_at: tx.now });
    erasePieces(tx.sql, document.layout);
    eraseDeltas(tx.sql, document.id);
    const formerNames = eraseHistory(tx.sql, document).flatMap(
      ({ fields }) => fields?.doc_id ?? [],
    );
    for (const name of new Set([document.path, ...formerNames])) eraseReplies(tx.sql, String(name));
  }
}
