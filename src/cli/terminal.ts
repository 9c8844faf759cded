import { styleText } from "node:util";

/** Control characters but for tabs and line ends, and the marks that reorder text. */
const UNSAFE = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Stored text, with whatever could command a terminal spelled out instead. In JSON, it stays valid. */
export function safe(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function styled(
  style: "dim" | "red" | "green",
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

export function print(text: string, style?: "dim" | "red" | "green"): void {
  process.stdout.write(`${style ? styled(style, safe(text)) : safe(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${safe(text)}\n`);
}

/** A line that the next one replaces. It is shown only to a person; "" clears it. */
export function progress(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${styled("dim", safe(text), process.stderr)}`);
}

export type Cell = string | number | undefined;

export function oneLine(cell: Cell): string {
  return safe(`${cell ?? ""}`.replace(/\s+/g, " "));
}

/** Put free text last: that column is not padded, so its width in any script does not matter. */
export function printTable<Row>(rows: Row[], columns: Record<string, (row: Row) => Cell>): void {
  if (rows.length === 0) {
    warn("Nothing found.");
    return;
  }
  const header = Object.keys(columns).map((name) => name.toUpperCase());
  const body = rows.map((row) => Object.values(columns).map((cell) => oneLine(cell(row))));
  const widths = header.map((name, index) =>
    body.reduce((most, cells) => Math.max(most, cells[index]?.length ?? 0), name.length),
  );
  const line = (cells: string[]) =>
    cells
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd();
  print(line(header), "dim");
  for (const cells of body) print(line(cells));
}

/** An ISO time, to the minute. */
export function when(time: string | undefined): string | undefined {
  return time?.replace(/T(\d\d:\d\d).*Z$/, " $1Z");
}
