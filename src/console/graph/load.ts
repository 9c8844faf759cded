import { LIMITS } from "../../model/limits.ts";
import type { ListedTask } from "../../model/task-views.ts";
import type { Filters } from "../board/board.tsx";
import type { Backend } from "../data/backend.ts";

/** Each level of ancestors takes a call. For this many tasks that may be drawn, one level is climbed. */
const TASKS_PER_LEVEL = 25;

export interface Plan {
  /** The tasks that the filters select, or the first of them. */
  selected: ListedTask[];
  /** The other tasks that explain those: their ancestors, and the blockers of both. */
  outside: ListedTask[];
  /** How many tasks the filters select, if there are more than `selected`. */
  cut: { total: number; total_is_lower_bound?: boolean | undefined } | undefined;
  /** The ids of the ancestors and blockers that there was no room for. */
  missing: string[];
}

async function loadPages({ call }: Backend, filters: Filters, most: number) {
  const tasks: ListedTask[] = [];
  let cursor: string | undefined;
  while (true) {
    const limit = Math.min(most - tasks.length, LIMITS.pageRows);
    const page = await call("list_tasks", { ...filters, limit, cursor });
    tasks.push(...page.tasks);
    cursor = page.next_cursor;
    if (!cursor) return { tasks, cut: undefined };
    if (tasks.length >= most) return { tasks, cut: page };
  }
}

async function loadByIds(backend: Backend, ids: string[]): Promise<ListedTask[]> {
  const tasks: ListedTask[] = [];
  for (let start = 0; start < ids.length; start += LIMITS.batch) {
    const task_ids = ids.slice(start, start + LIMITS.batch);
    tasks.push(...(await loadPages(backend, { task_ids }, Infinity)).tasks);
  }
  return tasks;
}

/** Loads up to `most` of the tasks that the filters select, and as many again of their blockers. */
export async function loadPlan(backend: Backend, filters: Filters, most: number): Promise<Plan> {
  const { tasks, cut } = await loadPages(backend, filters, most);
  // A task that changes between two pages may be on both.
  const selected = [...new Map(tasks.map((task) => [task.id, task])).values()];
  const known = new Set(selected.map(({ id }) => id));
  const outside: ListedTask[] = [];
  const unknownAmong = (ids: string[]) => [...new Set(ids)].filter((id) => !known.has(id));
  const parentsOf = (some: ListedTask[]) => unknownAmong(some.flatMap((t) => t.parent_id ?? []));
  async function add(ids: string[]) {
    for (const id of ids) known.add(id);
    const added = await loadByIds(backend, ids);
    outside.push(...added);
    return added;
  }

  let parents = parentsOf(selected);
  for (let level = 0; parents.length > 0 && level < most / TASKS_PER_LEVEL; level++)
    parents = parentsOf(await add(parents));

  const blockers = unknownAmong([...selected, ...outside].flatMap((task) => task.blocked_by));
  await add(blockers.slice(0, most));
  return { selected, outside, cut, missing: unknownAmong([...parents, ...blockers]) };
}
