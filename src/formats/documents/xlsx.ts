import { LIMITS } from "../../model/limits.ts";
import { readSheets } from "../sheets.ts";
import { type Archive, inflate } from "../zip.ts";
import { type Extract, escapeText, headingOf, LengthCounter, tableOf } from "./markdown.ts";
import { type Omission, Omissions } from "./omissions.ts";

/** What a workbook holds besides cells: the parts that have it, and its tag if a part has several. */
const BESIDES_CELLS: [Omission, path: RegExp, tag?: RegExp][] = [
  ["chart", /^xl\/(drawings\/)?charts\/chart(Ex)?\d*\.xml$/],
  ["image", /^xl\/media\//],
  ["SmartArt diagram", /^xl\/diagrams\/data\d*\.xml$/],
  ["embedded object", /^xl\/embeddings\//],
  ["comment", /^xl\/comments[^.]*\.xml$/, /<(\w+:)?comment /g],
  ["text box", /^xl\/drawings\/[^/]+\.xml$/, /<a:t>.*?(<\/(\w+:)?txBody>|$)/gs],
];

export async function readXlsx(bytes: Uint8Array, archive: Archive): Promise<Extract> {
  const sections: string[] = [];
  const length = new LengthCounter();
  for (const { name, rows } of await readSheets(bytes)) {
    const filled = rows.filter((row) => row.some((cell) => cell !== ""));
    const table =
      filled.length > 0
        ? tableOf(filled.map((row) => row.map(escapeText)))
        : "(This sheet is empty.)";
    length.add(table.length);
    sections.push(`${headingOf(2, escapeText(name))}\n\n${table}\n`);
  }
  return { text: sections.join("\n"), warnings: await omissionWarnings(archive) };
}

async function omissionWarnings(archive: Archive): Promise<string[]> {
  const omissions = new Omissions();
  for (const [path, entry] of archive) {
    const [kind, , tag] = BESIDES_CELLS.find(([, pattern]) => pattern.test(path)) ?? [];
    if (!kind) continue;
    if (tag && entry.uncompressedSize <= LIMITS.workbookXmlBytes) {
      const xml = new TextDecoder().decode(await inflate(entry));
      omissions.add(kind, xml.match(tag)?.length ?? 0);
    } else {
      omissions.add(kind);
    }
  }
  return omissions.warnings();
}
