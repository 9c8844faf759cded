import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { fold, listSome, randomToken } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Writing } from "../context.ts";
import { lastSeq } from "../log.ts";
import { withAuthor } from "../review/authors.ts";
import { requireReviewer, requireSubmitted } from "../review/verdicts.ts";
import { releaseStarted } from "../tasks/inheritance.ts";
import { holdUps } from "../tasks/relations.ts";
import { saveTask } from "../tasks/save.ts";
import { hasLapsed, isScheduled, isSubmitted, requireTask, type Task } from "../tasks/task.ts";
import { type Claim, heldByAnother, leaseEnd } from "./claim.ts";
import { countOvertakes, PathGate } from "./path-gate.ts";

import { nextInQueue, type Wish } from "./queue.ts";

interface Request extends Wish {
  task_id?: number;
  resume?: boolean;
  lease_seconds?: number;
}

const SECRET_BYTES = 8;

/** When no task is named and none can be had, returns the tasks that their paths held back. */
export function claimTask(
  tx: Writing,
  request: Request,
): { task: Task; claim: Claim } | Pick<PathGate, "skipped"> {
  const held = request.resume ? ownClaim(tx, request) : undefined;
  if (held) return resume(tx, held, request);
  releaseStarted(tx);
  const gate = new PathGate(tx, { isClaiming: true });
  const id = request.task_id ?? nextInQueue(tx, request, gate);
  return id === undefined ? gate : take(tx, requireTask(tx.sql, id), request);
}

function take(tx: Writing, task: Task, request: Request) {
  if (request.review) checkReviewable(tx, task);
  else checkClaimable(tx, task);
  countOvertakes(tx.sql, task);
  const claim = {
    id: lastSeq(tx.sql) + 1,
    task: task.id,
    secret: randomToken(SECRET_BYTES),
    credential: tx.actor.id,
    agent: request.agent ?? null,
    lease_seconds: request.lease_seconds ?? LIMITS.defaultLeaseSeconds,
    seen: "null",
    resumed_at: null,
    ended_at: null,
    ended_how: null,
    ended_note: null,
  };
  tx.sql.insert("claims", claim);
  const lease = {
    claim: claim.id,
    holder: claim.agent ?? tx.actor.name,
    holder_credential: claim.agent ? tx.actor.name : null,
    lease_expires_at: leaseEnd(tx, claim),
  };
  const holding = { ...tx, claim, agent: claim.agent };
  if (request.review)
    return { claim, task: saveTask(holding, task, lease, "claimed", { for_review: true }) };
  const work = {
    status: "in_progress" as const,
    authors: withAuthor(tx, task),
    lapses: task.claim === null ? 0 : task.lapses + 1,
  };
  return { claim, task: saveTask(holding, task, { ...lease, ...work }, "claimed") };
}

const TAKE_ANOTHER = "Call claim_task without task_id for a task that is ready.";

function checkFree(tx: Writing, task: Task): void {
  if (task.claim !== null && !hasLapsed(task, tx.now))
    throw heldByAnother(task, `If that is you and the token is lost, set resume. ${TAKE_ANOTHER}`);
}

function checkReviewable(tx: Writing, task: Task): void {
  requireSubmitted(task);
  requireReviewer(tx, task);
  checkFree(tx, task);
}

function checkClaimable(tx: Writing, task: Task): void {
  checkFree(tx, task);
  const task_id = taskId(task.id);
  const refuse = (why: string) =>
    new Refusal("conflict", `${task_id} is ${why}.`, {
      advice: TAKE_ANOTHER,
      reason: "not_claimable",
      task_id,
    });
  if (isSubmitted(task)) throw refuse("waiting for review, and is claimed only with review set");
  if (task.is_project) {
    throw new Refusal(
      "conflict",
      `${task_id} is a project, and only the tasks in one are handed out.`,
      {
        advice: `Call claim_task with under ${task_id}, and without task_id.`,
        reason: "not_claimable",
        task_id,
      },
    );
  }
  if (task.claim === null && task.status !== "pending") {
    const state =
      task.status === "in_progress" ? "being done by someone without a claim" : task.status;
    throw refuse(`${state}; only a pending task can be claimed`);
  }
  if (task.blocked || task.has_open_subtask) throw refuse(`not ready: ${holdUps(tx.sql, task)}`);
  if (isScheduled(task, tx.now))
    throw refuse(`not ready: its start, or an ancestor's, holds it until ${iso(task.not_before)}`);
}

/** The claim to resume. Agents that share a credential are told apart by name or by task. */
function ownClaim(tx: Writing, { task_id, agent }: Request): Claim | undefined {
  const mine = tx.sql.all<Claim>(
    `SELECT claims.* FROM tasks INDEXED BY tasks_by_lease CROSS JOIN claims ON claims.id = claim
     WHERE lease_expires_at IS NOT NULL AND credential = ? AND ended_at IS NULL`,
    tx.actor.id,
  );
  const meant = mine.filter(
    (claim) =>
      (task_id === undefined || claim.task === task_id) &&
      (agent === undefined ||
        fold(claim.agent ?? "") === fold(agent) ||
        (task_id !== undefined && !claim.agent)),
  );
  // The only claim may still be another agent's, so a named one is never resumed by default.
  const unsure = task_id === undefined && agent === undefined && meant[0]?.agent;
  if (meant.length <= 1 && !unsure) return meant[0];
  const held = listSome(
    meant.map((claim) => `${taskId(claim.task)} (${claim.agent ?? "no agent name"})`),
  );
  throw new Refusal("ambiguous", `This credential holds ${held}.`, {
    advice: "Say which to resume with task_id or agent.",
  });
}

function resume(tx: Writing, held: Claim, request: Request) {
  const claim = {
    ...held,
    secret: randomToken(SECRET_BYTES),
    lease_seconds: request.lease_seconds ?? held.lease_seconds,
    resumed_at: tx.now,
  };
  tx.sql.update("claims", claim.id, { ...held }, claim);
  const edits = { lease_expires_at: leaseEnd(tx, claim) };
  tx.change.offersWork = true;
  return {
    claim,
    task: saveTask(
      { ...tx, claim, agent: claim.agent },
      requireTask(tx.sql, claim.task),
      edits,
      "resumed",
    ),
  };
}
