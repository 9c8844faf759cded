import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { quote, takeBytes } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { cursors } from "../paging.ts";
import { requireDocument } from "./document.ts";
import { lengthOf, readText } from "./pieces.ts";

const Position = z.tuple([z.int(), z.int().min(0)]);

export function readDocument(db: Reading, query: { doc_id: string; cursor?: string }) {
  const document = requireDocument(db.sql, query.doc_id);
  const pages = cursors(db, ["document", document.id], Position);
  const [version, start] = pages.read(query.cursor) ?? [document.version, 0];
  if (version !== document.version) {
    const message = `${quote(document.path)} has changed since that page. Read it again without cursor.`;
    throw new Refusal("conflict", message);
  }
  const text = readText(db.sql, document.layout, start, start + LIMITS.pageBytes + 1);
  const content = takeBytes(text, LIMITS.pageBytes);
  const end = start + content.length;
  return {
    doc_id: document.path,
    version,
    content,
    next_cursor: end < lengthOf(document.layout) ? pages.write([version, end]) : undefined,
  };
}
