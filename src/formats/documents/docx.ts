import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { type Archive, readParts } from "../zip.ts";
import { readHtml } from "./html.ts";
import type { Extract } from "./markdown.ts";

export const MAIN_PART = /^word\/document\d*\.xml$/;
const PARTS =
  /^(_rels\/\.rels|word\/(_rels\/)?(document|styles|numbering|footnotes|endnotes|comments)\d*\.xml(\.rels)?)$/;
const REMEDY = "Split the document, or save it as PDF.";

const STYLE_MAP = [
  "p[style-name='Title'] => h1:fresh",
  "p[style-name='Quote'] => blockquote > p:fresh",
  "comment-reference => sup",
];

/** Revision ids, fonts and spacing are most of what Word writes, and Markdown has no use for them. */
const UNUSED_ATTRIBUTES = / (?:w:rsid\w*|w14:paraId|w14:textId|xml:space)="[^"<]*"/g;
const UNUSED_ELEMENTS =
  /<w:(?:rFonts|sz|szCs|bCs|iCs|color|lang|noProof|kern|spacing|ind|jc|shd|proofErr|lastRenderedPageBreak|lsdException|tcW|gridCol|vAlign|cnfStyle|top|left|bottom|right)(?: [^<>]*)?\/>/g;
const EMPTY_PROPERTIES = /<w:(rPr|pPr|tcPr|tcBorders|tcMar)><\/w:\1>/g;
/** The library skips a simple field with its text, and a page or column break without a trace. */
const FIELD_TAGS = /<\/?w:fldSimple(?:\s(?:[^<>"]|"[^"<]*")*)?\/?>/g;
const PAGE_BREAKS = /<w:br [^<>]*\/>|<w:cr\/>/g;

export async function readDocx(archive: Archive): Promise<Extract> {
  const { mammoth } = await loadParsers();
  const zip = await checkedDocument(archive);
  // Its Node build reads `buffer`, and its browser build `arrayBuffer`.
  const input = { buffer: zip, arrayBuffer: zip };
  const { value, messages } = await mammoth.convertToHtml(input, {
    styleMap: STYLE_MAP,
    includeEmbeddedStyleMap: false,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  });
  // Notes and comments end in a link back to their place, which text has no use for.
  const { text } = await readHtml([value.replace(/<a href="#[^"<]*">↑<\/a>/g, "")]);
  const ignored = messages.map(({ message }) => message).join("\n");
  const has = (folder: string) => [...archive.keys()].some((path) => path.startsWith(folder));
  const lost = [
    value.includes("<img") && "images",
    /oMath/.test(ignored) && "equations",
    /w:sym/.test(ignored) && "symbols",
    /w:altChunk/.test(ignored) && "embedded documents",
    has("word/charts/") && "charts",
    has("word/diagrams/") && "diagrams",
  ].filter(Boolean);
  const warning = `The text leaves out the document's ${lost.join(", ")}. They remain in the original.`;
  return { text, warnings: lost.length > 0 ? [warning] : [] };
}

/** Only the parts with text, and no more of them than the library's DOM can hold in memory. */
async function checkedDocument(archive: Archive): Promise<ArrayBuffer> {
  const tooLarge = new Refusal(
    "limit_exceeded",
    `The Word document's text and formatting unzip to more than the limit of ${formatBytes(LIMITS.wordXmlBytes)}. ${REMEDY}`,
  );
  const parts = await readParts(archive, PARTS, LIMITS.wordXmlBytes, tooLarge);
  let nodes = 0;
  for (const [path, part] of parts) {
    const xml = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false })
      .decode(part)
      .replace(/<w:\w+ [^<>]*>/g, (tag) => tag.replace(UNUSED_ATTRIBUTES, ""))
      .replace(FIELD_TAGS, "")
      .replace(PAGE_BREAKS, "<w:br/>")
      .replace(UNUSED_ELEMENTS, "")
      .replace(EMPTY_PROPERTIES, "")
      .replace(EMPTY_PROPERTIES, "");
    for (const _ of xml.matchAll(/<[^/]|=["']/g)) nodes += 1;
    parts.set(path, new TextEncoder().encode(xml));
  }
  if (nodes > LIMITS.wordXmlNodes) {
    throw new Refusal(
      "limit_exceeded",
      `The Word document has more paragraphs, cells and formatting than the limit of ${LIMITS.wordXmlNodes} XML nodes. ${REMEDY}`,
    );
  }
  const { zipSync } = await loadParsers();
  return zipSync(Object.fromEntries(parts), { level: 0 }).buffer;
}
