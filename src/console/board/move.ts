import type { ToolArguments } from "../../client/client.ts";
import type { Status } from "../../model/task.ts";
import type { TaskRow } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { refresh } from "../data/query.ts";
import { askForEvidence, forgetEvidence } from "../review/evidence.tsx";
import { detailsOf } from "../ui/failure.ts";
import { ask } from "../ui/questions.tsx";
import { offerUndo, toast, toastFailure } from "../ui/toasts.tsx";
import { totalOf } from "../ui/words.ts";
import { type Override, pastClaims } from "./claims.ts";
import { isInReview, lookOf, STATUSES } from "./marks.tsx";

type Move = ToolArguments<"update_task"> & object;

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
    if (status === "completed") await complete(backend, task);
    else await store(backend, task, { status });
  } catch (error) {
    toastFailure(error);
  } finally {
    await refresh();
  }
}

/** Asks for the evidence first. A move never approves, as a card does not show what was submitted. */
async function complete(backend: Backend, seen: TaskRow): Promise<void> {
  const load = async () => (await backend.call("get_task", { task_id: seen.id })).task;
  let task = await load();
  if (isInReview(task)) {
    const run = async () => backend.open(taskPath(seen.id));
    return toast(`${task.id} is in review. Open it to approve or reject it.`, {
      label: "Open",
      run,
    });
  }

  let evidence: string[] | undefined;
  let askedChecks: string | undefined;
  // Evidence is matched to checks by position, so it is asked for again if they change meanwhile.
  while (task.checks && JSON.stringify(task.checks) !== askedChecks) {
    askedChecks = JSON.stringify(task.checks);
    evidence = await askForEvidence(task);
    if (!evidence) return;
    task = await load();
  }
  const isStored = await store(backend, seen, {
    status: "completed",
    evidence: task.checks && evidence,
  });
  if (isStored && evidence) forgetEvidence(task.id);
}

/** Resolves with false if the person chose to leave an agent's claim alone. */
async function store(
  backend: Backend,
  task: TaskRow,
  fields: { status: Status; evidence?: string[] | undefined },
): Promise<boolean> {
  const move = { task_id: task.id, with_subtasks: true, ...fields };
  const result = await pastClaims(backend, task, (override) =>
    override ? moveOverClaim(backend, task, move, override) : moveIfUnmoved(backend, task, move),
  );
  if (!result) return false;
  if (fields.status === "completed" && isInReview(result.task)) {
    // The server's notice of this is written for an agent.
    const text = `${task.id} went to review, and is done once someone else approves it`;
    offerUndo(backend, text, { change: result.change });
  } else offerUndo(backend, `${task.id} moved to ${STATUSES[fields.status].name}`, result);
  return true;
}

/** An admin who completes with `force` also skips the review, so the claim is then ended by a write of its own. */
async function moveOverClaim(backend: Backend, { id }: TaskRow, move: Move, override: Override) {
  if (move.status !== "completed") return backend.write("update_task", { ...move, ...override });
  const { task } = await backend.call("get_task", { task_id: id });
  if (!task.review && !task.inherited_review)
    return backend.write("update_task", { ...move, ...override });

  // It stays in progress, so that no other agent takes it between the two writes.
  const released = await backend.write("update_task", {
    task_id: id,
    status: "in_progress",
    ...override,
  });
  return backend.write("update_task", { ...move, expected_version: released.task.version });
}

/** A card that is out of date may be moved if its status is still the one that was seen. */
async function moveIfUnmoved(backend: Backend, seen: TaskRow, move: Move) {
  try {
    return await backend.write("update_task", { ...move, expected_version: seen.version });
  } catch (error) {
    if (detailsOf(error).reason !== "stale_version") throw error;
    const { task } = await backend.call("get_task", { task_id: seen.id });
    // If it has been claimed meanwhile, the server says so.
    if (task.status !== seen.status && !task.claimed_by)
      throw new Error(
        `${task.id} has moved on, and is now in ${lookOf(task).name}. Nothing was changed.`,
      );
    return backend.write("update_task", { ...move, expected_version: task.version });
  }
}
