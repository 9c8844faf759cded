import { type Box, boxAround, heightOf, middleOf, splitWhere, widthOf } from "./geometry.ts";

/** Lines that are this close, in points, count as touching, or as one double line. */
const TOLERANCE = 3;
/** Finding which lines touch takes time by the square of their number. */
const MAX_RULES = 1500;

/** A level or upright line: where it lies on one axis, and how far it reaches on the other. */
interface Rule {
  at: number;
  from: number;
  to: number;
}

/** A set of lines that touch. `xs` and `ys` are the edges of its columns and rows. */
export interface Grid extends Box {
  xs: number[];
  ys: number[];
  levels: Rule[];
  uprights: Rule[];
}

/** The grids of at least two columns, from the largest to the smallest. Nothing, if there are too many lines. */
export function gridsOf(boxes: readonly Box[]): Grid[] | undefined {
  const isLevel = (box: Box) => widthOf(box) >= heightOf(box);
  const levels = joined(
    boxes.filter(isLevel).map((box) => ({ at: middleOf(box)[1], from: box.left, to: box.right })),
  );
  const uprights = joined(
    boxes
      .filter((box) => !isLevel(box))
      .map((box) => ({ at: middleOf(box)[0], from: box.top, to: box.bottom })),
  );
  if (levels.length + uprights.length > MAX_RULES) return undefined;

  const grids: Grid[] = [];
  const unusedLevels = new Set(levels);
  const unusedUprights = new Set(uprights);
  for (const first of unusedLevels) {
    unusedLevels.delete(first);
    const ownLevels = [first];
    const ownUprights: Rule[] = [];
    // The list grows while it is walked, until nothing more touches it.
    for (const level of ownLevels) {
      for (const upright of takeCrossing(unusedUprights, level)) {
        ownUprights.push(upright);
        ownLevels.push(...takeCrossing(unusedLevels, upright));
      }
    }
    if (ownUprights.length > 0) grids.push(gridOf(ownLevels, ownUprights));
  }
  return grids
    .filter(({ xs, ys }) => xs.length > 2 && ys.length > 1)
    .sort((a, b) => widthOf(b) * heightOf(b) - widthOf(a) * heightOf(a));
}

/** Whether one of the rules lies at `at`, all the way between `from` and `to`. */
export function isRuled(rules: readonly Rule[], at: number, from: number, to: number): boolean {
  return rules.some(
    (rule) =>
      Math.abs(rule.at - at) <= TOLERANCE &&
      rule.from <= from + TOLERANCE &&
      rule.to >= to - TOLERANCE,
  );
}

/** Most programs draw a table's lines cell by cell. This joins the pieces. */
function joined(pieces: Rule[]): Rule[] {
  pieces.sort((a, b) => a.at - b.at);
  const rules: Rule[] = [];
  for (const inLine of splitWhere(pieces, (piece, _, [first]) => piece.at - first.at > TOLERANCE)) {
    const { at } = inLine[0];
    let rule: Rule | undefined;
    for (const { from, to } of inLine.sort((a, b) => a.from - b.from)) {
      if (!rule || from > rule.to + TOLERANCE) {
        rule = { at, from, to };
        rules.push(rule);
      }
      rule.to = Math.max(rule.to, to);
    }
  }
  return rules.filter(({ from, to }) => to - from > 2 * TOLERANCE);
}

function takeCrossing(rules: Set<Rule>, other: Rule): Rule[] {
  const reaches = (a: Rule, b: Rule) => a.from - TOLERANCE <= b.at && b.at <= a.to + TOLERANCE;
  const crossing = [...rules].filter((rule) => reaches(rule, other) && reaches(other, rule));
  for (const rule of crossing) rules.delete(rule);
  return crossing;
}

function gridOf(levels: Rule[], uprights: Rule[]): Grid {
  const box = boxAround([
    ...levels.map(({ at, from, to }) => ({ left: from, right: to, top: at, bottom: at })),
    ...uprights.map(({ at, from, to }) => ({ left: at, right: at, top: from, bottom: to })),
  ]);
  const xs = edgesOf(uprights, box.left, box.right);
  const ys = edgesOf(levels, box.top, box.bottom);
  return { ...box, xs, ys, levels, uprights };
}

/** A table may lack its outer lines, so its two ends are edges too. */
function edgesOf(rules: readonly Rule[], start: number, end: number): number[] {
  const inner = [...new Set(rules.map(({ at }) => at))].sort((a, b) => a - b);
  const opening = (inner[0] ?? end) - start > TOLERANCE ? [start] : [];
  const closing = end - (inner.at(-1) ?? start) > TOLERANCE ? [end] : [];
  return [...opening, ...inner, ...closing];
}
