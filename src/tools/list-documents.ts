import { z } from "zod";
import { DocumentRow } from "../model/document.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import * as documents from "../store/documents/list.ts";
import { PAGE_INPUT, PAGE_OUTPUT, readTool } from "./tool.ts";

export const listDocuments = readTool({
  name: "list_documents",
  title: "List documents",
  description: "List documents by doc_id, optionally those under a prefix such as specs/.",
  input: {
    prefix: line(LIMITS.docIdCharacters).optional(),
    shallow: z.boolean().optional().describe("Name subfolders instead of their documents"),
    trash: z.boolean().optional(),
    uid: line().optional(),
    ...PAGE_INPUT,
  },
  output: {
    documents: z.array(DocumentRow),
    folders: z.array(z.string()).optional(),
    ...PAGE_OUTPUT,
  },
  run: documents.listDocuments,
});
