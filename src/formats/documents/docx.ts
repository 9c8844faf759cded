import { loadParsers } from "../../lazy/load.ts";
import type { Archive } from "../zip.ts";
import { type Extract, escapeText, LengthCounter } from "./markdown.ts";
import { type Block, markdownOfBlocks } from "./office/blocks.ts";
import { type Part, PartReader, relatedPath } from "./office/parts.ts";
import { Symbols } from "./office/symbols.ts";
import { child, childrenNamed, descendants, hasText, type XmlElement } from "./office/xml.ts";
import { Omissions } from "./omissions.ts";
import { BodyReader } from "./word/body.ts";
import type { WordDocument } from "./word/document.ts";
import { NOTE_KINDS, type NoteKind, NoteMarks } from "./word/notes.ts";
import { readLists } from "./word/numbering.ts";
import { Styles } from "./word/styles.ts";

const NOTE_TITLES = { footnote: "Footnote", endnote: "Endnote", comment: "Comment" };

/** The path of the main text, if the archive is a Word document. */
export function wordMainPath(archive: Archive): string | undefined {
  if (archive.has("word/document.xml")) return "word/document.xml";
  return archive.keys().find((path) => /^word\/document\d+\.xml$/.test(path));
}

/** The text of a Word document with its tracked changes accepted, and then its notes and comments. */
export async function readDocx(archive: Archive, mainPath: string): Promise<Extract> {
  const { dingbatOf } = await loadParsers();
  const parts = new PartReader(archive, "The Word document");
  const main = await parts.read(mainPath);
  const body = child(main.root, "body");
  if (!body) throw new Error("The document has no body.");
  const related = (type: string) =>
    parts.readIfPresent(relatedPath(main, type) ?? `word/${type}.xml`);

  const styles = new Styles((await related("styles"))?.root);
  const lists = readLists((await related("numbering"))?.root, styles);
  const settings = (await related("settings"))?.root;
  const noteParts = {
    footnote: await related("footnotes"),
    endnote: await related("endnotes"),
    comment: await related("comments"),
  };
  const omissions = new Omissions();
  const sections = descendants(body, "sectPr");
  const comments = childrenNamed(noteParts.comment?.root, "comment");
  const document: WordDocument = {
    styles,
    lists,
    omissions,
    notes: new NoteMarks({ sections, settings, comments, omissions }),
    symbols: new Symbols(dingbatOf, omissions),
    length: new LengthCounter(),
  };

  const blocks = new BodyReader(document, main).read(body);
  const notes = NOTE_KINDS.flatMap((kind) => readNotes(kind, noteParts[kind], document));
  for (const kind of ["header", "footer"] as const) {
    omissions.add(`page ${kind}`, await countFilled(archive, main, kind, sections));
  }
  const text = markdownOfBlocks([...blocks, ...notes]);
  return { text: text && `${text}\n`, warnings: omissions.warnings() };
}

/** The notes that the text refers to, each after its mark: `Footnote [1]: …`. */
function readNotes(kind: NoteKind, part: Part | undefined, document: WordDocument): Block[] {
  if (!part) return [];
  const reader = new BodyReader(document, part);
  const marks = document.notes.marks[kind];
  const notes = new Map(childrenNamed(part.root, kind).map((note) => [note.attributes.id, note]));
  if (kind === "comment") {
    document.omissions.add("comment", [...notes.keys()].filter((id) => !marks.has(id)).length);
  }
  return [...marks].flatMap(([id, mark]) => {
    const note = notes.get(id);
    const title = `${NOTE_TITLES[kind]} [${escapeText(mark)}]:`;
    const blocks = note ? reader.read(note) : [];
    const [first, ...rest] = blocks;
    if (!first || "rows" in first || first.item) return [{ markdown: title }, ...blocks];
    return [{ markdown: `${title} ${first.markdown}` }, ...rest];
  });
}

/** Counts the headers or footers that have something in them. Word also saves empty ones. */
async function countFilled(
  archive: Archive,
  main: Part,
  kind: "header" | "footer",
  sections: XmlElement[],
): Promise<number> {
  const references = sections.flatMap((section) => childrenNamed(section, `${kind}Reference`));
  const paths = references.map(
    ({ attributes }) => main.relationships.get(attributes["r:id"])?.target,
  );
  let count = 0;
  for (const path of new Set(paths)) {
    const root = (await new PartReader(archive, `A page ${kind}`).readIfPresent(path))?.root;
    if (hasText(root) || descendants(root, "drawing", "pict").length > 0) count += 1;
  }
  return count;
}
