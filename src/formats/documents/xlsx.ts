import { readSheets } from "../sheets.ts";
import { checkLength, type Extract, tableOf } from "./markdown.ts";

export async function readXlsx(bytes: Uint8Array): Promise<Extract> {
  const sections: string[] = [];
  let length = 0;
  for (const { name, rows } of await readSheets(bytes)) {
    const filled = rows.filter((row) => row.some((cell) => cell !== ""));
    const table = filled.length > 0 ? tableOf(filled) : "(This sheet is empty.)";
    length += table.length;
    checkLength(length);
    sections.push(`## ${name.replace(/\s+/g, " ")}\n\n${table}\n`);
  }
  return { text: sections.join("\n"), warnings: [] };
}
