import { byline } from "../../model/author.ts";
import type { TaskRow } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";
import { detailsOf } from "../ui/failure.ts";
import { ask } from "../ui/questions.tsx";
import { lookOf } from "./marks.tsx";

/** Marks a write that ends a claim, and holds it to the state of the task that the person agreed to. */
export type Override = { force: true; expected_version: number };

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
    : `in ${lookOf(task).name}`;
  throw new Error(`${task.id} has moved on, and is now ${state}. Nothing was changed.`);
}
