import type { LooseLink } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { quote } from "../../model/text.ts";
import { breakBlockerCycles, breakParentCycles } from "./cycles.ts";
import type { Draft } from "./draft.ts";
import { append, type Graph, NONE } from "./graph.ts";
import { PackedList } from "./packed-list.ts";
import { keysFor, type RowKeys, SEVERAL } from "./row-keys.ts";

/** What a blocker takes once it is in the graph. */
const BYTES_A_LINK = 16;

type Role = LooseLink["role"];

/** Turns the names by which rows link to each other into a graph, once every row has been read. */
export class RowLinks {
  readonly #keys: RowKeys;
  readonly #rows: number[];
  readonly #warn: (task: number, message: string) => void;
  readonly #named = new PackedList<
    [task: number, parent: string, blockedBy: string[], blocks: string[]]
  >();
  /** Links that are not in the graph. Each holds the place of its task's previous one. */
  readonly #loose = new PackedList<[role: Role, name: string, previous: number]>();
  readonly #lastLoose = new Map<number, number>();
  #blockerCount = 0;

  /** `rows` gives the row of each task. */
  constructor(keys: RowKeys, rows: number[], warn: (row: number, message: string) => void) {
    this.#keys = keys;
    this.#rows = rows;
    this.#warn = (task, message) => warn(rows[task] ?? 0, message);
  }

  get bytes(): number {
    return this.#named.bytes + this.#blockerCount * BYTES_A_LINK;
  }

  add(task: number, { parent, blocked_by, blocks }: Draft): void {
    const count = blocked_by.length + blocks.length;
    this.#blockerCount += count;
    if (parent || count > 0) this.#named.push([task, parent, blocked_by, blocks]);
  }

  /** The links between the file's own tasks, without those that would break a limit or make a cycle. */
  resolve(): Graph {
    const count = this.#rows.length;
    const parents = new Int32Array(count).fill(NONE);
    const blockers: Graph["blockers"] = new Array(count);
    for (const [task, parent, blockedBy, blocks] of this.#named.drain()) {
      if (parent) parents[task] = this.#find(task, "parent", parent);
      const found = this.#rejoined(blockedBy).map((name) => this.#find(task, "blocker", name));
      if (found.length > 0) blockers[task] = found.concat(blockers[task] ?? []);
      for (const name of this.#rejoined(blocks)) {
        const blocked = this.#find(task, "blocked task", name);
        if (blocked !== NONE) append(blockers, blocked, task);
      }
    }
    for (const [task, listed] of blockers.entries()) {
      if (listed) blockers[task] = this.#withinLimit(task, listed);
    }

    const graph = { parents, blockers };
    breakParentCycles(graph, (task, other) => this.#dropForCycle(task, "parent", other));
    breakBlockerCycles(graph, (task, other) => this.#dropForCycle(task, "blocker", other));
    return graph;
  }

  /** A task's links that are not in the graph, in the order of the file. */
  looseOf(task: number): LooseLink[] | undefined {
    const links: LooseLink[] = [];
    let place = this.#lastLoose.get(task) ?? NONE;
    while (place !== NONE) {
      const [role, name, previous] = this.#loose.at(place);
      links.push({ role, name, keys: keysFor(name) });
      place = previous;
    }
    return links.length > 0 ? links.reverse() : undefined;
  }

  /** A list is split at commas, which a title may hold too. Joins the parts that make a title. */
  #rejoined(parts: string[]): string[] {
    const isKnown = (name: string) => this.#keys.find(name) !== undefined;
    if (parts.every(isKnown)) return parts;
    const names = [];
    for (let at = 0; at < parts.length; ) {
      const joined = (count: number) => parts.slice(at, at + count).join(", ");
      const count = [4, 3, 2].find((some) => isKnown(joined(some))) ?? 1;
      names.push(joined(count));
      at += count;
    }
    return names;
  }

  #find(task: number, role: Role | "blocked task", name: string): number {
    const found = this.#keys.find(name);
    if (found !== undefined && found !== SEVERAL) return found;
    // The workspace may have this parent or blocker from an earlier import, and warns if not.
    if (found === undefined && role !== "blocked task") {
      this.#addLoose(task, role, name);
      return NONE;
    }
    if (role !== "blocked task") this.#addLoose(task, role, "");
    const fault = found === SEVERAL ? "is the title of several tasks" : "is not in the file";
    this.#warn(task, `The ${role} ${quote(name)} ${fault}, so the link was dropped.`);
    return NONE;
  }

  #withinLimit(task: number, listed: number[]): number[] {
    const most = LIMITS.blocked_by;
    const blockers = [...new Set(listed)].filter((blocker) => blocker !== NONE);
    const excess = blockers.length - most;
    if (excess > 0) {
      this.#warn(task, `A task takes ${most} blockers, so the last ${excess} were dropped.`);
    }
    return blockers.slice(0, most);
  }

  #dropForCycle(task: number, role: Role, other: number): void {
    this.#addLoose(task, role, "");
    const row = this.#rows[other];
    this.#warn(task, `The ${role} in row ${row} would make a cycle, so the link was dropped.`);
  }

  #addLoose(task: number, role: Role, name: string): void {
    const previous = this.#lastLoose.get(task) ?? NONE;
    this.#lastLoose.set(task, this.#loose.push([role, name, previous]));
  }
}
