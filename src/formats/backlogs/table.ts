import { attempt, Refusal } from "../../model/failure.ts";
import { listSome, quote } from "../../model/text.ts";
import type { Sheet } from "../sheets.ts";
import { Columns } from "./columns.ts";
import { csvRows } from "./csv.ts";
import { HEADINGS } from "./headings.ts";
import type { Text } from "./pieces.ts";
import type { Row } from "./source.ts";
import { bare, vocabulary } from "./words.ts";

const FIELD_OF = vocabulary(Object.entries(HEADINGS));
const SEPARATORS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=([,;\t|])"?[,;\t]*(?:\r\n?|\n)/i;
/** How far down a header is looked for. */
const TOP_ROWS = 50;

export interface Table {
  columns: Columns;
  rows: Iterable<Row>;
  /** The header's row, if rows as full as it stand above it and so may be tasks. */
  doubtfulHeader: number | undefined;
}

/** The row that names a title and the most other fields. Of equals, the fullest, then the first. */
function headerIn(rows: string[][]) {
  let best = { index: -1, score: 0, width: 0 };
  let mostFields = 0;
  for (const [index, cells] of rows.slice(0, TOP_ROWS).entries()) {
    const filled = filledIn(cells);
    const fields = new Set(filled.map((cell) => FIELD_OF.get(bare(cell))));
    fields.delete(undefined);
    // Below a header that lacks a title, a cell such as "Task" is a value.
    if (fields.size < mostFields) continue;
    mostFields = fields.size;
    const score = fields.size + (filled.length > 1 ? 0.5 : 0);
    if (fields.has("title") && score > best.score) best = { index, score, width: cells.length };
  }
  return best;
}

export function csvTable({ head, pieces }: Text): Table {
  const stated = SEPARATOR_LINE.exec(head)?.[1];
  const trials = (stated ? [stated] : SEPARATORS).map((separator) => {
    const top: string[][] = [];
    // The head may end inside a cell, and the wrong separator may make quotes look unclosed.
    const outcome = attempt(() => {
      for (const cells of csvRows([head], separator)) if (top.push(cells) === TOP_ROWS) break;
    });
    return { separator, top, outcome, ...headerIn(top) };
  });
  const best = trials.reduce((a, b) => (b.score > a.score ? b : a));
  if (best.index < 0) {
    const widest = trials.reduce((a, b) => (fullest(b.top).length > fullest(a.top).length ? b : a));
    if (widest.outcome.ok || widest.top.length > 0) throw noTitle(widest.top);
    throw new Refusal(widest.outcome.failure.code, widest.outcome.failure.message);
  }
  const rows = csvRows(pieces, best.width > 1 ? best.separator : "");
  return tableOf(rows, best.top, best.index);
}

/** The sheet that looks most like a backlog, and the names of the other sheets that hold anything. */
export function sheetTable(sheets: Sheet[]): Table & { name: string; others: string[] } {
  const trials = sheets.map((sheet) => ({ ...sheet, ...headerIn(sheet.rows) }));
  const [best, ...rest] = trials.toSorted((a, b) => b.score - a.score);
  if (!best || best.index < 0) throw noTitle(sheets.flatMap(({ rows }) => rows.slice(0, TOP_ROWS)));
  const others = rest.filter(({ rows }) => rows.length > 0).map(({ name }) => name);
  return {
    ...tableOf(best.rows, best.rows, best.index),
    name: best.name,
    others,
  };
}

function tableOf(all: Iterable<string[]>, top: string[][], headerIndex: number): Table {
  const header = top[headerIndex] ?? [];
  const above = fullest(top.slice(0, headerIndex)).length;
  const isDoubtful = above > 1 && above >= filledIn(header).length;
  const doubtfulHeader = isDoubtful ? headerIndex + 1 : undefined;
  function* rows() {
    let row = 0;
    for (const cells of all) {
      row++;
      if (row <= headerIndex + 1 || cells.every((cell) => cell.trim() === "")) continue;
      // Exports that were joined end to end repeat their header.
      const isHeader = header.length > 1 && header.every((name, index) => cells[index] === name);
      if (!isHeader) yield { row, cells };
    }
  }
  return { columns: new Columns(header), rows: rows(), doubtfulHeader };
}

function filledIn(cells: string[]): string[] {
  return cells.filter((cell) => cell.trim() !== "");
}

function fullest(rows: string[][]): string[] {
  const filled = rows.map(filledIn);
  return filled.reduce((a, b) => (b.length > a.length ? b : a), []);
}

function noTitle(top: string[][]): Refusal {
  const found = listSome(fullest(top).map(quote)) || "nothing";
  const message = `The file has no title column in its first ${TOP_ROWS} rows; found ${found}. Add a header row that calls the column of task names Title, Task, Summary or Name.`;
  return new Refusal("invalid_argument", message);
}
