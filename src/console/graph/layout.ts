import { graphlib } from "@dagrejs/dagre";
import { type Block, type Dependency, embed, emptyBlock, type Point } from "./block.ts";
import { type Connection, inColumns } from "./columns.ts";

// A task with subtasks is a box, with its own card at the top and theirs below. Boxes are laid out from
// the inside: what a box holds is arranged first, and the box is then one block among its siblings.

const CARD = { width: 224, height: 84 };
/** Around what a box holds, and between blocks that no arrow connects. An arrow that turns back fits in it. */
const SPACE = 20;
/** Rows are filled so that the drawing is about this many times as wide as it is high. */
const ASPECT = 1.8;

/** All of a task that its place depends on. */
export interface Outline {
  id: string;
  parent_id?: string | undefined;
  blocked_by: string[];
}

function connectionsOf(blocks: Block[]): Connection[] {
  const sources = new Map<Dependency, Block>();
  const targets = new Map<Dependency, Block>();
  for (const block of blocks) {
    for (const dependency of block.exits.keys()) sources.set(dependency, block);
    for (const dependency of block.entries.keys()) targets.set(dependency, block);
  }
  return [...new Set([...sources.keys(), ...targets.keys()])].map((dependency) => ({
    dependency,
    source: sources.get(dependency),
    target: targets.get(dependency),
  }));
}

/** Makes one block of each set of blocks that arrows connect. */
function joinConnected(blocks: Block[]): Block[] {
  const names = new Map(blocks.map((block, index) => [block, `${index}`]));
  const graph = new graphlib.Graph().setNodes([...names.values()]);
  for (const { source, target } of connectionsOf(blocks)) {
    const from = source && names.get(source);
    const to = target && names.get(target);
    if (from && to) graph.setEdge(from, to);
  }
  return graphlib.alg.components(graph).flatMap((component) => {
    const indexes = component.map(Number).sort((a, b) => a - b);
    const members = indexes.flatMap((index) => blocks[index] ?? []);
    return members.length > 1 ? inColumns(members, connectionsOf(members)) : members;
  });
}

/** Puts unconnected blocks in rows, the tallest first. One with arrows to elsewhere has a row to itself. */
function inRows(blocks: Block[]): Block {
  const needsOwnRow = ({ entries, exits }: Block) => entries.size + exits.size > 0;
  const area = blocks.reduce((sum, b) => sum + (b.width + SPACE) * (b.height + SPACE), 0);
  const rowWidth = blocks.reduce((most, b) => Math.max(most, b.width), Math.sqrt(area * ASPECT));
  const others = blocks.filter((block) => !needsOwnRow(block));
  others.sort((a, b) => b.height - a.height || b.width - a.width);

  const corners = new Map<Block, Point>();
  const size = { width: 0, height: 0 };
  let next = { x: 0, y: 0 };
  for (const block of [...blocks.filter(needsOwnRow), ...others]) {
    const corner = next.x + block.width > rowWidth ? { x: 0, y: size.height + SPACE } : next;
    corners.set(block, corner);
    size.width = Math.max(size.width, corner.x + block.width);
    size.height = Math.max(size.height, corner.y + block.height);
    next = { x: needsOwnRow(block) ? Infinity : corner.x + block.width + SPACE, y: corner.y };
  }
  const whole = emptyBlock(size);
  for (const [block, corner] of corners) embed(whole, block, corner);
  return whole;
}

/** Leaves space on three sides of a block, and `top` above it. */
function padded(content: Block, top: number): Block {
  const width = content.width + 2 * SPACE;
  const block = emptyBlock({ width, height: top + content.height + SPACE });
  embed(block, content, { x: SPACE, y: top });
  return block;
}

/** Places every task, and an arrow for each dependency between two of them. */
export function layOut(tasks: Outline[]): Block {
  const ids = new Set(tasks.map(({ id }) => id));
  const subtasks = Map.groupBy(tasks, ({ parent_id = "" }) =>
    ids.has(parent_id) ? parent_id : undefined,
  );
  const dependencies = tasks.flatMap(({ id, blocked_by }) =>
    blocked_by.filter((from) => ids.has(from)).map((from) => ({ from, to: id })),
  );
  const incoming = Map.groupBy(dependencies, ({ to }) => to);
  const outgoing = Map.groupBy(dependencies, ({ from }) => from);

  function arrange(siblings: Outline[]): Block {
    return inRows(joinConnected(siblings.map(blockOf)));
  }
  function blockOf({ id }: Outline): Block {
    const below = subtasks.get(id);
    const block = below ? padded(arrange(below), CARD.height + SPACE / 2) : emptyBlock(CARD);
    const { width, height } = block;
    if (below) block.boxes.set(id, { x: 0, y: 0, width, height });
    // The Tab key follows this order, so a box's heading comes before what it holds.
    block.cards = new Map([[id, { x: 0, y: 0, width, height: CARD.height }], ...block.cards]);
    const y = CARD.height / 2;
    for (const dependency of incoming.get(id) ?? []) block.entries.set(dependency, [{ x: 0, y }]);
    for (const dependency of outgoing.get(id) ?? []) block.exits.set(dependency, [{ x: width, y }]);
    return block;
  }
  return padded(arrange(subtasks.get(undefined) ?? []), SPACE);
}

/** A path as SVG. It leaves and reaches each point level. */
export function curveThrough(path: Point[]): string {
  const steps = path.map(({ x, y, turn }, index) => {
    const last = path[index - 1];
    if (!last) return `M${x},${y}`;
    if (last.y === y) return last.x === x ? "" : `H${x}`;
    const bend = turn ? x + (turn === "right" ? SPACE : -SPACE) : (last.x + x) / 2;
    return `C${bend},${last.y} ${bend},${y} ${x},${y}`;
  });
  return steps.join("");
}
