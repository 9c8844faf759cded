import { boxAround, median, type Span, splitWhere, widthOf } from "./geometry.ts";
import { type Line, linesOf, phrasesOf } from "./lines.ts";

/** The narrowest gap between columns, in font sizes. */
const MIN_GUTTER = 0.7;
const MAX_GUTTERS_TRIED = 8;
const MAX_DEPTH = 12;

/** Lines that are cut by a gutter, which ends at `x`. */
interface Columns {
  lines: Line[];
  x: number;
}

/**
 * Cuts a page into regions of one column each, in the order of reading: what stands above a set of
 * columns, each column, and then what stands below.
 */
export function regionsOf(spans: readonly Span[], depth = 0): Line[][] {
  if (spans.length === 0) return [];
  const lines = linesOf(spans);
  const columns = depth < MAX_DEPTH ? findColumns(lines) : undefined;
  if (!columns?.lines[0]) return [lines];
  const start = lines.indexOf(columns.lines[0]);
  const above = spansOf(lines.slice(0, start));
  const below = spansOf(lines.slice(start + columns.lines.length));
  return [above, ...sidesOf(columns), below].flatMap((part) => regionsOf(part, depth + 1));
}

/** The tallest stretch of lines that one gutter cuts into columns of text. */
function findColumns(lines: readonly Line[]): Columns | undefined {
  const size = median(lines.map((line) => line.size));
  const candidates = gutterEnds(lines, size).flatMap((x) => {
    const crosses = ({ spans }: Line) =>
      spans.some((span) => span.left < x && span.right > x - MIN_GUTTER * size + 1);
    const stretches = splitWhere(lines, (line, previous) => crosses(line) || crosses(previous));
    return stretches
      .filter((stretch) => stretch.length > 1)
      .map((stretch) => ({ x, lines: withoutMargins(stretch, x, size) }));
  });
  return candidates.sort((a, b) => b.lines.length - a.lines.length).find(holdsColumns);
}

/** The places where text most often starts after a gap. */
function gutterEnds(lines: readonly Line[], size: number): number[] {
  const starts = lines.flatMap(({ spans, left }) => {
    const afterGaps = spans.filter(
      (span, index) => span.left - (spans[index - 1]?.right ?? Infinity) > MIN_GUTTER * size,
    );
    return [left, ...afterGaps.map((span) => span.left)];
  });
  starts.sort((a, b) => a - b);
  return splitWhere(starts, (x, _, [first]) => x - first > 1.5)
    .slice(1)
    .filter((group) => group.length > 1)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_GUTTERS_TRIED)
    .map(([x]) => x - 0.5);
}

/** Headers and footers can be too short to cross the gutter. Blank space gives them away. */
function withoutMargins(lines: Line[], x: number, size: number): Line[] {
  const blankAbove = (line: Line, index: number) =>
    (line.top - (lines[index - 1]?.bottom ?? line.top)) / size;
  const reachesSecond = (line: Line) => line.right > x;
  const afterHeader = lines.findLastIndex(
    (line, index) => index <= 3 && index < lines.length / 2 && blankAbove(line, index) > 1.6,
  );
  const start = lines.findIndex((line, index) => index >= afterHeader && reachesSecond(line));
  if (start < 0) return [];
  const footer = lines.findIndex(
    (line, index) =>
      index > start + 1 && index >= lines.length - 4 && blankAbove(line, index) > 1.6,
  );
  return withoutSequel({ x, lines: lines.slice(start, footer < 0 ? undefined : footer) });
}

/**
 * Lines below the end of the second column either finish a longer first column, or follow both.
 * They follow both if they were not drawn along with the first.
 */
function withoutSequel({ lines, x }: Columns): Line[] {
  const sharedCount = lines.findLastIndex((line) => line.right > x) + 1;
  const [first, second] = sidesOf({ x, lines: lines.slice(0, sharedCount) });
  if (sharedCount === lines.length || !isDrawnApart(first, second)) return lines;
  const firstStart = first[0]?.order ?? 0;
  const secondStart = second[0]?.order ?? 0;
  const isInFirst = ({ order }: Span) =>
    order >= firstStart && (order < secondStart || secondStart < firstStart);
  const end = lines.findIndex((line, index) => index >= sharedCount && !line.spans.some(isInFirst));
  return end < 0 ? lines : lines.slice(0, end);
}

/**
 * A table without lines has gutters too, and its rows must stay whole. So it takes two signs to
 * make columns: prose beside the gutter, and one side being drawn before the other. Only where
 * sentences run on from line to line on both sides is the first sign enough.
 */
function holdsColumns(columns: Columns): boolean {
  const [first, second] = sidesOf(columns);
  const before = linesOf(first).map((line) => phrasesOf(line).at(-1)?.text ?? "");
  const after = linesOf(second).map((line) => phrasesOf(line)[0]?.text ?? "");
  if (Math.min(before.length, after.length) < 2) return false;
  if (shareOf(before, (text) => text.endsWith(":")) > 0.5) return false;
  const isProse = (texts: string[]) => isWordy(texts) && runsOn(texts);
  if (isDrawnApart(first, second)) {
    const areValues = (texts: string[]) => texts.length === before.length && !isWordy(texts);
    if (isWordy(before) && isWordy(after)) return true;
    // An amount or a date beside a few lines belongs to their first.
    if (Math.min(before.length, after.length) < 3) return false;
    if (before.length === after.length && (areValues(before) || areValues(after))) return false;
    return isProse(before) || isProse(after) || areUnaligned(first, second);
  }
  return isProse(before) && isProse(after) && isFilled(first) && !hasRows(columns.lines);
}

function isWordy(texts: readonly string[]): boolean {
  // A Chinese or Japanese character takes the room of two letters.
  const letters = texts.map((text) =>
    text.replace(/[\d\s]/g, "").replace(/[\u3000-\ud7ff]/g, "xx"),
  );
  return median(letters.map(({ length }) => length)) >= 14;
}

/** Whether lines start in the middle of a sentence, though not all of them, as entries might. */
function runsOn(texts: readonly string[]): boolean {
  const hasSentences = texts.some((text) => /^\P{Ll}|[.,]/u.test(text));
  return texts.length >= 3 && hasSentences && shareOf(texts, (text) => /^\p{Ll}/u.test(text)) > 0.3;
}

/** Whether most lines reach across the column. */
function isFilled(spans: readonly Span[]): boolean {
  const width = widthOf(boxAround(spans));
  return shareOf(linesOf(spans), (line) => widthOf(line) > 0.7 * width) > 0.6;
}

/** Whether blank space runs across both sides time and again, as between the rows of a table. */
function hasRows(lines: readonly Line[]): boolean {
  const rows = splitWhere(lines, (line, previous) => line.top - previous.bottom > 0.6 * line.size);
  return rows.length > 2 && rows.length < lines.length && rows.length > lines.length / 5;
}

function isDrawnApart(first: readonly Span[], second: readonly Span[]): boolean {
  const inFirst = new Set(first);
  const drawn = [...first, ...second].sort((a, b) => a.order - b.order);
  const turns = splitWhere(drawn, (span, previous) => inFirst.has(span) !== inFirst.has(previous));
  // Footnotes and captions may be drawn later than their columns.
  return turns.length <= 2 + Math.floor(linesOf(second).length / 12);
}

/** Whether the sides keep their own spacing of lines, as a sidebar does. */
function areUnaligned(first: readonly Span[], second: readonly Span[]): boolean {
  const baselines = linesOf(first).map((line) => line.baseline);
  const lines = linesOf(second);
  const isAligned = (line: Line) => baselines.some((y) => Math.abs(y - line.baseline) < 3);
  return Math.min(baselines.length, lines.length) >= 6 && shareOf(lines, isAligned) < 0.5;
}

function sidesOf({ lines, x }: Columns): [Span[], Span[]] {
  const spans = spansOf(lines);
  return [spans.filter((span) => span.left < x), spans.filter((span) => span.left >= x)];
}

const spansOf = (lines: readonly Line[]) => lines.flatMap((line) => line.spans);

function shareOf<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.filter(test).length / items.length;
}
