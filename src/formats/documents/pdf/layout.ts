import { regionsOf } from "./columns.ts";
import {
  type Box,
  boxOfPoints,
  contains,
  type Matrix,
  median,
  middleOf,
  type Point,
  type Span,
  splitWhere,
  transform,
} from "./geometry.ts";
import type { Graphics } from "./graphics.ts";
import { gridsOf } from "./grids.ts";
import { type Line, readsFromRight } from "./lines.ts";
import { markdownOf } from "./paragraphs.ts";
import { tableIn } from "./tables.ts";

/** A piece of text as it is drawn, in the page's own coordinates. */
export interface DrawnText {
  text: string;
  origin: Point;
  /** The direction of writing, in degrees, anticlockwise from level. */
  angle: number;
  length: number;
  size: number;
}

interface Layout {
  body: string;
  /** False if the page has too many lines to find its tables by. */
  usedRules: boolean;
}

/** Lays out the text of each direction by itself, starting with the direction that has the most. */
export function layOut(texts: readonly DrawnText[], graphics: Graphics): Layout {
  // The lines of a scan are never quite level.
  const byAngle = Map.groupBy(texts, ({ angle }) => (Math.round(angle / 15) * 15 + 360) % 360);
  const [main, ...others] = [...byAngle].sort(([, a], [, b]) => lengthOf(b) - lengthOf(a));
  if (!main) return { body: "", usedRules: true };
  const isMirrored = readsFromRight(texts);
  const view = viewOf(
    median(main[1].map(({ angle }) => skewOf(angle, main[0]))) + main[0],
    isMirrored,
  );
  const turn = (box: Box) =>
    boxOfPoints([transform([box.left, box.top], view), transform([box.right, box.bottom], view)]);
  const spans = spansOf(main[1], view, isMirrored);
  const grids = gridsOf(graphics.rules.map(turn));

  // Text that is turned within a table, as narrow headings are, belongs to its cell.
  const turned = others.filter(([angle]) => angle % 90 === 0).flatMap(([, group]) => group);
  const unplaced = new Map(turned.map((text) => [pointSpanOf(text, view, isMirrored), text]));
  const placed = new Set<DrawnText | undefined>();
  const flow = new Set([...spans, ...bulletsOf(graphics.dots.map(turn), spans)]);
  const tables = new Map<Span, string>();
  for (const grid of grids ?? []) {
    const inside = [...flow, ...unplaced.keys()].filter(
      (span) => !tables.has(span) && contains(grid, middleOf(span)),
    );
    const [first] = inside;
    const table = tableIn(grid, inside);
    if (!first || !table) continue;
    for (const span of inside) {
      flow.delete(span);
      placed.add(unplaced.get(span));
      unplaced.delete(span);
    }
    // One span takes the table's place, so that the table is put in order with the text.
    const { left, right, top } = grid;
    const standIn = { ...first, text: "Table", left, right, top, bottom: top + first.size };
    tables.set(standIn, table);
    flow.add(standIn);
  }

  const rest = others.flatMap(([angle, group]) => {
    const outside = group.filter((text) => !placed.has(text));
    return regionsOf(spansOf(outside, viewOf(angle, isMirrored), isMirrored));
  });
  const blocks = regionsOf([...flow]).flatMap((lines) => blocksOf(lines, tables));
  const sentences = splitWhere(blocks, (block, previous) => !runsOn(previous, block));
  const body = [...sentences.map((parts) => parts.join(" ")), ...rest.map(markdownOf)].join("\n\n");
  return { body, usedRules: grids !== undefined };
}

/** Whether a sentence runs on from the foot of one column to the head of the next. */
function runsOn(before: string, after: string): boolean {
  return /^[^|\n]{30}[\p{L},]$/u.test(before.slice(-31)) && /^\p{Ll}+[ ,.]/u.test(after);
}

function blocksOf(lines: readonly Line[], tables: ReadonlyMap<Span, string>): string[] {
  const hasTable = (line: Line) => line.spans.some((span) => tables.has(span));
  const parts = splitWhere(lines, (line, previous) => hasTable(line) || hasTable(previous));
  return parts.flatMap((part) => {
    if (!hasTable(part[0])) return markdownOf(part);
    const beside = part[0].spans.filter((span) => !tables.has(span));
    const own = part[0].spans.flatMap((span) => tables.get(span) ?? []);
    return [...own, ...regionsOf(beside).map(markdownOf)];
  });
}

/** How far an angle is from a nearby one, either way round. */
function skewOf(angle: number, from: number): number {
  return ((angle - from + 900) % 360) - 180;
}

/** Turns the page so that text at this angle reads from left to right, and from the top down. */
function viewOf(angle: number, isMirrored: boolean): Matrix {
  const cos = Math.cos((angle * Math.PI) / 180);
  const sin = Math.sin((angle * Math.PI) / 180);
  const side = isMirrored ? -1 : 1;
  return [side * cos, sin, side * sin, -cos, 0, 0];
}

function spansOf(texts: readonly DrawnText[], view: Matrix, isMirrored: boolean): Span[] {
  return texts.map(({ text, origin, length, size }, order) => {
    const [x, bottom] = transform(origin, view);
    const left = isMirrored ? x - length : x;
    return {
      text,
      size,
      order,
      isMirrored,
      left,
      right: left + length,
      top: bottom - size,
      bottom,
    };
  });
}

/** A span without width, at the middle of a text that runs across the view. */
function pointSpanOf(drawn: DrawnText, view: Matrix, isMirrored: boolean): Span {
  const { text, size, length, origin } = drawn;
  const radians = (drawn.angle * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const [x, y] = transform(
    transform([length / 2, size / 3], [cos, sin, -sin, cos, ...origin]),
    view,
  );
  return {
    text,
    size,
    order: 0,
    isMirrored,
    left: x,
    right: x,
    top: y - size / 2,
    bottom: y + size / 2,
  };
}

/** A dot just before a text is its bullet. */
function bulletsOf(dots: readonly Box[], spans: readonly Span[]): Span[] {
  // So many dots are a chart or a pattern.
  if (dots.length > 300) return [];
  return dots.flatMap((dot) => {
    const [, y] = middleOf(dot);
    const near = spans.filter(
      (span) =>
        span.top < y &&
        y < span.bottom &&
        span.left < dot.right + 1.5 * span.size &&
        span.right > dot.left - span.size,
    );
    const [item] = near;
    if (!item || near.some((span) => span.left < dot.right + 2)) return [];
    return { ...item, text: "•", left: dot.left, right: dot.right };
  });
}

function lengthOf(texts: readonly DrawnText[]): number {
  return texts.reduce((sum, { text }) => sum + text.length, 0);
}
