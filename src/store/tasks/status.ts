import { authorOf, type Writing } from "../context.ts";
import type { Detail } from "../log.ts";
import { evidenceFor } from "../review/checks.ts";
import { isEscalated, isHandedIn, isSubmitted, type Task, UNCLAIMED, UNFINISHED } from "./task.ts";

// What goes with a task's status. Both functions change `task`, which is about to be stored.

/** Empties the fields that belonged to the status that it has left, and ends a claim that has no place now. */
export function dropStaleState(before: Task, task: Task): void {
  if (task.status !== "waiting") task.waiting_for = null;
  const waitsAsBefore = task.status === "waiting" && task.waiting_for === before.waiting_for;
  if (!waitsAsBefore && (task.status !== "waiting" || task.ask === before.ask)) task.ask = null;

  const isSettled = task.status === "completed" || (isEscalated(before) && !isEscalated(task));
  if (isSettled && task.rejections === before.rejections) task.rejections = 0;

  if (!isHandedIn(task)) task.evidence = [];
  else if (task.evidence === before.evidence) task.evidence = evidenceFor(task.checks, before);

  const staysInReview = isSubmitted(before) && isSubmitted(task) && task.deleted_at === null;
  if (task.status !== "in_progress" && !staysInReview) Object.assign(task, UNCLAIMED);
}

export function signatureOf(tx: Writing) {
  const { name, credential } = authorOf(tx);
  return { completed_by: name, completed_by_id: tx.actor.id, completed_by_credential: credential };
}

/** Keeps when and by whom it was completed. An approved task was completed by whoever submitted it. Returns what an undo would need. */
export function followCompletion(tx: Writing, before: Task, task: Task): Detail["was_completed"] {
  if (!isHandedIn(task)) Object.assign(task, UNFINISHED);
  else if (task.status !== "completed") task.completed_at = null;
  else if (task.completed_at === null) {
    task.completed_at = tx.now;
    if (task.completed_by === null) Object.assign(task, signatureOf(tx));
  }

  const isReopened =
    before.status === "completed"
      ? task.status !== "completed"
      : isHandedIn(before) && !isHandedIn(task);
  if (!isReopened || task.purged_at !== null) return undefined;
  const { completed_at, completed_by, completed_by_id, completed_by_credential } = before;
  return { completed_at, completed_by, completed_by_id, completed_by_credential };
}
