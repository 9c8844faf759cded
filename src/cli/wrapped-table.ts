import { type Cell, oneLine } from "./terminal.ts";

// A table with free text in several columns. Cells wrap to fit the terminal, so nothing is cut off.

const GAP = "  ";
const NARROWEST_COLUMN = 6;

/** Characters that take two cells of a terminal: East Asian scripts, full-width forms and emoji. */
const WIDE =
  /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]|\p{Emoji}\ufe0f/u;

let segmenter: Intl.Segmenter | undefined;

function charactersOf(text: string): string[] {
  if (/^[ -~]*$/.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function widthOf(text: string): number {
  return charactersOf(text).reduce((sum, character) => sum + (WIDE.test(character) ? 2 : 1), 0);
}

/** Breaks text between words, and within a word only if that is wider than a line. */
export function wrap(text: string, width: number): string[] {
  const pieces = text
    .split(/(?<= )/)
    .flatMap((word) => (widthOf(word.trimEnd()) > width ? charactersOf(word) : word));
  const lines: string[] = [];
  let line = "";
  let used = 0;
  for (const piece of pieces) {
    if (piece !== " " && used + widthOf(piece.trimEnd()) > width) {
      lines.push(line.trimEnd());
      line = "";
      used = 0;
    }
    line += piece;
    used += widthOf(piece);
  }
  return [...lines, line.trimEnd()];
}

/** Output that goes to a file or a pipe is not wrapped, unless COLUMNS is set. */
export function terminalWidth(stream: NodeJS.WriteStream = process.stdout): number {
  return stream.columns || Number(process.env.COLUMNS) || Infinity;
}

/** Narrows the widest columns until all fit. */
function fit(widths: number[], room: number): number[] {
  const cutTo = (most: number) => widths.map((width) => Math.min(width, most));
  const total = (most: number) => cutTo(most).reduce((sum, width) => sum + width, 0);
  let most = Math.min(Math.max(...widths), room);
  while (most > NARROWEST_COLUMN && total(most) > room) most--;
  return cutTo(Math.max(most, NARROWEST_COLUMN));
}

/** Returns the lines of a table, the first of which has its headings. */
export function wrappedTable<Row>(
  rows: Row[],
  columns: Record<string, (row: Row) => Cell>,
  stream?: NodeJS.WriteStream,
): string[] {
  const header = Object.keys(columns).map((name) => name.toUpperCase());
  const body = rows.map((row) => Object.values(columns).map((cell) => oneLine(cell(row))));
  const table = [header, ...body];
  const needed = header.map((_, at) =>
    table.reduce((most, cells) => Math.max(most, widthOf(cells[at] ?? "")), 0),
  );
  const widths = fit(needed, terminalWidth(stream) - GAP.length * (header.length - 1));

  return table.flatMap((cells) => {
    const wrapped = widths.map((width, at) => wrap(cells[at] ?? "", width));
    const height = Math.max(...wrapped.map((lines) => lines.length));
    return Array.from({ length: height }, (_, line) => {
      const padded = widths.map((width, at) => {
        const text = wrapped[at]?.[line] ?? "";
        return text + " ".repeat(width - widthOf(text));
      });
      return padded.join(GAP).trimEnd();
    });
  });
}
