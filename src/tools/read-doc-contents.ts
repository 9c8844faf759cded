import { z } from "zod";
import { DocId } from "../model/document.ts";
import { readDocument } from "../store/documents/read.ts";
import { Cursor, readTool } from "./tool.ts";

export const readDocContents = readTool({
  name: "read_doc_contents",
  title: "Read a document",
  description: "Read a document's text, 32 KiB a page.",
  input: { doc_id: DocId, cursor: Cursor },
  output: {
    doc_id: z.string(),
    version: z.int(),
    content: z.string(),
    next_cursor: z.string().optional(),
  },
  verbatim: "content",
  run: readDocument,
});
