import { graphlib, layout } from "@dagrejs/dagre";

// Orders and spaces what is in each column, so that few arrows cross and most run level.

const GAP = 14;
/** Dagre's time grows faster than the number of slots. With several thousand it would freeze the page. */
const MOST_FOR_DAGRE = 800;

/** The room that a block or a lane takes in a column. */
export interface Slot {
  name: string;
  column: number;
  width: number;
  height: number;
  top: number;
}

/** An arrow leads from one slot to another in the next column. */
interface Step {
  from: Slot;
  to: Slot;
}

function stackWithDagre(slots: Slot[], steps: Step[]): void {
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    align: "UL",
    nodesep: GAP,
    edgesep: 0,
  });
  // Dagre cannot draw to a node that has no size.
  for (const { name, height } of slots) graph.setNode(name, { width: 1, height: height || 1 });
  for (const { from, to } of steps) graph.setEdge(from.name, to.name, {});
  layout(graph);
  for (const slot of slots) slot.top = graph.node(slot.name).y - slot.height / 2;
}

/** Goes once from left to right, and orders each column by where its arrows come from. More arrows cross than with Dagre. */
function stackInOnePass(slots: Slot[], steps: Step[]): void {
  const stepsTo = Map.groupBy(steps, ({ to }) => to);
  function meanSource(slot: Slot): number {
    const tops = stepsTo.get(slot)?.map(({ from }) => from.top) ?? [0];
    return tops.reduce((sum, top) => sum + top) / tops.length;
  }
  const fromTheLeft = slots.toSorted((a, b) => a.column - b.column);
  for (const column of Map.groupBy(fromTheLeft, (slot) => slot.column).values()) {
    let top = 0;
    for (const slot of column.sort((a, b) => meanSource(a) - meanSource(b))) {
      slot.top = top;
      top += slot.height + GAP;
    }
  }
}

/** Sets the `top` of each slot, and returns the height of them all. A chain has one slot in each column that it spans. */
export function stackSlots(chains: Slot[][]): number {
  const slots = [...new Set(chains.flat())];
  const steps = chains.flatMap((chain) =>
    chain.flatMap((to, index) => {
      const from = chain[index - 1];
      return from ? { from, to } : [];
    }),
  );
  if (slots.length <= MOST_FOR_DAGRE) stackWithDagre(slots, steps);
  else stackInOnePass(slots, steps);

  const highest = slots.reduce((top, slot) => Math.min(top, slot.top), Infinity);
  for (const slot of slots) slot.top -= highest;
  return slots.reduce((bottom, slot) => Math.max(bottom, slot.top + slot.height), 0);
}
