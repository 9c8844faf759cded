import { withoutRoot } from "../../model/document.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Link, LinkNamer } from "../../model/task-fields.ts";
import { fold, takeBytes } from "../../model/text.ts";
import { type Document, loadDocument, requireDocumentPart } from "../documents/document.ts";
import { readText } from "../documents/pieces.ts";
import { requireSection, sectionsNamed, sectionsOf, slug } from "../documents/sections.ts";
import type { Sql } from "../sql.ts";

export function linkName(document: Document, section: string | undefined): string {
  return section === undefined ? document.path : `${document.path}#${section}`;
}

/** A link to text that exists. */
export function resolveLink(sql: Sql, link: string): Link {
  const [document, section] = requireDocumentPart(sql, link);
  if (section === undefined) return [document.id];
  const { name, trail } = requireSection(document.path, readText(sql, document.layout), section);
  return [document.id, name, trail];
}

/** The links that a name means, though their text may be gone. A bare id means all to that document. */
export function linksNamed(sql: Sql, links: Link[], name: string): Link[] {
  const bare = (text: string) => slug(fold(text));
  const wanted = fold(withoutRoot(name));
  return links.filter(([id, section = ""]) => {
    const path = fold(loadDocument(sql, id)?.path ?? "");
    return (
      wanted === path ||
      (wanted.startsWith(`${path}#`) && bare(wanted.slice(path.length)) === bare(section))
    );
  });
}

/** The links to documents that are not in the trash. The others return if their document does. */
export function liveLinks(sql: Sql, links: Link[]) {
  return links.flatMap((link) => {
    const document = loadDocument(sql, link[0]);
    return document?.deleted_at === null
      ? { document, link, name: linkName(document, link[1]) }
      : [];
  });
}

/** Names the links that `liveLinks` would list. */
export function liveLinkNamer(sql: Sql): LinkNamer {
  return (link) => liveLinks(sql, [link])[0]?.name;
}

/** What a link covers in a text: nothing if its heading is gone, and several if that is repeated. */
export function linkedTexts(text: string, [, name, trail]: Link): string[] {
  if (name === undefined) return [text];
  const named = sectionsNamed(sectionsOf(text), name);
  const inPlace = named.filter((section) => `${section.trail}` === `${trail}`);
  // Blank lines before the next heading belong to the layout, not to the section.
  return (inPlace.length > 0 ? inPlace : named).map(
    ({ start, end }) => `${text.slice(start, end).trimEnd()}\n`,
  );
}

/** The linked text itself, as far as half a page allows, so that an agent can start at once. */
export function linkedContents(sql: Sql, links: Link[]) {
  const live = liveLinks(sql, links);
  const share = Math.floor(LIMITS.pageBytes / 2 / live.length);
  const contents = live.map(({ document, link, name }) => {
    const text = readText(sql, document.layout, 0, link[1] === undefined ? share + 2 : Infinity);
    const [whole = "(This section no longer exists.)"] = linkedTexts(text, link);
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
