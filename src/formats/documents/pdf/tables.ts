import { escapeText, tableOf } from "../markdown.ts";
import { gapBetween, heightOf, middleOf, type Span, widthOf } from "./geometry.ts";
import { type Grid, isRuled } from "./grids.ts";
import { linesOf, textOfLine } from "./lines.ts";
import { paragraphsOf } from "./paragraphs.ts";

const MAX_LONE_ROW_HEIGHT = 120;
const MIN_COLUMN_WIDTH = 12;
const AMOUNT = /^(?=.*\d)\P{L}+$/u;

/** A merged cell is known by its first row and column, which is where its text goes. */
interface Cell {
  row: number;
  column: number;
  right: number;
  spans: Span[];
}

/** The Markdown table of the spans in a grid. Undefined if they don't fill two columns. */
export function tableIn(grid: Grid, spans: readonly Span[]): string | undefined {
  const cells = new Map<string, Cell>();
  const pieces = linesOf(spans.flatMap((span) => splitAtRules(span, grid))).flatMap(
    (line) => line.spans,
  );
  for (const [index, span] of pieces.entries()) {
    const isNear = (other?: Span) => other && gapBetween(span, other) < span.size;
    const found = cellAt(grid, span, !isNear(pieces[index - 1]) && !isNear(pieces[index + 1]));
    const key = `${found.row} ${found.column}`;
    const cell = cells.get(key) ?? found;
    cell.spans.push(span);
    cells.set(key, cell);
  }
  const filled = [...cells.values()].sort((a, b) => a.row - b.row);
  const rows = [...Map.groupBy(filled, (cell) => cell.row).values()].flatMap(unruledRowsOf);
  const used = new Set(filled.map((cell) => cell.column));
  // One tall row is a frame around columns of text.
  if (used.size < 2 || (rows.length < 2 && heightOf(grid) > MAX_LONE_ROW_HEIGHT)) return undefined;
  // An empty column stays, since its heading may be on the page before.
  const columns = grid.xs
    .slice(1)
    .flatMap((right, column) =>
      used.has(column) || right - (grid.xs[column] ?? 0) > MIN_COLUMN_WIDTH ? column : [],
    );
  return tableOf(
    rows.map((row) => columns.map((column) => textOf(row.find((cell) => cell.column === column)))),
  );
}

function cellAt({ xs, ys, levels, uprights }: Grid, span: Span, isAlone: boolean): Cell {
  const [x, y] = middleOf(span);
  let row = slotOf(ys, y);
  let column = slotOf(xs, x);
  const hasSide = (index: number) => isRuled(uprights, xs[index] ?? 0, y, y);
  const hasTop = (index: number) =>
    isRuled(levels, ys[index] ?? 0, xs[column] ?? 0, xs[column + 1] ?? 0);
  let end = column + 1;
  while (end < xs.length - 1 && !hasSide(end)) end += 1;
  // A row of totals often has no inner lines, though its amounts keep to their columns.
  const keepsColumn =
    isAlone && AMOUNT.test(span.text) && !xs.slice(1, -1).some((_, at) => hasSide(at + 1));
  while (column > 0 && !hasSide(column) && !keepsColumn) column -= 1;
  while (row > 0 && !hasTop(row)) row -= 1;
  return { row, column, right: xs[end] ?? 0, spans: [] };
}

function slotOf(edges: readonly number[], position: number): number {
  const slot = edges.findLastIndex((edge) => edge <= position);
  return Math.min(Math.max(slot, 0), edges.length - 2);
}

/** pdf.js makes one span of the texts of two cells that nearly touch, with a space between them. */
function splitAtRules(span: Span, grid: Grid): Span[] {
  const [, y] = middleOf(span);
  const x = grid.xs.find(
    (edge) => span.left + 1 < edge && edge < span.right - 1 && isRuled(grid.uprights, edge, y, y),
  );
  if (x === undefined) return [span];
  const scale = widthOf(span) / roughWidth(span.text);
  const missOf = (index: number) =>
    Math.abs(span.left + scale * roughWidth(span.text.slice(0, index)) - x);
  const spaces = [...span.text.matchAll(/ /g)].map(({ index }) => index);
  const [space] = spaces.sort((a, b) => missOf(a) - missOf(b));
  if (space === undefined || missOf(space) > 1.5 * span.size) return [span];
  const first = { ...span, text: span.text.slice(0, space), right: x - 1 };
  const rest = { ...span, text: span.text.slice(space + 1), left: x + 1 };
  return [first, ...splitAtRules(rest, grid)];
}

/** About how wide a text is in a common font, in font sizes. */
function roughWidth(text: string): number {
  const narrow = text.match(/[ .,:;!'|()/fijlrtI-]/g)?.length ?? 0;
  const wide = text.match(/[A-HK-Zmw%@]/g)?.length ?? 0;
  return 0.53 * text.length - 0.24 * narrow + 0.2 * wide;
}

/**
 * Statements and invoices often rule their columns but not their rows. Where amounts stand one
 * under another beside other lines, each line is a row.
 */
function unruledRowsOf(cells: Cell[]): Cell[][] {
  const texts = cells.map((cell) => linesOf(cell.spans).map(textOfLine));
  const tall = texts.filter((lines) => lines.length > 1);
  const hasAmounts = tall.some((lines) => lines.every((text) => AMOUNT.test(text)));
  if (!hasAmounts || tall.length < 2 || tall.length <= cells.length / 2) return [cells];
  return linesOf(cells.flatMap((cell) => cell.spans)).map((line) =>
    cells.map((cell) => ({
      ...cell,
      spans: cell.spans.filter((span) => line.spans.includes(span)),
    })),
  );
}

function textOf(cell: Cell | undefined): string {
  if (!cell) return "";
  const paragraphs = paragraphsOf(linesOf(cell.spans), cell.right);
  return escapeText(paragraphs.map(({ text }) => text).join("\n"));
}
