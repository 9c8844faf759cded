import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { badArgument } from "../../model/parse.ts";
import { taskId } from "../../model/task.ts";
import type { Fields } from "../../model/task-fields.ts";
import type { Reading, Writing } from "../context.ts";
import type { Detail } from "../log.ts";
import { signatureOf } from "../tasks/status.ts";
import { isEscalated, isSubmitted, loadSummary, type Task, UNCLAIMED } from "../tasks/task.ts";
import type { Update } from "../tasks/update.ts";
import { isAuthor, isInConsole, withAuthor } from "./authors.ts";
import { mayOverride } from "./guard.ts";

// How an update moves a task into review and out of it.

/** What an update does beyond setting the fields that were sent. */
export interface Step {
  edits?: Partial<Task>;
  detail?: Detail;
  notice?: string;
}

export function reviewStep(
  tx: Writing,
  task: Task,
  fields: Fields,
  update: Update,
): Step | undefined {
  if (update.verdict) return giveVerdict(tx, task, update);
  if (update.status && isSubmitted(task) && tx.claim?.task === task.id)
    return giveBack(task, update);

  if (update.status !== "completed" || task.status === "completed") return undefined;
  const isUnderReview = fields.review ?? loadSummary(tx.sql, fields.parent_id)?.review_rule;
  if (!isUnderReview || (update.force && mayOverride(tx, task))) return undefined;
  if (isSubmitted(task) && !isAuthor(tx, task)) throw needsVerdict(task);
  return submit(tx, task);
}

function submit(tx: Writing, task: Task): Step {
  return {
    edits: {
      status: "waiting",
      waiting_for: "review",
      authors: withAuthor(tx, task),
      ...signatureOf(tx),
      ...UNCLAIMED,
    },
    detail: { asks: "review" },
    notice: `${taskId(task.id)} is not completed yet: it waits for review by someone else, and its dependents stay blocked. If it is rejected, claim_task gives it back to you first.`,
  };
}

function giveBack(task: Task, { status }: Update): Step {
  if (status !== "pending") throw needsVerdict(task);
  return {
    edits: { status: "waiting", ...UNCLAIMED },
    notice: `${taskId(task.id)} waits for another reviewer. To send it back to its author, use verdict reject.`,
  };
}

function needsVerdict(task: Task): Refusal {
  const task_id = taskId(task.id);
  return new Refusal("conflict", `${task_id} waits for review.`, {
    advice:
      "In place of status, send verdict: approve, or reject with a note. A reviewer who cannot decide gives it back with status pending.",
    reason: "in_review",
    task_id,
  });
}

function giveVerdict(tx: Writing, task: Task, { verdict, status, note }: Update): Step {
  // A person may settle what the agents could not.
  const isAppeal = isEscalated(task) && isInConsole(tx.actor) && verdict === "approve";
  if (!isAppeal) requireSubmitted(task);
  requireReviewer(tx, task);
  if (status && status !== (verdict === "approve" ? "completed" : "pending"))
    throw badArgument("status", "is set by the verdict. Leave it out.");
  const detail = { verdict };
  if (verdict === "approve") return { edits: { status: "completed" }, detail };

  if (!note?.trim())
    throw badArgument("note", "is required with verdict reject: say what its author must change.");
  const rejections = task.rejections + 1;
  if (rejections < LIMITS.rejections) return { edits: { status: "pending", rejections }, detail };
  return {
    edits: { status: "waiting", waiting_for: null, rejections, ...UNCLAIMED },
    detail: { ...detail, asks: "question", restated: true },
    notice: `${taskId(task.id)} has been rejected ${rejections} times, and now waits for a person.`,
  };
}

export function requireSubmitted(task: Task): void {
  if (isSubmitted(task)) return;
  const task_id = taskId(task.id);
  const state = task.status === "waiting" ? "waiting for a person" : task.status;
  throw new Refusal("conflict", `${task_id} does not wait for review; it is ${state}.`, {
    advice: "claim_task with review, and without task_id, gives you one that does.",
    reason: "not_in_review",
    task_id,
  });
}

export function requireReviewer(db: Reading, task: Task): void {
  const task_id = taskId(task.id);
  if (isAuthor(db, task)) {
    throw new Refusal(
      "forbidden",
      `You are an author of ${task_id}, so you cannot review it. This credential, or one that it came from, has held or submitted it.`,
      {
        advice:
          "Another agent name makes no difference. Leave it to someone with a credential of their own.",
        reason: "own_work",
        task_id,
      },
    );
  }
  if (task.review_rule === "person" && !isInConsole(db.actor)) {
    throw new Refusal(
      "forbidden",
      `Only a member who is signed in to the console can review ${task_id}.`,
      {
        advice: "It is in their inbox. You may add a note for them.",
        reason: "needs_person",
        task_id,
      },
    );
  }
}
