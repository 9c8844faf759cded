import type { ListedTask } from "./task-views.ts";

/** Where a task stands, in one word. It says more than the status does of a pending task. */
export function stateOf(task: ListedTask): string {
  if (task.deleted_at) return "deleted";
  if (task.stalled) return "stalled";
  if (task.outdated) return "outdated";
  if (task.ready) return "ready";
  if (task.waiting_for === "review") return "review";
  if (task.status !== "pending") return task.status;
  if (task.is_project) return "project";
  if (task.not_before) return "scheduled";
  return task.progress && task.progress.done < task.progress.total ? "parent" : "blocked";
}
