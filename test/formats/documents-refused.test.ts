import * as fc from "fast-check";
import { strFromU8, unzipSync, zipSync, zlibSync } from "fflate";
import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { Refusal } from "../../src/model/failure.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { bytesOf, docxOf, pdfOf, pdfOfObjects, xlsxOf, zipOf } from "../support/files.ts";

const half = (bytes) => bytes.slice(0, bytes.length / 2);
const replaced = (bytes, from, to) => bytesOf(strFromU8(bytes, true).replace(from, to));
const stored = (zip) => zipSync(unzipSync(zip), { level: 0 });

function pdfWith({ font = "<< >>", content, filter = "" }) {
  return pdfOfObjects([
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Count 1 /Kids [3 0 R] /MediaBox [0 0 595 842] >>",
    `<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F1 ${font} >> >> >>`,
    `<< /Length ${content.length} ${filter} >>\nstream\n${content}\nendstream`,
  ]);
}

function pdfInFont(encoding, ordering) {
  const system = `/CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 0 >>`;
  const descriptor = "/FontDescriptor << /FontName /X /Flags 4 >>";
  const inner = `<< /Type /Font /Subtype /CIDFontType2 /BaseFont /X ${system} ${descriptor} >>`;
  const font = `<< /Type /Font /Subtype /Type0 /BaseFont /X /Encoding /${encoding} /DescendantFonts [${inner}] >>`;
  return pdfWith({ font, content: "BT /F1 10 Tf 40 800 Td <000100020003> Tj ET" });
}

function encryptedPdf() {
  const key = `<${"ab".repeat(32)}>`;
  const encrypt = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  return pdfOf(["secret"], `${encrypt} /ID [<01> <01>]`);
}

function pdfBomb() {
  const content = strFromU8(zlibSync(new Uint8Array(LIMITS.pdfStreamBytes + 1)), true);
  return pdfWith({ content, filter: "/Filter /FlateDecode" });
}

/** Rewrites a field of a zip's only entry, given its offset in the local header. */
function withField(zip, offset, value) {
  const view = new DataView(zip.buffer);
  const directory = view.getUint32(zip.length - 6, true);
  for (const at of [offset, directory + offset + 2]) view.setUint16(at, value, true);
  return zip;
}
const FLAGS = 6;
const SIZE_HIGH_HALF = 24;

function workbookWith(sheetData) {
  const sheet = `<worksheet><sheetData>${sheetData}</sheetData></worksheet>`;
  return zipOf({ ...unzipSync(xlsxOf({ A: [] })), "xl/worksheets/sheet1.xml": sheet });
}

const zeros = (bytes) => zipOf({ "word/document.xml": new Uint8Array(bytes) });
const html = (body) => new TextEncoder().encode(`<html>${body}`);

describe("a file that can't be read is refused, with the cause", () => {
  it.each([
    ["a scan", () => pdfOf(["", ""]), /no text layer.*OCR/],
    ["an encrypted PDF", encryptedPdf, /encrypted/],
    ["a truncated PDF", () => half(pdfOf(["text"])), /truncated/],
    ["a corrupt PDF", () => bytesOf("%PDF-1.4\nnothing\n%%EOF"), /corrupt/],
    ["a PDF of glyph numbers", () => pdfInFont("Identity-H", "Identity"), /fonts/],
    ["a PDF that needs CJK tables", () => pdfInFont("90ms-RKSJ-H", "Japan1"), /fonts/],
    ["a truncated Word document", () => half(docxOf(["text"])), /truncated/],
    ["a changed byte in a zip", () => replaced(stored(docxOf(["10"])), ">10<", ">90<"), /corrupt/],
    ["a zip that lies about its size", () => withField(zeros(1e6), SIZE_HIGH_HALF, 0), /sizes/],
    ["an encrypted zip", () => withField(zeros(10), FLAGS, 1), /encrypted/],
    ["a corrupt workbook", () => zipOf({ "xl/workbook.xml": "<a" }), /workbook is corrupt/],
    ["a corrupt Word document", () => zipOf({ "word/document.xml": "<a/>" }), /corrupt/],
    ["a corrupt presentation", () => zipOf({ "ppt/presentation.xml": "" }), /PowerPoint.*corrupt/],
    ["an OpenDocument file", () => zipOf({ "content.xml": "" }), /OpenDocument/],
    ["any other zip", () => zipOf({ "a.txt": "a" }), /Unpack/],
    ["a .doc", () => bytesOf("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), /legacy Office.*password/],
    ["an image", () => bytesOf("\x89PNG\r\n\x1a\n"), /image.*OCR/],
    ["RTF", () => bytesOf("{\\rtf1 text}"), /RTF/],
    ["gzip", () => bytesOf("\x1f\x8b\x08"), /gzip/],
    ["a program", () => bytesOf("\x7fELF\x02\x01\x01\0\0\0\0\0"), /binary/],
  ])("%s", async (_, make, cause) => {
    await expect(convertFile(make())).rejects.toMatchObject({
      code: "invalid_argument",
      message: expect.stringMatching(cause),
    });
  });
});

describe("a file past a limit is refused, with the limit", () => {
  it.each([
    ["its size", () => new Uint8Array(LIMITS.fileBytes + 1), /20 MiB/],
    ["its size once unzipped", () => withField(zeros(10), SIZE_HIGH_HALF, 1000), /50 MiB/],
    ["its text, in bytes", () => html("é".repeat(LIMITS.documentBytes / 2)), /4 MiB/],
    ["a Word document's XML", () => zeros(LIMITS.wordXmlBytes + 1), /Word.*MiB/],
    [
      "a Word document's nodes",
      () => docxOf([{ xml: "<w:p/>".repeat(LIMITS.wordXmlNodes) }]),
      /nodes/,
    ],
    ["a workbook's XML", () => workbookWith(" ".repeat(LIMITS.workbookXmlBytes)), /sheets.*MiB/],
    ["a far-off cell", () => workbookWith('<row><c r="XFD99999"><v>1</v></c></row>'), /stray/],
    ["a PDF's pages", () => pdfOf(Array(LIMITS.pdfPages + 1).fill("")), /pages/],
    ["a PDF's stream", pdfBomb, /PDF unzips/],
    ["a page's tags", () => html("<hr>".repeat(LIMITS.htmlNodes)), /tags/],
    ["a page's depth", () => html("<div>".repeat(LIMITS.htmlDepth)), /levels/],
    ["a page's cells", () => html(`<table><tr>${"<td>".repeat(LIMITS.htmlCells + 1)}`), /cells/],
  ])("%s", async (_, make, limit) => {
    await expect(convertFile(make())).rejects.toMatchObject({
      code: "limit_exceeded",
      message: expect.stringMatching(limit),
    });
  });
});

it("a PDF whose compressed text was changed comes with a warning", async () => {
  const font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";
  const stream = zlibSync(bytesOf("BT /F1 10 Tf 40 800 Td (Pay 10) Tj ET"), { level: 0 });
  const file = pdfWith({ font, content: strFromU8(stream, true), filter: "/Filter /FlateDecode" });
  expect((await convertFile(file)).warnings).toEqual([]);
  const { warnings } = await convertFile(replaced(file, "Pay 10", "Pay 90"));
  expect(warnings).toEqual([expect.stringContaining("damaged")]);
});

describe("a mutated file gives clean text or a refusal", () => {
  const word = docxOf([{ heading: "Plan" }, { item: "One" }, { table: [["a", "b"]] }]);
  const workbook = xlsxOf({
    A: [
      ["a", 1.5],
      [new Date(0), true],
    ],
  });
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });

  function mutate(bytes, changes) {
    const copy = bytes.slice();
    for (const [at, byte] of changes) copy[at % copy.length] = byte;
    return copy;
  }

  /** The zip stays valid, so that the damage reaches the parser. */
  function mutatePart(zip, path, changes) {
    const parts = unzipSync(zip);
    const ascii = changes.map(([at, byte]) => [at, byte % 128]);
    return zipOf({ ...parts, [path]: mutate(parts[path], ascii) });
  }

  it.each([
    ["PDF", (changes) => mutate(pdfOf(["one", "two"]), changes)],
    ["DOCX", (changes) => mutate(word, changes)],
    ["XLSX", (changes) => mutate(workbook, changes)],
    ["Word XML", (changes) => mutatePart(word, "word/document.xml", changes)],
    ["sheet XML", (changes) => mutatePart(workbook, "xl/worksheets/sheet1.xml", changes)],
    ["HTML", (changes) => mutate(html("<ul><li><b>é</b></ul><table><tr><td>&#0;<td>b"), changes)],
  ])("%s", async (_, make) => {
    const property = fc.asyncProperty(edits, async (changes) => {
      const result = await convertFile(make(changes)).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(Refusal);
      else expect(result.text.isWellFormed() && !result.text.includes("\0")).toBe(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 150 });
  });
});
