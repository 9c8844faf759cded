/** No task. */
export const NONE = -1;

/** The links between a file's tasks, which are numbered in file order from 0. */
export interface Graph {
  parents: Int32Array;
  blockers: (number[] | undefined)[];
}

export function append(lists: (number[] | undefined)[], index: number, item: number): void {
  const list = lists[index];
  if (list) list.push(item);
  else lists[index] = [item];
}

/** File order, except that a task's parent and blockers are brought before it. There must be no cycle. */
export function* inOrder({ parents, blockers }: Graph): Generator<number> {
  const isYielded = new Uint8Array(parents.length);
  const linksFollowed = new Int32Array(parents.length);
  for (let first = 0; first < parents.length; first++) {
    // A stack in place of recursion, as a chain may be as long as the file.
    const path = isYielded[first] ? [] : [first];
    for (let task = path.at(-1); task !== undefined; task = path.at(-1)) {
      const link = linksFollowed[task] ?? 0;
      linksFollowed[task] = link + 1;
      const next = link === 0 ? parents[task] : blockers[task]?.[link - 1];
      if (next === undefined) {
        isYielded[task] = 1;
        path.pop();
        yield task;
      } else if (next !== NONE && !isYielded[next]) path.push(next);
    }
  }
}
