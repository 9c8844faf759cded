import { byline } from "../../model/author.ts";
import { claimId } from "../../model/change.ts";
import { Refusal } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import { authorOf, type Writing } from "../context.ts";
import type { Detail } from "../log.ts";
import type { Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { hasLapsed, isSubmitted, type TaskSummary } from "../tasks/task.ts";
import { dropUpdates } from "./updates.ts";

/** One agent's attempt at one task. Its lease is on the task's row, where the ready queue sees it. */
export interface Claim {
  /** The `seq` of the log entry that began it. */
  id: number;
  task: number;
  secret: string;
  credential: string;
  agent: string | null;
  lease_seconds: number;
  /** Only format 1 used this; see upgrade.ts. It is the JSON `null` otherwise. */
  seen: string;
  resumed_at: number | null;
  ended_at: number | null;
  ended_how: string | null;
  ended_note: number | null;
}

export function loadClaim(sql: Sql, id: number | null): Claim | undefined {
  return id === null ? undefined : sql.first<Claim>("SELECT * FROM claims WHERE id = ?", id);
}

/** Leaving the token out does not make the holder somebody else. */
export function isHolder(tx: Writing, claim: number): boolean {
  return tx.claim?.id === claim || loadClaim(tx.sql, claim)?.credential === tx.actor.id;
}

export function tokenOf(claim: Claim): string {
  return `${claimId(claim.id)}.${claim.secret}`;
}

/** The 12 of a public id, `C-12`, or of a token, `C-12.secret`. */
function claimNumberIn(name: string): number | null {
  const digits = /^C-(\d{1,15})(\.|$)/i.exec(name.trim())?.[1];
  return digits === undefined ? null : Number(digits);
}

/** The claim that a token, or just its public id, names. */
export function claimNamed(sql: Sql, name: string): Claim | undefined {
  return loadClaim(sql, claimNumberIn(name));
}

const NEXT_TASK = "Stop work on it, and call claim_task for your next task.";

function claimEnded(claim: Claim, at: number | null, how: string): Refusal {
  const task_id = taskId(claim.task);
  const problem = `Your claim on ${task_id} ended at ${iso(at)}: ${how}. Nothing was stored.`;
  return new Refusal("claim_ended", problem, { advice: NEXT_TASK, task_id });
}

/** A claim's id is that of its change, and a restore records the last that it dropped. */
function wasDroppedByRestore(sql: Sql, token: string): boolean {
  const id = claimNumberIn(token);
  const hasSecret = token.includes(".");
  return id !== null && hasSecret && id <= sql.number("SELECT change FROM id_floors");
}

/** Checks a token and extends its lease. One that ran out is revived, unless the claim has ended. */
export function renewClaim(tx: Writing, token: string): Claim {
  const claim = claimNamed(tx.sql, token);
  if (!claim && wasDroppedByRestore(tx.sql, token)) {
    const problem =
      "Your claim ended when the workspace was restored to an earlier state. Nothing was stored.";
    throw new Refusal("claim_ended", problem, { advice: NEXT_TASK });
  }
  const genuine = claim && tokenOf(claim) === token.trim();
  if (!claim || (!genuine && (claim.resumed_at === null || !token.includes(".")))) {
    throw new Refusal(
      "invalid_argument",
      "claim must be the whole token that claim_task returned.",
      {
        advice: "If it is lost, call claim_task with resume.",
        summary: "That is not the whole token of a claim.",
        reason: "bad_claim_token",
        argument: "claim",
      },
    );
  }
  if (claim.ended_at !== null) {
    const note = loadNote(tx.sql, claim.ended_note)?.text;
    const why = note === undefined ? "" : `, with the note ${quote(note)}`;
    throw claimEnded(claim, claim.ended_at, `${claim.ended_how}${why}`);
  }
  if (!genuine) {
    const how = "it was resumed under the same credential, with a new token";
    throw claimEnded(claim, claim.resumed_at, how);
  }
  tx.sql.run("UPDATE tasks SET lease_expires_at = ? WHERE id = ?", leaseEnd(tx, claim), claim.task);
  return claim;
}

export function leaseEnd(tx: Writing, claim: Claim): number {
  return tx.now + claim.lease_seconds * SECOND;
}

/** Records why a claim is over, given what its task has just become. */
export function endClaim(
  tx: Writing,
  id: number,
  task: TaskSummary,
  { note, verdict, asks }: Detail,
): void {
  let what = `set it to ${task.status}`;
  if (verdict) what = verdict === "approve" ? "approved it" : "rejected it";
  else if (asks === "review") what = "submitted it for review";
  else if (task.claim !== null) what = "took it over after your lease ran out";
  else if (task.deleted_at !== null) what = "deleted it";
  else if (tx.reverts) what = "undid the claim";
  else if (isSubmitted(task)) what = "ended the review without a verdict";
  recordEnd(tx, id, what, note);
}

/** `what` is what the caller did, in words that follow their name. */
export function recordEnd(tx: Writing, id: number, what: string, note?: number): void {
  const { name, credential } = authorOf(tx);
  const isOwn = tx.claim?.id === id;
  const how = isOwn ? `you ${what}` : byline(`${name} ${what}`, credential);
  // The holder's own last write still tells it what is new.
  if (!isOwn) dropUpdates(tx.sql, id, loadClaim(tx.sql, id)?.credential === tx.actor.id);
  const query = "UPDATE claims SET ended_at = ?, ended_how = ?, ended_note = ? WHERE id = ?";
  tx.sql.run(query, tx.now, how, note ?? null, id);
}

export function heldBy(task: TaskSummary): string {
  return `${taskId(task.id)} is held by ${task.holder} until ${iso(task.lease_expires_at)}`;
}

/** Refuses to act on a task under someone else's live claim. Returns true if `force` was needed. */
export function checkUnheld(
  tx: Writing,
  task: TaskSummary,
  force: boolean | undefined,
): true | undefined {
  if (task.claim === null || task.claim === tx.claim?.id || hasLapsed(task, tx.now))
    return undefined;
  if (force) return true;
  throw heldByAnother(
    task,
    "If that is you, send your claim token; claim_task with resume replaces a lost one. Otherwise add a note, wait, or set force to end their claim.",
  );
}

export function heldByAnother(task: TaskSummary, advice: string): Refusal {
  return new Refusal("claimed", `${heldBy(task)}.`, {
    advice,
    reason: "held",
    task_id: taskId(task.id),
    holder: task.holder ?? undefined,
    holder_credential: task.holder_credential ?? undefined,
    lease_expires_at: iso(task.lease_expires_at),
  });
}
