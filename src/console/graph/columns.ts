import {
  type Block,
  copyInto,
  type Dependency,
  emptyBlock,
  endingAt,
  movedPath,
  type Point,
  startingAt,
} from "./block.ts";
import { type Slot, stackSlots } from "./slots.ts";

// Blocks that arrows connect are put in columns, each after those that block it. An arrow gets a lane of its
// own in every column that it passes, runs straight along that, and bends only between columns. So it never
// crosses a block.

const LEAST_COLUMN_GAP = 56;
const MOST_COLUMN_GAP = 240;

/** The blocks that an arrow leads between. An end that is missing lies elsewhere in the drawing. */
export interface Connection {
  dependency: Dependency;
  source: Block | undefined;
  target: Block | undefined;
}

interface Route {
  from: Slot | undefined;
  to: Slot | undefined;
  /** From left to right. */
  lanes: Slot[];
  /** It leads from right to left, as one must where two boxes each hold a blocker of the other. */
  isBackward: boolean;
}

/** Gives each block the first column after those of its blockers. Connected blocks never share one. */
function assignColumns(blocks: Block[], connections: Connection[]): Map<Block, number> {
  const incoming = Map.groupBy(connections, ({ target }) => target);
  const outgoing = Map.groupBy(connections, ({ source }) => source);
  const blockersOf = (block: Block) => (incoming.get(block) ?? []).flatMap((c) => c.source ?? []);
  const blockedBy = (block: Block) => (outgoing.get(block) ?? []).flatMap((c) => c.target ?? []);

  const columns = new Map<Block, number>();
  const waiting = [...blocks];
  while (waiting.length > 0) {
    const free = waiting.findIndex((block) => blockersOf(block).every((one) => columns.has(one)));
    // In a circle no block is free, and the first goes first.
    for (const block of waiting.splice(Math.max(free, 0), 1)) {
      const neighbours = [...blockersOf(block), ...blockedBy(block)];
      const taken = neighbours.map((neighbour) => columns.get(neighbour) ?? -1);
      columns.set(block, Math.max(-1, ...taken) + 1);
    }
  }
  return columns;
}

/** Finds each arrow its lanes. Arrows to the same task share theirs. */
function planRoutes(connections: Connection[], slots: Map<Block, Slot>): Map<Connection, Route> {
  const lastColumn = Math.max(
    ...slots
      .values()
      .toArray()
      .map(({ column }) => column),
  );
  const allLanes = new Map<string, Slot>();
  const routes = new Map<Connection, Route>();
  for (const connection of connections) {
    const from = connection.source && slots.get(connection.source);
    const to = connection.target && slots.get(connection.target);
    const start = from?.column ?? -1;
    const end = to?.column ?? lastColumn + 1;
    const isBackward = start > end;
    const first = isBackward ? end : start + 1;
    const last = isBackward ? start : end - 1;
    const lanes: Slot[] = [];
    for (let column = first; column <= last; column++) {
      const name = `${isBackward ? "back" : "on"} to ${connection.dependency.to} in ${column}`;
      const lane = allLanes.get(name) ?? { name, column, width: 0, height: 0, top: 0 };
      allLanes.set(name, lane);
      lanes.push(lane);
    }
    routes.set(connection, { from, to, lanes, isBackward });
  }
  return routes;
}

/** The runs of slots, one a column, that a route is best kept level along. */
function chainsOf({ from, to, lanes, isBackward }: Route): Slot[][] {
  const chains = isBackward
    ? [lanes, [to, lanes[1]], [lanes.at(-2), from]]
    : [[from, ...lanes, to]];
  return chains.map((chain) => chain.filter((slot) => slot !== undefined));
}

/** The left and right edge of each column. A taller drawing has steeper arrows, which need wider gaps. */
function measureColumns(slots: Iterable<Slot>, height: number) {
  const gap = Math.min(LEAST_COLUMN_GAP + height / 24, MOST_COLUMN_GAP);
  const widths: number[] = [];
  for (const { column, width } of slots) widths[column] = Math.max(widths[column] ?? 0, width);
  const lefts = [0];
  for (const width of widths) lefts.push((lefts.at(-1) ?? 0) + width + gap);
  const left = ({ column }: Slot) => lefts[column] ?? 0;
  const right = (slot: Slot) => left(slot) + (widths[slot.column] ?? 0);
  return { left, right, width: (lefts.at(-1) ?? 0) - gap };
}

function turning(path: Point[], turn: Point["turn"]): Point[] {
  return path.map((point, index) => (index === 0 ? { ...point, turn } : point));
}

/** Makes one block of several that are all connected, and draws the arrows between them. */
export function inColumns(blocks: Block[], connections: Connection[]): Block {
  const slots = new Map<Block, Slot>();
  for (const [block, column] of assignColumns(blocks, connections)) {
    const { width, height } = block;
    slots.set(block, { name: `block ${slots.size}`, column, width, height, top: 0 });
  }
  const routes = planRoutes(connections, slots);
  const height = stackSlots([...routes.values()].flatMap(chainsOf));
  const { left, right, width } = measureColumns(slots.values(), height);
  const cornerOf = (slot: Slot) => ({ x: left(slot), y: slot.top });

  const whole = emptyBlock({ width, height });
  for (const [block, slot] of slots) copyInto(whole, block, cornerOf(slot));
  for (const [{ dependency, source, target }, { from, to, lanes, isBackward }] of routes) {
    const exit = source?.exits.get(dependency) ?? [];
    const entry = target?.entries.get(dependency) ?? [];
    const start = from ? endingAt(movedPath(exit, cornerOf(from)), right(from)) : [];
    const end = to ? startingAt(left(to), movedPath(entry, cornerOf(to))) : [];
    const middle = lanes.flatMap((lane) => endingAt([cornerOf(lane)], right(lane)));
    const path = isBackward
      ? [...start, ...turning(middle.toReversed(), "right"), ...turning(end, "left")]
      : [...start, ...middle, ...end];

    if (!source) whole.entries.set(dependency, path);
    else if (!target) whole.exits.set(dependency, path);
    else whole.arrows.set(dependency, path);
  }
  return whole;
}
