import type { ToolArguments } from "../../client/client.ts";
import { byline } from "../../model/author.ts";
import type { Status } from "../../model/task.ts";
import type { TaskRow } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";
import { refresh } from "../data/query.ts";
import { detailsOf } from "../ui/failure.ts";
import { ask } from "../ui/questions.tsx";
import { offerUndo, toastFailure } from "../ui/toasts.tsx";
import { totalOf } from "../ui/words.ts";
import { STATUSES } from "./marks.tsx";

/** Marks a write that ends a claim, and holds it to the state of the task that the person agreed to. */
type Override = { force: true; expected_version: number };

/**
 * Makes a write that a claim may stand in the way of, on the task or on one under it. The claim is ended only
 * when the person has been asked, and only if it is still there. Resolves with nothing if they decline.
 */
export async function pastClaims<Result>(
  backend: Backend,
  task: TaskRow,
  write: (override?: Override) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await write();
  } catch (error) {
    const { reason, task_id, holder, holder_credential } = detailsOf(error);
    if (reason !== "held" || !task_id) throw error;
    const under = task_id === task.id ? "" : `, which is under ${task.id}`;
    const body = `${byline(holder ?? "An agent", holder_credential)} is working on ${task_id}${under}. Its next write will be refused.`;
    if (!(await ask({ title: "End the agent's claim?", body, yes: "End the claim" })))
      return undefined;
    return write(await overrideOf(backend, task, task_id === task.id ? holder : task.claimed_by));
  }
}

/** Notes that an agent adds meanwhile do not matter, but its finishing does, and so does another holder. */
export async function overrideOf(
  { call }: Backend,
  seen: TaskRow,
  holder: string | undefined,
): Promise<Override> {
  const { task } = await call("get_task", { task_id: seen.id });
  if (task.claimed_by === holder && (holder || task.status === seen.status))
    return { force: true, expected_version: task.version };
  const state = task.claimed_by
    ? `held by ${byline(task.claimed_by, task.claimed_by_credential)}`
    : `in ${STATUSES[task.status].name}`;
  throw new Error(`${task.id} has moved on, and is now ${state}. Nothing was changed.`);
}

/** Cancelling a task cancels the open ones under it. */
async function mayCancel({ call }: Backend, { id }: TaskRow): Promise<boolean> {
  const below = await call("list_tasks", { parent_id: id, status_filter: "open", limit: 3 });
  if (below.total === 0) return true;
  const names = below.tasks.map((task) => `${task.id} ${task.title}`).join("; ");
  const body = `${id} has ${totalOf(below)} open: ${names}${below.next_cursor ? "; and more" : ""}. They and all under them are cancelled too, and come back if you reopen it.`;
  return ask({ title: "Cancel its subtasks too?", body, yes: "Cancel them all" });
}

export async function moveTask(backend: Backend, task: TaskRow, status: Status): Promise<void> {
  try {
    if (status === "cancelled" && !(await mayCancel(backend, task))) return;
    const result = await pastClaims(backend, task, async (override) => {
      const move = { task_id: task.id, status, with_subtasks: true, ...override };
      return override ? backend.write("update_task", move) : moveIfUnmoved(backend, task, move);
    });
    if (result) offerUndo(backend, `${task.id} moved to ${STATUSES[status].name}`, result);
  } catch (error) {
    toastFailure(error);
  } finally {
    await refresh();
  }
}

/** A card that is out of date may be moved if its status is still the one that was seen. */
async function moveIfUnmoved(
  backend: Backend,
  seen: TaskRow,
  move: ToolArguments<"update_task"> & object,
) {
  try {
    return await backend.write("update_task", { ...move, expected_version: seen.version });
  } catch (error) {
    if (detailsOf(error).reason !== "stale_version") throw error;
    const { task } = await backend.call("get_task", { task_id: seen.id });
    // If it has been claimed meanwhile, the server says so.
    if (task.status !== seen.status && !task.claimed_by)
      throw new Error(
        `${task.id} has moved on, and is now in ${STATUSES[task.status].name}. Nothing was changed.`,
      );
    return backend.write("update_task", { ...move, expected_version: task.version });
  }
}
