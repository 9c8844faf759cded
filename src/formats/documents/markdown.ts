import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";

/** What a converter makes of a file. Warnings name what the text lacks. */
export interface Extract {
  text: string;
  warnings: string[];
}

/** Given a count of characters, this stops a converter early: none takes less than a byte. */
export function checkLength(bytes: number): void {
  if (bytes <= LIMITS.documentBytes) return;
  throw new Refusal(
    "limit_exceeded",
    `The file's text is longer than the limit of ${formatBytes(LIMITS.documentBytes)} for a document. Split it into smaller files.`,
  );
}

/** Keeps a line of prose from being read as a heading or a fence, which would move the sections. */
export function escapeStructure(text: string): string {
  return text.replace(/^( {0,3})(#{1,6}(?=\s|$)|```|~~~|[=-]+[ \t]*$)/gm, "$1\\$2");
}

/** The first row is the header. */
export function tableOf(rows: readonly (readonly string[])[]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lines: string[] = [];
  let length = 0;
  for (const row of rows) {
    const cells = Array.from({ length: width }, (_, column) => cellOf(row[column] ?? ""));
    const line = `| ${cells.join(" | ")} |`;
    length += line.length;
    checkLength(length);
    lines.push(line);
  }
  lines.splice(1, 0, `|${" --- |".repeat(width)}`);
  return lines.join("\n");
}

function cellOf(text: string): string {
  return text
    .trim()
    .replaceAll("|", "\\|")
    .replace(/[\r\n]+/g, "<br>");
}

/** A file's text, written so that Markdown shows it as it is. */
export function escapeText(text: string): string {
  return text.replace(/[\\*`[<~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}
