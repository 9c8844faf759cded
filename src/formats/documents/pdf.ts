import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { listSome } from "../../model/text.ts";
import { checkLength, type Extract } from "./markdown.ts";
import { Meter } from "./pdf/meter.ts";
import { type Page, readPage } from "./pdf/page.ts";
import { resolveHyphens } from "./pdf/paragraphs.ts";
import { checkStreams, find, withoutImages } from "./pdf/streams.ts";

/** Only images within a page's own stream reach pdf.js. They are meant to be tiny. */
const MAX_INLINE_IMAGE_PIXELS = 250_000;

const OCR = "Run it through OCR and upload the result.";
const UNMAPPED = "fonts that can't be mapped to characters";

/** What fonts without a map to Unicode give: controls, private characters and U+FFFD. */
const UNREADABLE = /[^\P{Cc}\s]|[\p{Co}\ufffd]/gu;

export async function readPdf(bytes: Uint8Array): Promise<Extract> {
  // pdf.js would rebuild what it can of a truncated file, and say nothing of the rest.
  if (find(bytes, "%%EOF", Math.max(0, bytes.length - 8192)) < 0) {
    throw refusal("The PDF is truncated: its end is missing. Save or download it again.");
  }
  const { isDamaged, attachments } = await checkStreams(bytes);
  const { data, images } = withoutImages(bytes);
  const { pages, lacksFontMap, hasXfa } = await readPages(data);
  const numbers = (test: (page: Page) => boolean) =>
    pages.flatMap((page, index) => (page && test(page) ? [index + 1] : []));
  const total = (count: (page: Page) => number) =>
    pages.reduce((sum, page) => sum + (page ? count(page) : 0), 0);
  const failed = pages.flatMap((page, index) => (page ? [] : [index + 1]));
  const blank = numbers(({ markdown }) => markdown === "");
  const garbled = numbers(({ markdown }) => unreadableIn(markdown) > markdown.length / 5);
  const flawed = numbers(({ markdown }) => unreadableIn(markdown) > 0);
  const plain = numbers((page) => !page.isLaidOut && page.markdown !== "");
  const drawn = numbers((page) => page.hasDrawing);
  const overdrawn = numbers((page) => page.hasCutDrawings);
  const marked = numbers((page) => page.marks > 0);
  const allImages = images + total((page) => page.inlineImages);

  if (failed.length + blank.length + garbled.length === pages.length) {
    if (lacksFontMap || garbled.length > 0)
      throw refusal(`The PDF's text is in ${UNMAPPED}. ${OCR}`);
    if (failed.length > 0 || isDamaged || pages.length === 0) {
      throw refusal("The PDF is corrupt: no page can be read. Save or download it again.");
    }
    throw refusal(`The PDF has no text layer: it looks like a scan. ${OCR}`);
  }
  const sections = pages.map((page, index) => {
    const text = page?.markdown.replace(UNREADABLE, "\ufffd");
    return `## Page ${index + 1}\n\n${text || "(No text could be read on this page.)"}\n`;
  });
  const onPages = (list: number[]) => `page${list.length > 1 ? "s" : ""} ${listSome(list)}`;
  const warnings = [
    blank.length > 0 && `There is no text layer on ${onPages(blank)}. If scanned, OCR is needed.`,
    failed.length > 0 && `The PDF is damaged on ${onPages(failed)}, whose text is missing.`,
    flawed.length > 0 && `Characters in ${UNMAPPED} show as \ufffd on ${onPages(flawed)}.`,
    lacksFontMap && `Some Chinese, Japanese or Korean text is missing: it is in ${UNMAPPED}.`,
    isDamaged && "Parts of the PDF are damaged, so text may be missing or wrong.",
    plain.length > 0 &&
      `The layout of ${onPages(plain)} could not be read, so tables and columns may be out of order.`,
    allImages > 0 && `Left out: ${counted(allImages, "image")}, with any text in them.`,
    drawn.length > 0 && `Left out: drawings or charts on ${onPages(drawn)}. Their labels are kept.`,
    overdrawn.length > 0 &&
      `Left out: any drawings and lines on ${onPages(overdrawn)}, whose content is over ${formatBytes(LIMITS.pdfDrawingBytes)}. The text is kept.`,
    marked.length > 0 &&
      `Left out: ${counted(
        total((page) => page.marks),
        "annotation",
      )} on ${onPages(marked)}, such as highlights, strike-outs, stamps or signatures.`,
    attachments > 0 && `Left out: ${counted(attachments, "attached file")}.`,
    hasXfa && "Left out: an XFA form, which may hold other text and values than the pages.",
  ];
  return {
    text: resolveHyphens(sections.join("\n")),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** A page that can't be read is undefined. pdf.js takes `data` over, and leaves it empty. */
async function readPages(data: Uint8Array) {
  const { getDocument, pdfjsHooks } = await loadParsers();
  // The memory budget has room for only one file to be converted at a time.
  const meter = new Meter();
  pdfjsHooks.meter = meter;
  let lacksFontMap = false;
  // pdf.js asks for the tables of some CJK fonts, which are not bundled, and drops their text.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksFontMap ||= kind === "cMapUrl";
      throw new Error(`No ${kind} is bundled`);
    }
  }
  const task = getDocument({
    data,
    BinaryDataFactory,
    disableFontFace: true,
    maxImageSize: MAX_INLINE_IMAGE_PIXELS,
    stopAtErrors: true,
    useSystemFonts: true,
    useWorkerFetch: false,
    verbosity: 0,
  });
  try {
    const pdf = await task.promise;
    if (pdf.numPages > LIMITS.pdfPages) {
      throw new Refusal(
        "limit_exceeded",
        `The PDF has ${pdf.numPages} pages, and the limit is ${LIMITS.pdfPages}. Split it into smaller files.`,
      );
    }
    const pages: (Page | undefined)[] = [];
    let length = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const source = await pdf.getPage(number).catch(unlessRefusal);
      const page = source && (await readPage(source, meter).catch(unlessRefusal));
      source?.cleanup();
      if (meter.refusal) throw meter.refusal;
      length += page?.markdown.length ?? 0;
      checkLength(length);
      pages.push(page);
      // Fonts are cached until this is called.
      if (number % 50 === 0) await pdf.cleanup();
    }
    const { info } = await pdf.getMetadata();
    return { pages, lacksFontMap, hasXfa: Reflect.get(info, "IsXFAPresent") === true };
  } catch (error) {
    if (meter.refusal) throw meter.refusal;
    if (!(error instanceof Error && error.name === "PasswordException")) throw error;
    throw refusal("The PDF is encrypted with a password. Save a copy without one.");
  } finally {
    // Its refusal has a stack trace, which would keep the whole page alive.
    pdfjsHooks.meter = undefined;
    await task.destroy();
  }
}

function unlessRefusal(error: unknown): undefined {
  if (error instanceof Refusal) throw error;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function unreadableIn(text: string): number {
  return text.length - text.replace(UNREADABLE, "").length;
}

function refusal(message: string): Refusal {
  return new Refusal("invalid_argument", message);
}
