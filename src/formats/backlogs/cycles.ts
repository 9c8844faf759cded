import { Refusal } from "../../model/failure.ts";
import { append, type Graph, NONE } from "./graph.ts";

// Drops the links by which a task would wait for itself, which the store would refuse.

type OnDrop = (task: number, other: number) => void;

/** Climbs from each task. A climb that comes back to a task on its own way has found a cycle. */
export function breakParentCycles({ parents }: Graph, onDrop: OnDrop): void {
  const reachedFrom = new Int32Array(parents.length).fill(NONE);
  for (let first = 0; first < parents.length; first++) {
    let task = first;
    while (task !== NONE && reachedFrom[task] === NONE) {
      reachedFrom[task] = first;
      const parent = parents[task] ?? NONE;
      if (reachedFrom[parent] === first) {
        parents[task] = NONE;
        onDrop(task, parent);
      }
      task = parent;
    }
  }
}

// As in the store, each task is two events. Its start waits for the parent's start and each
// blocker's finish. Its finish waits for its own start and each subtask's finish.

const startOf = (task: number) => 2 * task;
const finishOf = (task: number) => 2 * task + 1;
const taskOf = (event: number) => event >> 1;
const isStart = (event: number) => event % 2 === 0;

const UNSEEN = 0;
const ON_PATH = 1;
const DONE = 2;

/** Only a deep hierarchy with a cycle through it for each of thousands of tasks comes near this. */
const MOST_RETRACED_STEPS = 20_000_000;

/**
 * Searches the events depth first, and drops the last blocker on each cycle that it finds.
 * Parents must form no cycle, so that every cycle has a blocker in it.
 */
export function breakBlockerCycles({ parents, blockers }: Graph, onDrop: OnDrop): void {
  const subtasks: (number[] | undefined)[] = new Array(parents.length);
  for (const [task, parent] of parents.entries()) {
    if (parent !== NONE) append(subtasks, parent, task);
  }
  const states = new Uint8Array(2 * parents.length);
  /** For each event, how many of those that it waits for have been searched. */
  const searched = new Int32Array(2 * parents.length);
  let retraced = 0;

  for (let first = 0; first < parents.length; first++) {
    const path = [startOf(first)];
    for (let event = path.at(-1); event !== undefined; event = path.at(-1)) {
      const index = searched[event] ?? 0;
      const next = awaitedBy(event, index);
      states[event] = next === undefined ? DONE : ON_PATH;
      if (next === undefined) path.pop();
      else if (taskOf(next) === NONE || states[next] === DONE) searched[event] = index + 1;
      else if (states[next] === UNSEEN) path.push(next);
      else retraced += dropLastBlocker(path);
      if (retraced > MOST_RETRACED_STEPS) throw tooManyCycles();
    }
  }

  /** One of the events that an event waits for, or undefined past the last. */
  function awaitedBy(event: number, index: number): number | undefined {
    const task = taskOf(event);
    if (index === 0) return startOf(isStart(event) ? (parents[task] ?? NONE) : task);
    const others = isStart(event) ? blockers[task] : subtasks[task];
    const other = others?.[index - 1];
    return other === undefined ? undefined : finishOf(other);
  }

  /** Backs up to the last blocker that the path followed, and drops it. Returns how far back it was. */
  function dropLastBlocker(path: number[]): number {
    const { length } = path;
    for (let event = path.at(-1); event !== undefined; event = path.at(-1)) {
      const index = searched[event] ?? 0;
      const list = blockers[taskOf(event)];
      if (isStart(event) && index > 0 && list) {
        onDrop(taskOf(event), list[index - 1] ?? NONE);
        list.splice(index - 1, 1);
        break;
      }
      states[event] = UNSEEN;
      path.pop();
    }
    return length - path.length;
  }
}

function tooManyCycles(): Refusal {
  const message =
    "The file's parents and blockers form too many long cycles to undo. Remove the blockers that make tasks wait for their own parents or subtasks.";
  return new Refusal("limit_exceeded", message);
}
