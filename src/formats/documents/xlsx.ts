import { readSheets } from "../sheets.ts";
import type { Archive } from "../zip.ts";
import { checkLength, type Extract, escapeText, headingOf, tableOf } from "./markdown.ts";
import { type Omission, Omissions } from "./office/omissions.ts";

/** What a workbook holds besides its cells, by the names of its parts. */
const OMITTED_PARTS: [RegExp, Omission][] = [
  [/^xl\/media\/./, "image"],
  [/^xl\/charts\/chart[^/]*\.xml$/, "chart"],
  [/^xl\/diagrams\/data[^/]*\.xml$/, "SmartArt diagram"],
  [/^xl\/embeddings\/./, "embedded object"],
];

export async function readXlsx(bytes: Uint8Array, archive: Archive): Promise<Extract> {
  const sections: string[] = [];
  let length = 0;
  for (const { name, rows } of await readSheets(bytes)) {
    const filled = rows.filter((row) => row.some((cell) => cell !== ""));
    const table =
      filled.length > 0
        ? tableOf(filled.map((row) => row.map(escapeText)))
        : "(This sheet is empty.)";
    length += table.length;
    checkLength(length);
    sections.push(`${headingOf(2, escapeText(name))}\n\n${table}\n`);
  }
  return { text: sections.join("\n"), warnings: warningsOf(archive) };
}

function warningsOf(archive: Archive): string[] {
  const omissions = new Omissions();
  const paths = [...archive.keys()];
  const countOf = (part: RegExp) => paths.filter((path) => part.test(path)).length;
  for (const [part, kind] of OMITTED_PARTS) omissions.add(kind, countOf(part));
  if (countOf(/^xl\/comments.*\.xml$/) > 0) omissions.warn("Comments on cells are left out.");
  if (countOf(/^xl\/drawings\/drawing[^/]*\.xml$/) > 0) {
    omissions.warn("Any text boxes and shapes that are drawn over the sheets are left out.");
  }
  return omissions.warnings();
}
