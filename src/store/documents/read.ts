import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { takeBytes } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { cursors } from "../paging.ts";
import type { Sql } from "../sql.ts";
import { type Document, requireDocumentPart } from "./document.ts";
import { keptFileAt } from "./kept.ts";
import { readText } from "./pieces.ts";
import { outlineOf, requireSection, sectionsOf } from "./sections.ts";
import { requireVersion, textAt } from "./versions.ts";

interface Query {
  doc_id: string;
  section?: string;
  outline?: boolean;
  version?: number;
  cursor?: string;
}

/** A version and an offset: later pages stay with the version of the first, whoever edits meanwhile. */
const Position = z.tuple([z.int(), z.int().min(0)]);

export function readDocument(db: Reading & { baseUrl: string }, request: Query) {
  const [document, linked] = requireDocumentPart(db.sql, request.doc_id);
  const query = { ...request, section: request.section ?? linked };
  const pages = cursors(
    db,
    ["document", document.id, query.section, query.outline || null],
    Position,
  );
  const [version, start] = pages.read(query.cursor) ?? [query.version ?? document.version, 0];
  requireVersion(document, version);

  const end = start + LIMITS.pageBytes + 2;
  const rest =
    version === document.version && !query.section && !query.outline
      ? readText(db.sql, document.layout, start, end)
      : selected(db.sql, document, version, query).slice(start, end);
  const content = takeBytes(rest, LIMITS.pageBytes);
  return {
    doc_id: document.path,
    version,
    latest_version: version < document.version ? document.version : undefined,
    content,
    next_cursor:
      content.length < rest.length ? pages.write([version, start + content.length]) : undefined,
    ...keptFileAt(db.sql, document, version, db.baseUrl),
  };
}

function selected(sql: Sql, document: Document, version: number, query: Query): string {
  let text = textAt(sql, document, version);
  if (query.section) {
    const { start, end } = requireSection(document.path, sectionsOf(text), query.section);
    text = text.slice(start, end);
  }
  return query.outline ? outlineOf(text) : text;
}
