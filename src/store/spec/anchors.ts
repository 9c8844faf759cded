import { withoutRoot } from "../../model/document.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoized } from "../../model/memoized.ts";
import { type Link, linkKey } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import {
  type Document,
  documentsNamed,
  findDocumentPart,
  loadDocument,
  requireDocumentPart,
} from "../documents/document.ts";
import { readText } from "../documents/pieces.ts";
import {
  namesOf,
  type Outline,
  outlineOfText,
  requireSection,
  type Section,
  sectionsNamed,
  sectionText,
  trailKey,
} from "../documents/sections.ts";
import type { Sql, SqlValue } from "../sql.ts";
// An anchor says where the text of a link is now. All tasks that link to one section share it, so when a
// heading is renamed or moved, one row changes and no task does. It stays when the last link to it is
// removed, as undo may bring that back.

export interface Place {
  /** The section's name in the outline. */
  name: string;
  trail: string[];
  /** Which it is, from 0, of the sections that have this trail. */
  nth: number;
}

export interface Anchor {
  id: number;
  document: number;
  key: string;
  link: Link;
  /** Null for a whole document. For a section that is gone, its last place. */
  place: Place | null;
  gone: number;
  /** When its text last changed, or 0. */
  changed_at: number;
}

export function anchorRow({ link, place, ...anchor }: Omit<Anchor, "id">) {
  return { ...anchor, link: JSON.stringify(link), place: JSON.stringify(place) };
}

function select(sql: Sql, where: string, ...values: SqlValue[]): Anchor[] {
  const rows = sql.all<ReturnType<typeof anchorRow> & { id: number }>(
    `SELECT * FROM anchors WHERE ${where}`,
    ...values,
  );
  return rows.map((row) => ({ ...row, link: JSON.parse(row.link), place: JSON.parse(row.place) }));
}

export function anchorsIn(sql: Sql, document: number): Anchor[] {
  return select(sql, "document = ?", document);
}

export function anchorOf(sql: Sql, link: Link): Anchor | undefined {
  return select(sql, "document = ? AND key = ?", link[0], linkKey(link))[0];
}

/** The section of a link, by the name that it has now. */
export function sectionNameOf(sql: Sql, link: Link): string | undefined {
  return link[1] === undefined ? undefined : (anchorOf(sql, link)?.place?.name ?? link[1]);
}

/** Returns a function that gives the place of any section of an outline. One write may link to thousands. */
export const placesIn = memoized((outline: Outline): ((section: Section) => Place) => {
  const sections = outline.sections();
  const names = namesOf(sections);
  const byTrail = Map.groupBy(sections, trailKey);
  return (section) => ({
    name: names[sections.indexOf(section)] ?? "",
    trail: section.trail,
    nth: byTrail.get(trailKey(section))?.indexOf(section) ?? 0,
  });
});

export function sectionAmong(sections: Section[], place: Place): Section | undefined {
  const title = place.trail.at(-1);
  const key = trailKey(place);
  const alike = (section: Section) => section.trail.at(-1) === title && trailKey(section) === key;
  return sections.filter(alike)[place.nth];
}

/** A place that an earlier release stored may have a trail through headings that no longer count. */
export function sectionInPlace(outline: Outline, place: Place): Section | undefined {
  return (
    sectionAmong(outline.sections(), place) ??
    presentSection(outline, sectionAmong(outline.formerSections(), place)) ??
    sectionsNamed(outline.sections(), place.name)[0]
  );
}

/** The section that a link of format 1 names, going only by what the link itself holds. */
export function sectionFirstLinked(
  outline: Outline,
  [, name, trail = []]: Link,
): Section | undefined {
  if (name === undefined) return undefined;
  const hasTrail = (section: Section) => trailKey(section) === trailKey({ trail });
  const former = sectionsNamed(outline.formerSections(), name);
  const named = sectionsNamed(outline.sections(), name);
  const inPlace = former.length === 1 ? former.find(hasTrail) : undefined;
  return (
    presentSection(outline, inPlace) ??
    named.find(hasTrail) ??
    named[0] ??
    presentSection(outline, former[0])
  );
}

/** What a former section is now. If its heading no longer counts, it stays as it was. */
function presentSection(outline: Outline, former: Section | undefined): Section | undefined {
  return former && (outline.sections().find(({ start }) => start === former.start) ?? former);
}

export type OutlineReader = (document: Document) => Outline;

/** Reads documents, and remembers as many as would fit in one of the largest, as several links often lead to one. */
export function outlineReader(sql: Sql): OutlineReader {
  const known = new Map<number, Outline>();
  let knownBytes = 0;
  return ({ id, layout, bytes }) => {
    let outline = known.get(id);
    if (outline) return outline;
    knownBytes += bytes;
    if (knownBytes > LIMITS.documentBytes) {
      known.clear();
      knownBytes = bytes;
    }
    outline = outlineOfText(readText(sql, layout));
    known.set(id, outline);
    return outline;
  };
}

/** The text that an anchor covers in an outline, unless its section is gone. */
export function anchoredText(
  outline: Outline,
  { place, gone }: Pick<Anchor, "place" | "gone">,
): string | undefined {
  if (!place) return outline.text;
  const section = gone ? undefined : sectionInPlace(outline, place);
  return section && sectionText(outline, section);
}

/** The text of a link, unless its section is gone or its document is in the trash. */
export function linkedText(sql: Sql, link: Link, outlines: OutlineReader): string | undefined {
  const document = loadDocument(sql, link[0]);
  const anchor = document?.deleted_at === null ? anchorOf(sql, link) : undefined;
  return document && anchor && anchoredText(outlines(document), anchor);
}

function insertAnchor(sql: Sql, link: Link, place: Place | null, gone = 0): void {
  sql.put(
    "anchors",
    anchorRow({ document: link[0], key: linkKey(link), link, place, gone, changed_at: 0 }),
  );
}

/** The link to a section, which is the one that other tasks have if any has linked to it. */
export function linkToSection(
  sql: Sql,
  document: Document,
  outline: Outline,
  section: Section,
): Link {
  const place = placesIn(outline)(section);
  const [anchor] = select(
    sql,
    "document = ? AND NOT gone AND place = ?",
    document.id,
    JSON.stringify(place),
  );
  if (anchor) return anchor.link;

  const link: Link = [document.id, place.name, place.trail];
  if (anchorOf(sql, link)) link[3] = document.version;
  insertAnchor(sql, link, place);
  return link;
}

/** Gives a link an anchor if it has none: one to a whole document, or one that was stored in format 1. */
export function ensureAnchor(sql: Sql, link: Link, outlines: OutlineReader): void {
  const [id, name, trail = []] = link;
  const document = anchorOf(sql, link) ? undefined : loadDocument(sql, id);
  if (!document || document.purged_at) return;
  if (name === undefined) {
    insertAnchor(sql, link, null);
    return;
  }
  const outline = outlines(document);
  const section = sectionFirstLinked(outline, link);
  if (!section) insertAnchor(sql, link, { name, trail, nth: 0 }, 1);
  else if (outline.sections().includes(section))
    insertAnchor(sql, link, placesIn(outline)(section));
  else insertAnchor(sql, link, { name, trail: section.trail, nth: 0 });
}

/** The keys of the links whose text overlaps `spec.md` or `spec.md#Heading`. The document may be in the trash, and the section gone. */
export function linkKeysCovering(sql: Sql, name: string): string[] {
  const [trashed] = findDocumentPart(sql, name) ? [] : documentsNamed(sql, withoutRoot(name));
  const [document, sectionName] = trashed ? [trashed] : requireDocumentPart(sql, name);
  const anchors = anchorsIn(sql, document.id);
  if (sectionName === undefined) return anchors.map(({ key }) => key);

  const outline = outlineReader(sql)(document);
  const lost = anchors.filter(
    ({ gone, place }) => gone && place && fold(place.name) === fold(sectionName),
  );
  if (lost.length > 0 && sectionsNamed(outline.sections(), sectionName).length === 0)
    return lost.map(({ key }) => key);

  const { start, end } = requireSection(document.path, outline.sections(), sectionName);
  const overlaps = ({ place, gone }: Anchor) => {
    const section = place && !gone ? sectionInPlace(outline, place) : undefined;
    return !place || (section !== undefined && section.start < end && start < section.end);
  };
  return anchors.filter(overlaps).map(({ key }) => key);
}
