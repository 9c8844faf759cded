import { Refusal } from "../../model/failure.ts";
import type { Original } from "../../model/file.ts";
import { quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { appendToDocument } from "./append.ts";
import {
  checkVersion,
  type Document,
  documentsNamed,
  findDocument,
  requireDocument,
} from "./document.ts";
import { keepDisplaced, versionOnTaking } from "./names.ts";
import { readText } from "./pieces.ts";
import { insertDocument, saveDocument } from "./save.ts";
import { splicesBetween } from "./splices.ts";

export const WRITE_MODES = ["create", "replace", "append"] as const;

interface Write {
  doc_id: string;
  content: string;
  mode?: (typeof WRITE_MODES)[number];
  expected_version?: number;
}

export function writeDocument(tx: Writing, write: Write): Document {
  const { doc_id, content, mode = "create", expected_version } = write;
  if (mode === "create") return createDocument(tx, doc_id, content);

  const document = requireDocument(tx.sql, doc_id);
  checkVersion(document, expected_version);
  if (mode === "append") return appendToDocument(tx, document, content);
  if (expected_version === undefined) {
    const message = `mode "replace" needs expected_version, so that nobody's work is overwritten unseen.`;
    throw new Refusal("invalid_argument", message, {
      advice: `read_doc_contents gives the version of ${quote(document.path)}.`,
      argument: "expected_version",
    });
  }
  const splices = splicesBetween(readText(tx.sql, document.layout), content);
  return saveDocument(tx, document, "updated", { splices });
}

/** The version that `createDocument` would give a document of this name. */
export function firstVersionOf(sql: Sql, path: string): number {
  const [trashed] = documentsNamed(sql, path);
  return versionOnTaking(sql, path, trashed?.version ?? 0);
}

export function createDocument(
  tx: Writing,
  path: string,
  content: string,
  original: Original | null = null,
): Document {
  const [earlier] = documentsNamed(tx.sql, path);
  if (!earlier) return insertDocument(tx, path, content, original);
  if (earlier.deleted_at === null) {
    throw new Refusal("conflict", `${quote(earlier.path)} already exists.`, {
      advice:
        'Change it with edit_document, add to it with mode "append", or read it and send mode "replace" with expected_version.',
      reason: "name_taken",
      doc_id: earlier.path,
      current_version: earlier.version,
    });
  }
  // Taking over from the one in the trash keeps its history, and no version number comes round twice.
  const splices = splicesBetween(readText(tx.sql, earlier.layout), content);
  const { id, version, bytes, deleted_at } = earlier;
  keepDisplaced(tx.sql, { document: id, version, path: earlier.path, bytes, deleted_at });
  // It is another document all the same, and its time of creation gives it another uid.
  const created_at = Math.max(tx.now, earlier.created_at + 1);
  return saveDocument(tx, earlier, "created", {
    path,
    created_at,
    deleted_at: null,
    splices,
    original,
  });
}

export function renameDocument(tx: Writing, document: Document, path: string): Document {
  if (path === document.path) return document;
  const taken = findDocument(tx.sql, path);
  if (taken && taken.id !== document.id) {
    const message = `${quote(taken.path)} already exists. Choose another name, or delete that document first.`;
    throw new Refusal("conflict", message, { argument: "new_doc_id", doc_id: taken.path });
  }
  return saveDocument(tx, document, "renamed", { path });
}
