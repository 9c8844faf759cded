import type { LooseLink } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { quote } from "../../model/text.ts";
import { append, breakBlockerCycles, breakParentCycles, type Graph, NONE } from "./graph.ts";
import { type RowKeys, SEVERAL } from "./row-keys.ts";

/** The links of one task, as the file names them. */
export type References = [task: number, parent: string, blockedBy: string[], blocks: string[]];

type Warn = (task: number, message: string) => void;

/** Takes a link that is not in the graph. One with a name may yet be found in the workspace. */
type Loosen = (task: number, role: LooseLink["role"], name: string) => void;

/** The graph of the links that can be kept between the file's own tasks. */
export function link(
  names: RowKeys,
  references: Iterable<References>,
  nameOf: (task: number) => string,
  warn: Warn,
  loosen: Loosen,
): Graph {
  const count = names.keys.length;
  const graph: Graph = { parents: new Int32Array(count).fill(NONE), blockers: new Array(count) };

  const find = (task: number, role: LooseLink["role"] | "blocked task", name: string) => {
    const found = names.find(name);
    if (found !== undefined && found !== SEVERAL) return found;
    if (role !== "blocked task") {
      loosen(task, role, found === SEVERAL ? "" : name);
      if (found !== SEVERAL) return NONE;
    }
    const fault = found === SEVERAL ? "is the title of several tasks" : "is not in the file";
    warn(task, `The ${role} ${quote(name)} ${fault}, so the link was dropped.`);
    return NONE;
  };
  for (const [task, parent, blockedBy, blocks] of references) {
    if (parent) graph.parents[task] = find(task, "parent", parent);
    const blockers = blockedBy.map((name) => find(task, "blocker", name));
    if (blockers.length > 0) graph.blockers[task] = blockers.concat(graph.blockers[task] ?? []);
    for (const name of blocks) {
      const blocked = find(task, "blocked task", name);
      if (blocked !== NONE) append(graph.blockers, blocked, task);
    }
  }

  const most = LIMITS.blocked_by;
  for (const [task, listed] of graph.blockers.entries()) {
    if (!listed) continue;
    const blockers = [...new Set(listed)].filter((blocker) => blocker !== NONE);
    graph.blockers[task] = blockers.slice(0, most);
    if (blockers.length <= most) continue;
    warn(
      task,
      `A task takes ${most} blockers, so the last ${blockers.length - most} were dropped.`,
    );
  }

  const cycle = (role: LooseLink["role"]) => (task: number, other: number) => {
    loosen(task, role, "");
    warn(task, `The ${role} ${nameOf(other)} would make a cycle, so the link was dropped.`);
  };
  breakParentCycles(graph, cycle("parent"));
  breakBlockerCycles(graph, cycle("blocker"));
  return graph;
}
