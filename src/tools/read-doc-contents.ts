import { z } from "zod";
import { DocId } from "../model/document.ts";
import { KeptFile } from "../model/file.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { imageAt } from "../store/documents/kept.ts";
import { readDocument } from "../store/documents/read.ts";
import { Cursor, readTool, Version } from "./tool.ts";

export const readDocContents = readTool({
  name: "read_doc_contents",
  title: "Read a document",
  description:
    "Read a document's text, 32 KiB a page: all of it, one section, its outline, or an earlier version. Shows a kept image.",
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
    file: KeptFile.optional().describe("A file that was kept without text"),
    notice: z.string().optional(),
  },
  verbatim: "content",
  image({ sql }, { section, outline, cursor }, { doc_id, version, file }) {
    const isFromStart = !section && !outline && !cursor;
    return file && isFromStart ? imageAt(sql, doc_id, version) : undefined;
  },
  run: readDocument,
});
