import { LIMITS } from "../../model/limits.ts";
import { fold, takeBytes } from "../../model/text.ts";
import { type Document, loadDocument, requireDocumentPart } from "../documents/document.ts";
import { readText } from "../documents/pieces.ts";
import { requireSection, sectionsNamed, sectionsOf } from "../documents/sections.ts";
import type { Sql } from "../sql.ts";
import type { Link } from "./task.ts";

export function linkKey([document, section]: Link): string {
  return section === undefined ? `${document}` : `${document}#${fold(section)}`;
}

export function linkName(document: Document, section: string | undefined): string {
  return section === undefined ? document.path : `${document.path}#${section}`;
}

/** A link to text that exists. */
export function resolveLink(sql: Sql, link: string): Link {
  const [document, section] = requireDocumentPart(sql, link);
  if (section === undefined) return [document.id];
  return [document.id, requireSection(document.path, readText(sql, document.layout), section).name];
}

/** The links that a name means. A section may be gone by now, and a bare id means all to that document. */
export function linksNamed(sql: Sql, links: Link[], name: string): Link[] {
  const bare = (text: string) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
  const [document, section] = requireDocumentPart(sql, name);
  return links.filter(
    ([id, own]) => id === document.id && (!section || bare(own ?? "") === bare(section)),
  );
}

/** The links to documents that are not in the trash. The others return if their document does. */
export function liveLinks(sql: Sql, links: Link[]) {
  return links.flatMap(([id, section]) => {
    const document = loadDocument(sql, id);
    return document?.deleted_at === null
      ? { document, section, name: linkName(document, section) }
      : [];
  });
}

/** What a link covers in a text: nothing if its heading is gone, and several if that is repeated. */
export function linkedTexts(text: string, section: string | undefined): string[] {
  if (section === undefined) return [text];
  const sections = sectionsNamed(sectionsOf(text), section);
  // Blank lines before the next heading belong to the layout, not to the section.
  return sections.map(({ start, end }) => `${text.slice(start, end).trimEnd()}\n`);
}

/** The linked text itself, as far as half a page allows, so that an agent can start at once. */
export function linkedContents(sql: Sql, links: Link[]) {
  const live = liveLinks(sql, links);
  const share = Math.floor(LIMITS.pageBytes / 2 / live.length);
  const contents = live.map(({ document, section, name }) => {
    const text = readText(sql, document.layout, 0, section === undefined ? share + 2 : Infinity);
    const [whole = "(This section no longer exists.)"] = linkedTexts(text, section);
    const content = takeBytes(whole, share);
    return {
      doc: name,
      version: document.version,
      content,
      cut: content.length < whole.length || undefined,
    };
  });
  return contents.length > 0 ? contents : undefined;
}
