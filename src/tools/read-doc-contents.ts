import { z } from "zod";
import { DocId } from "../model/document.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { readDocument } from "../store/documents/read.ts";
import { Cursor, readTool, Version } from "./tool.ts";

export const readDocContents = readTool({
  name: "read_doc_contents",
  title: "Read a document",
  description:
    "Read a document's text, 32 KiB a page: all of it, one section, its outline, or an earlier version.",
  input: {
    doc_id: DocId,
    section: line(LIMITS.titleCharacters).optional().describe("A Markdown heading"),
    outline: z.boolean().optional().describe("Only the headings"),
    version: Version.optional(),
    cursor: Cursor,
  },
  output: {
    doc_id: z.string(),
    version: z.int(),
    latest_version: z.int().optional(),
    content: z.string(),
    next_cursor: z.string().optional(),
  },
  verbatim: "content",
  run: readDocument,
});
