/** A rectangle, in points. `top` is less than `bottom`, and `left` is where a line starts. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** A piece of text on one baseline, which is the bottom of its box. */
export interface Span extends Box {
  text: string;
  /** The size of the font. Distances are judged in multiples of it. */
  size: number;
  /** Its place in the order of drawing. */
  order: number;
  /** Whether it is on a page that is read from right to left, and so laid out in mirror image. */
  isMirrored: boolean;
}

/** A transformation, as PDF writes it: `[a, b, c, d, e, f]`. */
export type Matrix = ArrayLike<number> & Iterable<number>;
export type Point = [x: number, y: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export function transform([x, y]: Point, matrix: Matrix): Point {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = matrix;
  return [a * x + c * y + e, b * x + d * y + f];
}

/** The transformation that applies `first`, and then `second`. */
export function compose(first: Matrix, second: Matrix): Matrix {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = first;
  const [g = 1, h = 0, i = 0, j = 1] = second;
  const origin = transform([e, f], second);
  return [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, ...origin];
}

export function boxOfPoints(points: readonly Point[]): Box {
  return boxAround(points.map(([x, y]) => ({ left: x, right: x, top: y, bottom: y })));
}

export function boxAround(boxes: readonly Box[]): Box {
  const around = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const box of boxes) {
    around.left = Math.min(around.left, box.left);
    around.right = Math.max(around.right, box.right);
    around.top = Math.min(around.top, box.top);
    around.bottom = Math.max(around.bottom, box.bottom);
  }
  return around;
}

export const widthOf = (box: Box) => box.right - box.left;
export const heightOf = (box: Box) => box.bottom - box.top;
export const middleOf = (box: Box): Point => [
  (box.left + box.right) / 2,
  (box.top + box.bottom) / 2,
];

/** The distance from side to side, which is negative where the boxes overlap. */
export function gapBetween(a: Box, b: Box): number {
  return Math.max(a.left - b.right, b.left - a.right);
}

export function contains(box: Box, [x, y]: Point): boolean {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}

/** Cuts a list wherever an item starts a new group, given the item before it and the group so far. */
export function splitWhere<T>(
  items: readonly T[],
  startsGroup: (item: T, previous: T, group: readonly [T, ...T[]]) => boolean,
): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && !startsGroup(item, group.at(-1) ?? group[0], group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}
