// A drawing is made of blocks. A card is one, and so is anything that several have been put together into.

export interface Point {
  x: number;
  y: number;
  /** The arrow reaches this point by turning back, with a bend on this side. */
  turn?: "left" | "right";
}

export interface Size {
  width: number;
  height: number;
}

export type Rectangle = Point & Size;

/** `from` blocks `to`. */
export interface Dependency {
  from: string;
  to: string;
}

type Paths = Map<Dependency, Point[]>;

export interface Block extends Size {
  /** Where each task's card is, by its id. */
  cards: Map<string, Rectangle>;
  /** The box around each task that has subtasks. */
  boxes: Map<string, Rectangle>;
  /** The arrows that have both ends in this block. */
  arrows: Paths;
  /** The last parts of the arrows that come from elsewhere. Each starts on the left edge. */
  entries: Paths;
  /** The first parts of the arrows that lead elsewhere. Each ends on the right edge. */
  exits: Paths;
}

export function emptyBlock(size: Size): Block {
  return {
    ...size,
    cards: new Map(),
    boxes: new Map(),
    arrows: new Map(),
    entries: new Map(),
    exits: new Map(),
  };
}

export function moved<Shape extends Point>(shape: Shape, by: Point): Shape {
  return { ...shape, x: shape.x + by.x, y: shape.y + by.y };
}

export function movedPath(path: Point[], by: Point): Point[] {
  return path.map((point) => moved(point, by));
}

/** Copies what is complete in a block into a larger one. Its entries and exits are left to the caller. */
export function copyInto(whole: Block, part: Block, at: Point): void {
  for (const [id, card] of part.cards) whole.cards.set(id, moved(card, at));
  for (const [id, box] of part.boxes) whole.boxes.set(id, moved(box, at));
  for (const [dependency, path] of part.arrows) whole.arrows.set(dependency, movedPath(path, at));
}

/** Continues a path straight to the left or right, as far as `x`. */
export function endingAt(path: Point[], x: number): Point[] {
  return [...path, { x, y: path.at(-1)?.y ?? 0 }];
}

export function startingAt(x: number, path: Point[]): Point[] {
  return [{ x, y: path[0]?.y ?? 0 }, ...path];
}

/** Puts a block into a larger one, and continues its entries and exits to that one's edges. Nothing may be beside it. */
export function embed(whole: Block, part: Block, at: Point): void {
  copyInto(whole, part, at);
  for (const [dependency, path] of part.entries)
    whole.entries.set(dependency, startingAt(0, movedPath(path, at)));
  for (const [dependency, path] of part.exits)
    whole.exits.set(dependency, endingAt(movedPath(path, at), whole.width));
}
