import { strToU8, zipSync } from "fflate";

const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const EXCEL = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";

/** One byte for each character, as in Latin-1. */
export function bytesOf(text: string): Uint8Array {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** A real GIF of one pixel, whose header declares a width. */
export function gifOf(width: number): Uint8Array {
  const screen = `${String.fromCharCode(width)}\0\x01\0\x80\0\0\xff\0\0\0\0\0`;
  return bytesOf(`GIF89a${screen},\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;`);
}

export function zipOf(files: Record<string, string | Uint8Array>): Uint8Array {
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "string" ? strToU8(content) : content,
  ]);
  return zipSync(Object.fromEntries(entries), { mtime: "2026-01-01" });
}

/** A PDF from the bodies of its objects, numbered from 1. The first is the catalogue. */
export function pdfOfObjects(objects: string[], trailer = ""): Uint8Array {
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, body] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${body}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>`;
  return bytesOf(`${file}${table}${end}\nstartxref\n${file.length}\n%%EOF\n`);
}

/** A PDF with the given Latin-1 text on each page. An empty page has no text layer. */
export function pdfOf(pages: string[], trailer = ""): Uint8Array {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ");
  const objects = pages.flatMap((page, index) => {
    const lines = page.split("\n").map((line) => `(${line.replace(/[\\()]/g, "\\$&")}) Tj T*`);
    const content = page ? `BT /F1 10 Tf 12 TL 40 800 Td ${lines.join("\n")} ET` : "0 0 9 9 re f";
    return [
      `<< /Type /Page /Parent 2 0 R /Contents ${5 + 2 * index} 0 R >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ];
  });
  const shared = "/MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >>";
  const head = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] ${shared} >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
  ];
  return pdfOfObjects([...head, ...objects], trailer);
}

/** A PDF of one page with the given content, which may use the font F1. */
export function pdfWithContent(content: Uint8Array, entries = ""): Uint8Array {
  const data = Array.from(content, (byte) => String.fromCharCode(byte)).join("");
  return pdfOfObjects([
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Count 1 /Kids [3 0 R] /MediaBox [0 0 595 842] >>",
    "<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
    `<< /Length ${data.length} ${entries} >>\nstream\n${data}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
  ]);
}

function escapeXml(text: string): string {
  return text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Relationships as pairs of type and target, with the ids r0, r1 and so on. */
export function relationships(targets: [string, string][]): string {
  const entries = targets.map(
    ([type, target], index) =>
      `<Relationship Id="r${index}" Type="${OFFICE}/${type}" Target="${escapeXml(target)}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${entries.join("")}</Relationships>`;
}

/** A string is a paragraph; `xml` is WordprocessingML as it is. */
export type WordBlock =
  | string
  | { heading: string; level?: number }
  | { item: string; level?: number; numbered?: boolean }
  | { link: string; url: string }
  | { table: string[][] }
  | { xml: string };

export function docxOf(
  blocks: WordBlock[],
  parts: Record<string, string | Uint8Array> = {},
): Uint8Array {
  const links: [string, string][] = [];
  const run = (text: string) => `<w:r><w:t xml:space="preserve">${escapeXml(text)}</w:t></w:r>`;
  const paragraph = (text: string, style = "") => `<w:p><w:pPr>${style}</w:pPr>${run(text)}</w:p>`;
  const row = (cells: string[]) => cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("");
  const body = blocks.map((block) => {
    if (typeof block === "string") return paragraph(block);
    if ("xml" in block) return block.xml;
    if ("heading" in block) {
      return paragraph(block.heading, `<w:pStyle w:val="Heading${block.level ?? 1}"/>`);
    }
    if ("table" in block) {
      return `<w:tbl>${block.table.map((cells) => `<w:tr>${row(cells)}</w:tr>`).join("")}</w:tbl>`;
    }
    if ("link" in block) {
      const id = links.push(["hyperlink", block.url]) - 1;
      return `<w:p><w:hyperlink r:id="r${id}">${run(block.link)}</w:hyperlink></w:p>`;
    }
    const level = `<w:ilvl w:val="${(block.level ?? 1) - 1}"/>`;
    const list = `<w:numId w:val="${block.numbered ? 2 : 1}"/>`;
    return paragraph(block.item, `<w:numPr>${level}${list}</w:numPr>`);
  });
  const lists = ["bullet", "decimal"].map((format, index) => {
    const levels = [0, 1, 2].map(
      (at) => `<w:lvl w:ilvl="${at}"><w:numFmt w:val="${format}"/></w:lvl>`,
    );
    return `<w:abstractNum w:abstractNumId="${index}">${levels.join("")}</w:abstractNum>
      <w:num w:numId="${index + 1}"><w:abstractNumId w:val="${index}"/></w:num>`;
  });
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"/>`,
    "_rels/.rels": relationships([["officeDocument", "word/document.xml"]]),
    "word/_rels/document.xml.rels": relationships(links),
    "word/numbering.xml": `<w:numbering xmlns:w="${WORD}">${lists.join("")}</w:numbering>`,
    "word/document.xml": `<w:document xmlns:w="${WORD}" xmlns:r="${OFFICE}"><w:body>${body.join("")}</w:body></w:document>`,
    ...parts,
  });
}

function columnName(index: number): string {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : columnName(Math.floor(index / 26) - 1) + last;
}

function cellOf(value: unknown, address: string): string {
  const cell = (attributes: string, content: unknown) =>
    `<c r="${address}" ${attributes}><v>${content}</v></c>`;
  if (value === null || value === undefined) return `<c r="${address}" s="1"/>`;
  if (value instanceof Error) return cell('t="e"', value.message);
  if (value instanceof Date) return cell('s="1"', value.getTime() / 86_400_000 + 25_569);
  if (typeof value === "number") return cell('t="n"', value);
  if (typeof value === "boolean") return cell('t="b"', Number(value));
  return `<c r="${address}" t="inlineStr"><is><t>${escapeXml(String(value))}</t></is></c>`;
}

/** Cells are strings, numbers, booleans, Dates (in UTC), Errors such as #N/A, or null. */
export function xlsxOf(sheets: Record<string, unknown[][]>): Uint8Array {
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, index) => {
    const data = rows.flatMap((row, at) => {
      const cells = row.map((value, column) => cellOf(value, `${columnName(column)}${at + 1}`));
      return `<row r="${at + 1}">${cells.join("")}</row>`;
    });
    const xml = `<worksheet xmlns="${EXCEL}"><sheetData>${data.join("")}</sheetData></worksheet>`;
    return [`xl/worksheets/sheet${index + 1}.xml`, xml];
  });
  const listed = names.map(
    (name, index) => `<sheet name="${escapeXml(name)}" sheetId="${index + 1}" r:id="r${index}"/>`,
  );
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"/>`,
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns="${EXCEL}" xmlns:r="${OFFICE}"><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(
      names.map((_, index) => ["worksheet", `worksheets/sheet${index + 1}.xml`]),
    ),
    "xl/styles.xml": `<styleSheet xmlns="${EXCEL}"><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

/** Each slide is a list of paragraphs in one text box. */
export function pptxOf(slides: string[][], parts: Record<string, Uint8Array> = {}): Uint8Array {
  const paragraph = (text: string) => `<a:p><a:r><a:t>${escapeXml(text)}</a:t></a:r></a:p>`;
  const slide = (texts: string[]) =>
    `<p:sld><p:cSld><p:spTree><p:sp><p:txBody>${texts.map(paragraph).join("")}</p:txBody></p:sp></p:spTree></p:cSld></p:sld>`;
  const ids = slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="r${index}"/>`);
  return zipOf({
    "ppt/presentation.xml": `<p:presentation><p:sldIdLst>${ids.join("")}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relationships(
      slides.map((_, index) => ["slide", `slides/slide${index}.xml`]),
    ),
    ...Object.fromEntries(
      slides.map((texts, index) => [`ppt/slides/slide${index}.xml`, slide(texts)]),
    ),
    ...parts,
  });
}
