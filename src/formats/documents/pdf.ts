import type { PDFDocumentProxy } from "unpdf/pdfjs";
import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { listSome } from "../../model/text.ts";
import { checkLength, type Extract, escapeStructure } from "./markdown.ts";
import { checkStreams, find } from "./pdf-streams.ts";

type TextChunk = { items: { str?: string; hasEOL?: boolean }[] };

const OCR = "Run it through OCR and upload the result.";
const UNMAPPED = "fonts that can't be mapped to characters";

/** What fonts without a map to Unicode give: controls, private characters and U+FFFD. */
const UNREADABLE = /[^\P{Cc}\s]|[\p{Co}\ufffd]/gu;

export async function readPdf(bytes: Uint8Array): Promise<Extract> {
  // pdf.js would rebuild what it can of a truncated file, and say nothing of the rest.
  if (find(bytes, "%%EOF", Math.max(0, bytes.length - 8192)) < 0) {
    throw refusal("The PDF is truncated: its end is missing. Save or download it again.");
  }
  const damagedStreams = await checkStreams(bytes);
  const { pages, lacksFontMap } = await readPages(bytes);
  const numbers = (test: (page: string | undefined) => boolean) =>
    pages.flatMap((page, index) => (test(page) ? [index + 1] : []));
  const failed = numbers((page) => page === undefined);
  const blank = numbers((page) => page === "");
  const garbled = numbers((page = "") => unreadableIn(page) > page.length / 5);
  const flawed = numbers((page = "") => unreadableIn(page) > 0);

  if (failed.length + blank.length + garbled.length === pages.length) {
    if (lacksFontMap || garbled.length > 0)
      throw refusal(`The PDF's text is in ${UNMAPPED}. ${OCR}`);
    if (failed.length > 0 || damagedStreams > 0 || pages.length === 0) {
      throw refusal("The PDF is corrupt: no page can be read. Save or download it again.");
    }
    throw refusal(`The PDF has no text layer: it looks like a scan. ${OCR}`);
  }
  const sections = pages.map((page = "", index) => {
    const text = escapeStructure(page.replace(UNREADABLE, "\ufffd"));
    return `## Page ${index + 1}\n\n${text || "(No text could be read on this page.)"}\n`;
  });
  const onPages = (list: number[]) => `page${list.length > 1 ? "s" : ""} ${listSome(list)}`;
  const warnings = [
    blank.length > 0 && `There is no text layer on ${onPages(blank)}. If scanned, OCR is needed.`,
    failed.length > 0 && `The PDF is damaged on ${onPages(failed)}, whose text is missing.`,
    flawed.length > 0 && `Characters in ${UNMAPPED} show as \ufffd on ${onPages(flawed)}.`,
    lacksFontMap && `Some Chinese, Japanese or Korean text is missing: it is in ${UNMAPPED}.`,
    damagedStreams > 0 && "Parts of the PDF are damaged, so text may be missing or wrong.",
  ];
  return { text: sections.join("\n"), warnings: warnings.filter((warning) => warning !== false) };
}

/** A page that can't be read is undefined. */
async function readPages(bytes: Uint8Array) {
  const { getDocument } = await loadParsers();
  let lacksFontMap = false;
  // pdf.js asks for the tables of some CJK fonts, which are not bundled, and drops their text.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksFontMap ||= kind === "cMapUrl";
      throw new Error(`No ${kind} is bundled`);
    }
  }
  const options = { BinaryDataFactory, useWorkerFetch: false, stopAtErrors: true, verbosity: 0 };
  // pdf.js detaches the buffer it is given, so it gets a copy.
  const task = getDocument({ ...options, data: new Uint8Array(bytes), useSystemFonts: true });
  try {
    const pdf = await task.promise;
    if (pdf.numPages > LIMITS.pdfPages) {
      throw new Refusal(
        "limit_exceeded",
        `The PDF has ${pdf.numPages} pages, and the limit is ${LIMITS.pdfPages}. Split it into smaller files.`,
      );
    }
    const pages: (string | undefined)[] = [];
    let length = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const text = await pageText(pdf, number).catch(() => undefined);
      length += text?.length ?? 0;
      checkLength(length);
      pages.push(text?.trim());
      // Fonts are cached until this is called.
      if (number % 50 === 0) await pdf.cleanup();
    }
    return { pages, lacksFontMap };
  } catch (error) {
    if (!(error instanceof Error && error.name === "PasswordException")) throw error;
    throw refusal("The PDF is encrypted with a password. Save a copy without one.");
  } finally {
    await task.destroy();
  }
}

/** Stops once the page alone is past the limit of a document. */
async function pageText(pdf: PDFDocumentProxy, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const reader: ReadableStreamDefaultReader<TextChunk> = page.streamTextContent().getReader();
  let text = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    text += read.value.items.map(({ str = "", hasEOL }) => (hasEOL ? `${str}\n` : str)).join("");
    if (text.length > LIMITS.documentBytes) {
      await reader.cancel(new Error("The page is too long"));
      break;
    }
  }
  page.cleanup();
  // Word draws its bullets as private characters of the Symbol and Wingdings fonts.
  return text.replace(/^[\uf0b7\uf0a7\uf0d8\uf076](?= )/gm, "•");
}

function unreadableIn(text: string): number {
  return text.length - text.replace(UNREADABLE, "").length;
}

function refusal(message: string): Refusal {
  return new Refusal("invalid_argument", message);
}
