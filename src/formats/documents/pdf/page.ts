import type { PDFPageProxy, TextItem } from "unpdf/pdfjs";
import { LIMITS } from "../../../model/limits.ts";
import { escapeStructure, escapeText } from "../markdown.ts";
import { readAnnotations } from "./annotations.ts";
import { type Box, contains, heightOf, widthOf } from "./geometry.ts";
import { type Graphics, readGraphics } from "./graphics.ts";
import { type DrawnText, layOut } from "./layout.ts";
import type { Meter } from "./meter.ts";

export interface Page {
  markdown: string;
  /** False if the lines of tables, or the places of the text, could not be used. */
  isLaidOut: boolean;
  hasDrawing: boolean;
  /** The page has so much content that its graphics were not read to the end. */
  hasCutDrawings: boolean;
  inlineImages: number;
  marks: number;
}

/** Items without `str` only mark where tagged content starts and ends. */
type TextChunk = { items: (TextItem | { str?: undefined })[] };

/** A page with more pieces of text is read in the order of drawing, which needs little memory. */
const MAX_TEXTS = 20_000;

/** Word and LibreOffice draw bullets as private characters of their symbol fonts. */
const SYMBOL_BULLET = /^[\uf0b7\uf0a7\uf0d8\uf076](?= |$)/;

/** The joined forms of Arabic letters, which a search for the letters would not find. */
const ARABIC_SHAPES = /[\ufb50-\ufdff\ufe70-\ufefc]+/g;

export async function readPage(page: PDFPageProxy, meter: Meter): Promise<Page> {
  meter.beginText();
  const { texts, asDrawn } = await readTexts(page);
  meter.beginDrawings();
  const graphics = await readGraphics(page);
  const { hasCutDrawings } = meter;
  // An annotation has content of its own.
  meter.beginText();
  const { values, comments, links, marks } = await readAnnotations(page);
  const fits = texts.length <= MAX_TEXTS && asDrawn.length <= LIMITS.documentBytes;
  const inDrawnOrder = () => escaped([asDrawn, ...values.map(({ text }) => text)].join("\n"));
  const { body, usedRules } = fits
    ? layOut([...texts, ...values], graphics)
    : { body: inDrawnOrder(), usedRules: false };
  const hiddenLinks = links.filter((url) => !asDrawn.includes(url.replace(/^mailto:|\/$/g, "")));
  const notes = [
    ...comments.map((comment) => `Comment: ${comment}`),
    ...hiddenLinks.map((url) => `Link: ${url}`),
  ];
  return {
    markdown: [body, ...notes.map(escaped)].join("\n\n").trim(),
    isLaidOut: usedRules && graphics.isComplete,
    hasCutDrawings,
    hasDrawing: graphics.hasDrawing || (fits && hasBars(graphics, texts)),
    inlineImages: graphics.inlineImages,
    marks,
  };
}

/** Stops once the page alone is past the limit of a document. */
async function readTexts(page: PDFPageProxy) {
  // Asking for the tags makes pdf.js end a piece of text where a tagged cell ends.
  const stream: ReadableStream<TextChunk> = page.streamTextContent({ includeMarkedContent: true });
  const reader = stream.getReader();
  const texts: DrawnText[] = [];
  let asDrawn = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const items = read.value.items.filter((item) => item.str !== undefined);
    asDrawn += items.map(({ str, hasEOL }) => (hasEOL ? `${str}\n` : str)).join("");
    if (texts.length <= MAX_TEXTS) {
      for (const item of items) if (item.str.trim() !== "") texts.push(drawnTextOf(item));
    }
    if (asDrawn.length > LIMITS.documentBytes) {
      await reader.cancel(new Error("The page is too long"));
      break;
    }
  }
  return { texts, asDrawn };
}

function drawnTextOf({ str, dir, width, height, transform }: TextItem): DrawnText {
  const [a, b, , , x, y] = transform;
  const text = str
    .trim()
    .replace(SYMBOL_BULLET, "•")
    .replace(ARABIC_SHAPES, (shapes) => shapes.normalize("NFKC"));
  const angle = (Math.atan2(b, a) * 180) / Math.PI;
  if (dir === "ttb")
    return { text, origin: [x, y], angle: angle - 90, length: height, size: width };
  return { text, origin: [x, y], angle, length: width, size: height || 1 };
}

/** Whether rectangles without text differ in length alone, as the bars of a chart do. */
function hasBars({ fills }: Graphics, texts: readonly DrawnText[]): boolean {
  if (fills.length > 500) return false;
  const empty = fills.filter((fill) => !texts.some(({ origin }) => contains(fill, origin)));
  const areBars = (base: (box: Box) => number[], length: (box: Box) => number) =>
    [...Map.groupBy(empty, (box) => base(box).map(Math.round).join()).values()].some(
      (bars) => new Set(bars.map((bar) => Math.round(length(bar)))).size >= 3,
    );
  return (
    areBars((box) => [box.top, widthOf(box)], heightOf) ||
    areBars((box) => [box.left, heightOf(box)], widthOf)
  );
}

function escaped(text: string): string {
  return escapeStructure(escapeText(text.replace(/\r\n?/g, "\n")));
}
