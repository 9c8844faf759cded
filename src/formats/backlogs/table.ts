import { attempt, unwrap } from "../../model/failure.ts";
import type { Sheet } from "../sheets.ts";
import { type ChosenUses, comparable } from "./columns.ts";
import { csvRows } from "./csv.ts";
import { JIRA } from "./jira.ts";
import type { Text } from "./pieces.ts";
import { HEADINGS } from "./sheet.ts";
import { bare, vocabulary } from "./words.ts";

// Finds the table in a CSV file or a workbook: its separator or its sheet, and its header.

const FIELD_OF = vocabulary(Object.entries(HEADINGS));
const SEPARATORS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=([,;\t|])"?[,;\t]*(?:\r\n?|\n)/i;
/** How far down a header is looked for. */
const TOP_ROWS = 50;

export interface Table {
  kind: "csv" | "xlsx";
  header: string[];
  headerRow: number;
  /** Whether rows as full as the header stand above it, and so may be tasks. */
  isHeaderDoubtful: boolean;
  /** The first few rows under the header, which `rows` gives again. */
  firstRows: string[][];
  rows: Iterable<{ row: number; cells: string[] }>;
}

/** A row that may be the header. Its score is 1 or more if it names a title. */
interface Candidate {
  index: number;
  score: number;
}

/** The row that names a title and the most other fields. Of equals, the fullest, then the first. */
function headerIn(rows: string[][], chosen: ChosenUses): Candidate {
  const chosenNames = new Set(Object.keys(chosen).map(comparable));
  let best = likeliestHeader(rows);
  let mostFields = 0;
  for (const [index, cells] of rows.entries()) {
    const filled = filledIn(cells);
    const fields = new Set(filled.map((cell) => FIELD_OF.get(bare(cell))));
    fields.delete(undefined);
    // A heading that the caller names, and Jira's in any language, count for more than a common word.
    const named = new Set(filled.map(comparable)).intersection(chosenNames).size;
    const sure = named + (JIRA.matches(filled) ? 2 : 0);
    const known = fields.size + 2 * sure;
    // Below a header that lacks a title, a cell such as "Task" is a value.
    if (known < mostFields) continue;
    mostFields = known;
    const score = known + (filled.length > 1 ? 0.5 : 0);
    if ((fields.has("title") || sure > 0) && score > best.score) best = { index, score };
  }
  return best;
}

/**
 * Where no heading is known: the first row that is more than half as full as the fullest. It scores
 * by how many rows have as many cells, which is most under the right separator.
 */
function likeliestHeader(rows: string[][]): Candidate {
  const most = mostFilled(rows);
  const index = rows.findIndex((cells) => 2 * filledIn(cells).length > most);
  const width = rows[index]?.length ?? 0;
  const alike = width > 1 ? rows.filter((cells) => cells.length === width).length : 0;
  const isFirst = rows.slice(0, index).every((cells) => filledIn(cells).length === 0);
  // One heading over rows of which a few have commas is a single column.
  if (!isFirst && 2 * alike < rows.length) return { index: 0, score: 0 };
  return { index, score: alike / (TOP_ROWS + 1) };
}

export function csvTable({ head, pieces }: Text, chosen: ChosenUses): Table {
  const stated = SEPARATOR_LINE.exec(head)?.[1];
  const trials = (stated ? [stated] : SEPARATORS).map((separator) => {
    const top: string[][] = [];
    // The head may end inside a cell, and the wrong separator may make quotes look unclosed.
    const outcome = attempt(() => {
      for (const cells of csvRows([head], separator)) if (top.push(cells) === TOP_ROWS) break;
    });
    return { separator, top, outcome, ...headerIn(top, chosen) };
  });
  const { separator, top, outcome, index } = trials.reduce((a, b) => (b.score > a.score ? b : a));
  if (top.length === 0) unwrap(outcome);
  const isOneColumn = top[index]?.length === 1;
  return tableOf("csv", csvRows(pieces, isOneColumn ? "" : separator), top, index);
}

/** The sheet that looks most like a backlog, and the names of the other sheets that hold anything. */
export function sheetTable(
  sheets: Sheet[],
  chosen: ChosenUses,
): Table & { name: string; others: string[] } {
  const trials = sheets
    .filter(({ rows }) => rows.length > 0)
    .map((sheet) => ({ ...sheet, ...headerIn(sheet.rows.slice(0, TOP_ROWS), chosen) }));
  const [best, ...rest] = trials.toSorted((a, b) => b.score - a.score);
  const { name = "", rows = [], index = 0 } = best ?? {};
  const table = tableOf("xlsx", rows, rows.slice(0, TOP_ROWS), index);
  return { ...table, name, others: rest.map((sheet) => sheet.name) };
}

function tableOf(
  kind: Table["kind"],
  all: Iterable<string[]>,
  top: string[][],
  index: number,
): Table {
  const header = top[index] ?? [];
  const headerRow = index + 1;
  const above = mostFilled(top.slice(0, index));
  const isHeaderDoubtful = above > 1 && above >= filledIn(header).length;
  function* rows() {
    let row = 0;
    for (const cells of all) {
      row++;
      if (row <= headerRow || cells.every((cell) => cell.trim() === "")) continue;
      // Exports that were joined end to end repeat their header.
      const isHeader = header.length > 1 && header.every((name, column) => cells[column] === name);
      if (!isHeader) yield { row, cells };
    }
  }
  return {
    kind,
    header,
    headerRow,
    isHeaderDoubtful,
    firstRows: top.slice(headerRow),
    rows: rows(),
  };
}

function filledIn(cells: string[]): string[] {
  return cells.filter((cell) => cell.trim() !== "");
}

/** How many cells the fullest row fills. */
function mostFilled(rows: string[][]): number {
  return Math.max(0, ...rows.map((cells) => filledIn(cells).length));
}
