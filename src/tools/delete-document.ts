import { z } from "zod";
import { requireScope } from "../model/access.ts";
import { DocId } from "../model/document.ts";
import { AFFECTS } from "../model/task-views.ts";
import { requireDocument } from "../store/documents/document.ts";
import { purgeDocument, trashDocument } from "../store/documents/trash.ts";
import { Permanent, writeTool } from "./tool.ts";

export const deleteDocument = writeTool({
  name: "delete_document",
  title: "Delete a document",
  description: "Move a document to the trash, from which restore brings it back.",
  destructive: true,
  idempotent: true,
  freesSpace: true,
  input: { doc_id: DocId, permanent: Permanent },
  output: { ...AFFECTS, doc_id: z.string() },
  run(tx, { doc_id, permanent }) {
    if (!permanent) return { doc_id: trashDocument(tx, requireDocument(tx.sql, doc_id)).path };
    requireScope(tx.actor, "admin", "A permanent delete");
    purgeDocument(tx, doc_id);
    return { doc_id };
  },
});
