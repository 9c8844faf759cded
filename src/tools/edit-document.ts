import { z } from "zod";
import { DocId, DocumentText } from "../model/document.ts";
import { AFFECTS } from "../model/task-views.ts";
import * as documents from "../store/documents/edit.ts";
import { originalNotice } from "../store/documents/originals.ts";
import { Version, writeTool } from "./tool.ts";

const EMPTY =
  'must be the text to replace (to add to the end, use write_document with mode "append")';

export const editDocument = writeTool({
  name: "edit_document",
  title: "Edit a document",
  description:
    "Replace old_str with new_str in a document, literally. old_str must match exactly, white space included, and only once unless replace_all. An empty new_str deletes it.",
  destructive: true,
  idempotent: false,
  input: {
    doc_id: DocId,
    old_str: DocumentText.min(1, EMPTY),
    new_str: DocumentText,
    replace_all: z.boolean().optional(),
    expected_version: Version.optional(),
  },
  output: {
    ...AFFECTS,
    doc_id: z.string(),
    version: z.int(),
    replacements: z.int(),
    diff: z.string(),
    notice: z.string().optional(),
  },
  run(tx, args) {
    const { document, replacements, diff } = documents.editDocument(tx, args);
    return {
      doc_id: document.path,
      version: document.version,
      replacements,
      diff,
      notice: originalNotice(document),
    };
  },
});
