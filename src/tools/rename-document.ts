import { z } from "zod";
import { DocId } from "../model/document.ts";
import { requireDocument } from "../store/documents/document.ts";
import * as documents from "../store/documents/write.ts";
import { writeTool } from "./tool.ts";

export const renameDocument = writeTool({
  name: "rename_document",
  title: "Rename a document",
  description: "Give a document an unused doc_id. Its history and links follow.",
  destructive: true,
  idempotent: true,
  input: { doc_id: DocId, new_doc_id: DocId },
  output: { doc_id: z.string(), version: z.int() },
  run(tx, args) {
    const document = requireDocument(tx.sql, args.doc_id);
    const { path, version } = documents.renameDocument(tx, document, args.new_doc_id);
    return { doc_id: path, version };
  },
});
