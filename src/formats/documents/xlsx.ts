import { readSheets } from "../sheets.ts";
import { checkLength, type Extract, escapeText, headingOf, tableOf } from "./markdown.ts";

export async function readXlsx(bytes: Uint8Array): Promise<Extract> {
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
  return { text: sections.join("\n"), warnings: [] };
}
