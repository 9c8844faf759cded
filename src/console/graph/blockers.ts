import type { ListedTask } from "../../model/task-views.ts";
import { isClosed } from "../board/marks.tsx";

export type TasksById = Map<string, ListedTask>;

/** The ancestors of a task that are drawn, the nearest first. */
export function ancestorsOf(task: ListedTask, tasks: TasksById): ListedTask[] {
  const ancestors: ListedTask[] = [];
  let parent = tasks.get(task.parent_id ?? "");
  // Pages that were read either side of a move can show two tasks as each other's parent.
  while (parent && !ancestors.includes(parent)) {
    ancestors.push(parent);
    parent = tasks.get(parent.parent_id ?? "");
  }
  return ancestors;
}

/** What an open task waits for, in words: `T-3, T-4 through T-2` if T-3 blocks it and T-4 blocks its parent T-2. */
export function awaitedBy(task: ListedTask, tasks: TasksById): string {
  if (isClosed(task.status)) return "";
  function isOpen(id: string) {
    const blocker = tasks.get(id);
    return blocker ? !isClosed(blocker.status) : task.waits_for?.includes(id);
  }
  const own = task.blocked_by.filter(isOpen);
  const inherited = ancestorsOf(task, tasks).flatMap((ancestor) =>
    ancestor.blocked_by.filter(isOpen).map((id) => `${id} through ${ancestor.id}`),
  );
  const named = [...own, ...inherited];
  // The server knows of blockers on ancestors that are not drawn. With open subtasks, it may name those.
  const others = named.length > 0 || task.progress ? [] : (task.waits_for ?? []);
  return [...named, ...others].join(", ");
}
