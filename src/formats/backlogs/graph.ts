import { Refusal } from "../../model/failure.ts";

export const NONE = -1;

/** Links between tasks, which are numbered in file order. */
export interface Graph {
  parents: Int32Array;
  blockers: (number[] | undefined)[];
}

const UNSEEN = 0;
const ON_PATH = 1;
const DONE = 2;

/** Only a deep hierarchy with a cycle through it for each of thousands of tasks comes near this. */
const MOST_RETRACED_STEPS = 20_000_000;

type OnDrop = (task: number, other: number) => void;

export function breakParentCycles({ parents }: Graph, onDrop: OnDrop): void {
  const reachedFrom = new Int32Array(parents.length).fill(NONE);
  for (let first = 0; first < parents.length; first++) {
    for (let task = first; reachedFrom[task] === NONE; ) {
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

// As in the store, each task is two moments. Its start waits for the parent's start and each
// blocker's finish. Its finish waits for the start and each subtask's finish.

const start = (task: number) => 2 * task;
const finish = (task: number) => 2 * task + 1;
const taskOf = (moment: number) => moment >> 1;
const isStart = (moment: number) => moment % 2 === 0;

/** Parents must form no cycle, so that every cycle has a blocker in it to drop. */
export function breakBlockerCycles({ parents, blockers }: Graph, onDrop: OnDrop): void {
  const subtasks: (number[] | undefined)[] = new Array(parents.length);
  for (const [task, parent] of parents.entries()) {
    if (parent !== NONE) append(subtasks, parent, task);
  }
  const states = new Uint8Array(2 * parents.length);
  const steps = new Int32Array(2 * parents.length);
  let retraced = 0;

  const awaited = (moment: number, step: number) => {
    const task = taskOf(moment);
    if (step === 0) return start(isStart(moment) ? (parents[task] ?? NONE) : task);
    const other = (isStart(moment) ? blockers : subtasks)[task]?.[step - 1];
    return other === undefined ? undefined : finish(other);
  };

  for (let first = 0; first < parents.length; first++) {
    const path = [start(first)];
    for (let moment = path.at(-1); moment !== undefined; moment = path.at(-1)) {
      const step = steps[moment] ?? 0;
      const next = awaited(moment, step);
      states[moment] = next === undefined ? DONE : ON_PATH;
      if (next === undefined) path.pop();
      else if (next < 0 || states[next] === DONE) steps[moment] = step + 1;
      else if (states[next] === UNSEEN) path.push(next);
      else retraced += dropLastBlocker(path);
      if (retraced > MOST_RETRACED_STEPS) throw tangled();
    }
  }

  /** Backs up to the last blocker that the path followed. Returns how far that was. */
  function dropLastBlocker(path: number[]): number {
    const { length } = path;
    for (let moment = path.at(-1); moment !== undefined; moment = path.at(-1)) {
      const step = steps[moment] ?? 0;
      const list = blockers[taskOf(moment)];
      if (isStart(moment) && step > 0 && list) {
        onDrop(taskOf(moment), list[step - 1] ?? NONE);
        list.splice(step - 1, 1);
        break;
      }
      states[moment] = UNSEEN;
      path.pop();
    }
    return length - path.length;
  }
}

function tangled(): Refusal {
  const message =
    "The file's parents and blockers form too many long cycles to undo. Remove the blockers that make tasks wait for their own parents or subtasks.";
  return new Refusal("limit_exceeded", message);
}

export function append(lists: (number[] | undefined)[], index: number, item: number): void {
  const list = lists[index];
  if (list) list.push(item);
  else lists[index] = [item];
}

/** File order, except that a task's parent and blockers are brought before it. */
export function* inOrder({ parents, blockers }: Graph): Generator<number> {
  const done = new Uint8Array(parents.length);
  const steps = new Int32Array(parents.length);
  for (let first = 0; first < parents.length; first++) {
    const path = done[first] ? [] : [first];
    for (let task = path.at(-1); task !== undefined; task = path.at(-1)) {
      const step = steps[task] ?? 0;
      steps[task] = step + 1;
      const next = step === 0 ? parents[task] : blockers[task]?.[step - 1];
      if (next === undefined) {
        done[task] = 1;
        path.pop();
        yield task;
      } else if (next !== NONE && !done[next]) path.push(next);
    }
  }
}
