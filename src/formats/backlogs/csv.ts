import { Refusal } from "../../model/failure.ts";
import { RECORD_CHARACTERS, recordTooLong } from "./pieces.ts";

/** As many as a spreadsheet has. */
const MOST_COLUMNS = 16_384;

/**
 * The rows of CSV text that arrives in pieces. Line ends may be mixed, and padding around a cell or
 * its quotes is dropped. With no `separator`, each row is one cell.
 */
export function* csvRows(pieces: Iterable<string>, separator: string): Generator<string[]> {
  const cellEnd = new RegExp(`[${separator}\\r\\n]`, "g");
  let text = "";
  let at = 0;
  let row = 1;

  const endFrom = (from: number) => {
    cellEnd.lastIndex = from;
    return cellEnd.test(text) ? cellEnd.lastIndex - 1 : text.length;
  };

  /** Takes the row at `at`, unless the text ends before it can be known to. */
  const takeRow = (isLast: boolean): string[] | undefined => {
    const cells = [];
    for (let from = at; cells.length < MOST_COLUMNS; ) {
      let opening = from;
      while (text[opening] === " ") opening++;
      let end: number;
      if (text[opening] === '"') {
        const closing = closingQuote(text, opening);
        if (closing < 0 && isLast) throw unclosedQuote(row);
        if (closing < 0) return undefined;
        end = endFrom(closing + 1);
        const inside = text.slice(opening + 1, closing);
        if (text.slice(closing + 1, end).trim() === "") cells.push(inside.replaceAll('""', '"'));
        // A cell may merely start with a quotation, but one that spans lines has swallowed rows.
        else if (/[\r\n]/.test(inside)) throw unclosedQuote(row);
        else cells.push(text.slice(opening, end).trim());
      } else {
        end = endFrom(opening);
        cells.push(text.slice(opening, end).trim());
      }
      if (!isLast && end >= text.length - 1) return undefined;
      from = end + (text.startsWith("\r\n", end) ? 2 : 1);
      if (text[end] === separator) continue;
      at = from;
      row++;
      return cells;
    }
    const message = `Row ${row} has more than ${MOST_COLUMNS} cells. Check that the file is CSV, with a line for each task.`;
    throw new Refusal("limit_exceeded", message);
  };

  let unfinished = 0;
  for (const piece of pieces) {
    text += piece;
    // A long row is tried again only when the text has doubled, which keeps the time linear.
    if (text.length < Math.min(2 * unfinished, RECORD_CHARACTERS)) continue;
    for (let cells = takeRow(false); cells; cells = takeRow(false)) yield cells;
    text = text.slice(at);
    at = 0;
    unfinished = text.length;
    if (unfinished > RECORD_CHARACTERS) {
      throw recordTooLong(row, "Look for a quote that is never closed, or shorten the row.");
    }
  }
  while (at < text.length) yield takeRow(true) ?? [];
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

function unclosedQuote(row: number): Refusal {
  const message = `Row ${row} opens a quote that is not closed at the end of its cell. If the file was cut short, export it again. Otherwise close the quote, and write a quote inside a cell as "".`;
  return new Refusal("invalid_argument", message);
}
