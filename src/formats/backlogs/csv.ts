import { parse } from "csv-parse/sync";
import { Refusal } from "../../model/failure.ts";
import { RECORD_CHARACTERS, recordTooLong } from "./pieces.ts";

/** As many as a spreadsheet has. Empty rows count, as each takes time to read. */
const MOST_COLUMNS = 16_384;
const MOST_ROWS = 1_048_576;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });

/**
 * The rows of CSV text that arrives in pieces. Line ends may be mixed, and there may be padding
 * around a cell's quotes. With no `separator`, each row is one cell.
 */
export function* csvRows(pieces: Iterable<string>, separator: string): Generator<string[]> {
  let text = "";
  let row = 0;

  /** Takes the whole rows from `text`, and leaves the rest. */
  function* takeRows(isLast: boolean) {
    const bytes = encoder.encode(text);
    let endsInQuotes = false;
    const records = parse(bytes, {
      // Text that has a NUL is refused before it comes here.
      delimiter: separator || "\0",
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      info: true,
      // These options leave one error, which is a quote that is still open at the end.
      skip_records_with_error: true,
      on_skip: () => {
        endsInQuotes = true;
      },
    });
    // The last row may go on in the next piece.
    if (!isLast && !endsInQuotes) records.pop();

    let start = 0;
    for (const { record, info } of records) {
      row++;
      refuseExcess(record, row);
      const hasQuotes = record.some((cell) => cell.startsWith('"'));
      const source = hasQuotes ? decoder.decode(bytes.subarray(start, info.bytes)) : "";
      yield hasQuotes ? record.map((cell) => withoutPadding(cell, source, row)) : record;
      start = info.bytes;
    }
    if (isLast && endsInQuotes) throw unclosedQuote(row + 1);
    text = decoder.decode(bytes.subarray(start));
  }

  let unfinished = 0;
  for (const piece of pieces) {
    text += piece;
    // A long row is tried again only when the text has doubled, which keeps the time linear.
    if (text.length < Math.min(2 * unfinished, RECORD_CHARACTERS)) continue;
    yield* takeRows(false);
    unfinished = text.length;
    if (unfinished > RECORD_CHARACTERS) {
      throw recordTooLong(row + 1, "Look for a quote that is never closed, or shorten the row.");
    }
  }
  yield* takeRows(true);
}

/** The parser leaves a cell's quotes on if anything follows the closing one, even a space. */
function withoutPadding(cell: string, source: string, row: number): string {
  const wasQuoted = (value: string) => source.includes(`"${value.replaceAll('"', '""')}"`);
  if (!cell.startsWith('"') || wasQuoted(cell)) return cell;
  const inside = cell.trimEnd().slice(1, -1);
  if (cell.trimEnd().endsWith('"') && wasQuoted(inside)) return inside;
  // A cell may merely start with a quotation, but one that spans lines has swallowed rows.
  if (/[\r\n]/.test(cell)) throw unclosedQuote(row);
  return cell;
}

function refuseExcess(cells: string[], row: number): void {
  if (cells.length > MOST_COLUMNS) {
    const message = `Row ${row} has more than ${MOST_COLUMNS} cells. Check that the file is CSV, with a line for each task.`;
    throw new Refusal("limit_exceeded", message);
  }
  if (row > MOST_ROWS) {
    const message = `The file has more than ${MOST_ROWS} rows, counting empty ones. Remove those, or split it.`;
    throw new Refusal("limit_exceeded", message);
  }
}

function unclosedQuote(row: number): Refusal {
  const message = `Row ${row} opens a quote that is not closed at the end of its cell. If the file was cut short, export it again. Otherwise close the quote, and write a quote inside a cell as "".`;
  return new Refusal("invalid_argument", message);
}
