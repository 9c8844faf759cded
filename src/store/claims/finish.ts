import { Refusal } from "../../model/failure.ts";
import { keyOf, taskRef } from "../../model/item.ts";
import { taskId } from "../../model/task.ts";
import type { DocChange } from "../../model/task-views.ts";
import type { Reading, Writing } from "../context.ts";
import { isAuthor } from "../review/authors.ts";
import { docChanges } from "../spec/diffs.ts";
import { clearDrift, driftOf } from "../spec/drift.ts";
import type { Sql } from "../sql.ts";
import { isSubmitted, type Task } from "../tasks/task.ts";
import { isHolder, loadClaim } from "./claim.ts";
import {
  claimWithUnread,
  firstUpdates,
  markInterruptsShown,
  type PendingUpdate,
  pendingInterrupts,
} from "./updates.ts";

// A holder finishes a task only against the spec as it is, and only once it has been shown every note
// that interrupts. Being shown is recorded here, so none of this rests on the holder's word.

interface Intent {
  completes: boolean;
  /** A reviewer is held to the same rule, with or without a claim. */
  approves: boolean;
  accepts: boolean;
  /** The caller is overriding a live claim. */
  forced: true | undefined;
}

/** What `shown` holds after a reading that no later request can be a retry of. */
const READ = "";

/** `shown` holds the request whose refusal showed it. If this is a retry of that one, the refusal was lost. */
function isShown(tx: Writing, { shown }: { shown: string | null }): boolean {
  return shown !== null && shown !== tx.request;
}

/** Refuses a completion or an acceptance that comes too early, and otherwise accepts the drift if asked to. */
export function holdToSpec(
  tx: Writing,
  task: Task,
  { completes, approves, accepts, forced }: Intent,
): void {
  if (!completes && !(accepts && tx.claim?.task === task.id)) return;
  const drift = driftOf(tx.sql, task.id);
  const claim = task.claim ?? drift[0]?.claim ?? claimWithUnread(tx.sql, task) ?? null;
  if (claim === null && !approves) return;

  if (claim !== null && !approves && !isHolder(tx, claim)) {
    const mayGoOn = task.claim === null || accepts || forced || drift.length === 0;
    if (!mayGoOn) throw refusal(task, docChanges(tx.sql, task, drift), []);
    return;
  }
  const isAccepted = accepts && drift.every((row) => isShown(tx, row));
  const changes = isAccepted ? [] : docChanges(tx.sql, task, drift);
  const unread =
    completes && claim !== null
      ? pendingInterrupts(tx.sql, claim).filter((row) => !isShown(tx, row))
      : [];
  if (changes.length + unread.length === 0) {
    if (drift.length > 0) clearDrift(tx.sql, task.id);
    return;
  }

  const interrupts = firstUpdates(unread);
  tx.change.recordShown = () => {
    const shown = tx.request ?? READ;
    if (changes.length > 0) markDriftShown(tx.sql, task.id, shown);
    markInterruptsShown(tx, interrupts, shown);
    if (interrupts.length > 0) tx.change.touched.add(keyOf(taskRef(task.id)));
  };
  throw refusal(task, changes, interrupts, accepts);
}

/** Call when a task has been read, with the notes that were on the page. */
export function recordReading(db: Reading, task: Task, notes: number[]): void {
  const holds = loadClaim(db.sql, task.claim)?.credential === db.actor.id;
  // A person reviews without a claim.
  const mayReview = isSubmitted(task) && task.claim === null && !isAuthor(db, task);
  if (holds || mayReview) markDriftShown(db.sql, task.id, READ);
  if (!holds || task.claim === null) return;
  // Where a note's author shares the holder's credential, it may be the author who is reading.
  const isRead = ({ note, author_id, shown }: PendingUpdate) =>
    note !== null && notes.includes(note) && author_id !== db.actor.id && shown !== READ;
  markInterruptsShown(db, pendingInterrupts(db.sql, task.claim).filter(isRead), READ);
}

function markDriftShown(sql: Sql, task: number, shown: string): void {
  sql.run(
    `UPDATE drift SET shown = ?1 WHERE task = ?2 AND shown IS NOT ?1 AND shown IS NOT '${READ}'`,
    shown,
    task,
  );
}

function refusal(
  task: Task,
  changes: DocChange[],
  unread: PendingUpdate[],
  accepts = false,
): Refusal {
  const task_id = taskId(task.id);
  const interrupts =
    unread.length > 0 ? unread.map(({ author, text }) => ({ by: author, text })) : undefined;
  const notes = interrupts?.map(({ by, text }) => `${by}: ${text}`).join("\n");
  if (changes.length === 0) {
    return new Refusal(
      "conflict",
      `${task_id} was not completed: someone has interrupted the work.`,
      {
        advice: `Read this and act on it. If the work still stands, complete it again; otherwise set it to waiting or pending.\n${notes}`,
        reason: "interrupted",
        task_id,
        interrupts,
      },
    );
  }
  const remedy = isSubmitted(task)
    ? "If the work still fits these changes, approve it with accept_doc_changes; otherwise reject it."
    : "Make the work fit these changes, then complete it with accept_doc_changes.";
  const advice = [
    `${accepts ? "You had not been shown how, so nothing was accepted. " : ""}${remedy}`,
    ...changes.map(({ doc, diff }) => `${doc}:\n${diff}`),
    ...(notes ? [`Someone has also interrupted the work. Act on this first.\n${notes}`] : []),
  ];
  return new Refusal(
    "conflict",
    `The spec of ${task_id} has changed since it was ${isSubmitted(task) ? "submitted" : "claimed"}.`,
    {
      advice: advice.join("\n"),
      reason: "spec_changed",
      task_id,
      doc_changes: changes,
      interrupts,
    },
  );
}
