import { z } from "zod";
import { DocId, DocumentText } from "../model/document.ts";
import { AFFECTS } from "../model/task-views.ts";
import { originalNotice } from "../store/documents/originals.ts";
import * as documents from "../store/documents/write.ts";
import { Version, writeTool } from "./tool.ts";

export const writeDocument = writeTool({
  name: "write_document",
  title: "Write a document",
  description:
    "Store text, up to 4 MiB, under a path such as specs/auth.md. Mode create (default) never overwrites; append adds exactly content to the end; replace needs the expected_version you read. For small changes use edit_document.",
  destructive: true,
  idempotent: false,
  input: {
    doc_id: DocId,
    content: DocumentText,
    mode: z.enum(documents.WRITE_MODES).optional(),
    expected_version: Version.optional(),
  },
  output: { ...AFFECTS, doc_id: z.string(), version: z.int(), notice: z.string().optional() },
  run(tx, args) {
    const document = documents.writeDocument(tx, args);
    return { doc_id: document.path, version: document.version, notice: originalNotice(document) };
  },
});
