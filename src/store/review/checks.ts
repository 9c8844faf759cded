import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import { taskId } from "../../model/task.ts";
import { fold, quote } from "../../model/text.ts";
import { isHolder } from "../claims/claim.ts";
import type { Writing } from "../context.ts";
import { isSubmitted, type Task } from "../tasks/task.ts";
import { isAuthor } from "./authors.ts";

// A task with checks is handed in only with evidence for each.

/** A task's evidence, in the order of another list of checks. */
export function evidenceFor(checks: string[], task: Task): string[] {
  if (task.evidence.length === 0 || `${checks}` === `${task.checks}`) return task.evidence;
  const earlier = task.checks.map(fold);
  return checks.map((check) => task.evidence[earlier.indexOf(fold(check))] ?? "");
}

export function guardChecks(tx: Writing, before: Task, task: Task): void {
  if (task.purged_at !== null) return;
  refuseRemoval(tx, before, task);
  const isCompleted = task.status === "completed" && before.status !== "completed";
  const isNewlySubmitted = isSubmitted(task) && !isSubmitted(before);
  const hasNewEvidence =
    `${task.evidence}` !== `${evidenceFor(task.checks, before)}` && task.evidence.length > 0;
  if (isCompleted || isNewlySubmitted || (hasNewEvidence && !tx.reverts))
    requireEvidence(before, task);
}

/** Giving the task back first would be a way round, so this holds for an earlier holder too, unless it is an admin. */
function refuseRemoval(tx: Writing, before: Task, task: Task): void {
  if (before.checks === task.checks) return;
  const kept = new Set(task.checks.map(fold));
  const removed = before.checks.find((check) => !kept.has(fold(check)));
  if (removed === undefined) return;
  const holds =
    before.status === "in_progress" && before.claim !== null && isHolder(tx, before.claim);
  const isFree = tx.actor.scope === "admin" && !before.review_rule;
  if (!holds && (isFree || !isAuthor(tx, before))) return;

  const task_id = taskId(task.id);
  throw new Refusal(
    "forbidden",
    `You ${holds ? "hold" : "have worked on"} ${task_id}, so you cannot remove its check ${quote(removed)}.`,
    {
      advice: "If the check is wrong, set the task to waiting, with a note that says why.",
      reason: "holders_checks",
      task_id,
    },
  );
}

function requireEvidence(before: Task, { id, checks, evidence }: Task): void {
  const task_id = taskId(id);
  const numbered = checks.map((check, index) => `${index + 1}. ${check}`);
  if (checks.length > 0 && evidence.length > checks.length) {
    const problem = `has ${evidence.length} texts, and ${task_id} has ${checks.length} checks.`;
    throw badArgument(
      "evidence",
      problem,
      `Send one for each, in this order:\n${numbered.join("\n")}`,
    );
  }
  const isMissing = (_: string, index: number) => !evidence[index];
  const missing = checks.filter(isMissing);
  if (missing.length === 0) return;
  const remedy = isSubmitted(before) ? "Reject it, or send" : "Complete it with";
  throw new Refusal(
    "invalid_argument",
    `${task_id} is not done until there is evidence for each check. Missing:\n${numbered.filter(isMissing).join("\n")}\n`,
    {
      advice: `${remedy} evidence: one text for each check (${checks.length}), in order, saying what you ran or saw. If a check cannot be met, set it to waiting and say why.`,
      summary: `${task_id} needs evidence for: ${missing.join("; ")}.`,
      reason: "needs_evidence",
      argument: "evidence",
      task_id,
      missing_checks: missing,
    },
  );
}
