import { byline } from "../../model/author.ts";
import { keyOf, taskRef } from "../../model/item.ts";
import { taskId } from "../../model/task.ts";
import type { HolderUpdate } from "../../model/task-views.ts";
import { clip } from "../../model/text.ts";
import { authorOf, type Reading, type Writing } from "../context.ts";
import { shownValue } from "../history/values.ts";
import type { Detail } from "../log.ts";
import type { Sql } from "../sql.ts";
import { atOrBelow, dependentsOfAll } from "../tasks/graph.ts";
import { loadNote } from "../tasks/notes.ts";
import { isActive, type Task, type TaskSummary } from "../tasks/task.ts";
// What others do to a held task is queued under its claim, until a result that carries the token tells it.

export type PendingUpdate = {
  id: number;
  kind: "note" | "field" | "assignee" | "blocker";
  author: string;
  author_id: string;
  text: string;
  note: number | null;
  interrupt: number;
  /** Set on an interrupt that a refusal or a reading has shown. finish.ts reads it. */
  shown: string | null;
};

/** A later update on a topic replaces an earlier one that has not been told. */
type Update = Pick<PendingUpdate, "kind" | "text"> &
  Partial<Pick<PendingUpdate, "note" | "interrupt">> & { topic: string };

const VALUE_CHARACTERS = 200;
const NOTE_CHARACTERS = 1000;
const INTERRUPT_CHARACTERS = 8000;
/** One result tells no more than these, and the next goes on. */
const MOST_UPDATES = 20;
const MOST_CHARACTERS = 12_000;

function queue(
  tx: Writing,
  claim: number,
  { topic, kind, text, note = null, interrupt = 0 }: Update,
): void {
  if (claim === tx.claim?.id) return;
  const { name, credential } = authorOf(tx);
  const author = byline(name, credential);
  tx.sql.insertAll("updates", [
    { claim, topic, kind, author, author_id: tx.actor.id, text, note, interrupt },
  ]);
}

/** Queues what one write to a task means for its holder, and for the holders of the tasks that it blocks. */
export function queueUpdates(tx: Writing, before: Task, task: Task, detail: Detail): void {
  const { sql } = tx;
  const newBlockers = detail.fields?.blocked_by
    ? task.blocked_by.filter((id) => !before.blocked_by.includes(id))
    : [];
  for (const claim of newBlockers.length > 0 ? claimsAtOrBelow(sql, [task.id]) : []) {
    for (const id of newBlockers)
      queue(tx, claim, blockerUpdate(id, `${taskId(task.id)} is now blocked by ${taskId(id)}.`));
  }
  if (isActive(task) && !isActive(before)) queueReopenings(tx, [task.id]);

  const { claim } = task;
  const startsAnew =
    (claim !== null && claim !== before.claim) || task.status === "completed" || task.purged_at;
  // A holder's own last write has still to be told its updates.
  if (startsAnew && before.claim !== tx.claim?.id) forgetUnread(sql, before);
  if (claim === null || claim !== before.claim || claim === tx.claim?.id) return;
  const removedBlockers = before.blocked_by.length + newBlockers.length - task.blocked_by.length;
  for (const [name, [, value]] of Object.entries(detail.fields ?? {})) {
    if (name !== "blocked_by" || removedBlockers > 0)
      queue(tx, claim, fieldUpdate(sql, name, value));
  }
  if (detail.note) queue(tx, claim, noteUpdate(sql, detail.note));
  if (detail.removed_note)
    sql.run("DELETE FROM updates WHERE claim = ? AND note = ?", claim, detail.removed_note);
}

/** Tells the holders of the tasks that some reopened ones block. */
export function queueReopenings(tx: Writing, ids: number[]): void {
  const claimsBlockedBy = (blockers: number[]) =>
    claimsAtOrBelow(tx.sql, dependentsOfAll(tx.sql, blockers));
  if (claimsBlockedBy(ids).length === 0) return;
  for (const id of ids) {
    for (const claim of claimsBlockedBy([id]))
      queue(tx, claim, blockerUpdate(id, `The blocker ${taskId(id)} was reopened.`));
  }
}

function claimsAtOrBelow(sql: Sql, ids: number[]): number[] {
  if (ids.length === 0) return [];
  const query = `SELECT claim FROM tasks WHERE id IN (${atOrBelow("SELECT value FROM json_each(?)")}) AND claim NOT NULL`;
  return sql.column<number>(query, JSON.stringify(ids));
}

function blockerUpdate(blocker: number, text: string): Update {
  return { topic: `blocker ${blocker}`, kind: "blocker", text };
}

function fieldUpdate(sql: Sql, name: string, value: unknown): Update {
  const shown = clip(shownValue(sql, name, value), VALUE_CHARACTERS);
  const text = shown ? `${name} is now: ${shown}` : `${name} was cleared.`;
  return { topic: name, kind: name === "assignee" ? "assignee" : "field", text };
}

function noteUpdate(sql: Sql, note: number): Update {
  const { text = "", interrupt = 0 } = loadNote(sql, note) ?? {};
  const most = interrupt ? INTERRUPT_CHARACTERS : NOTE_CHARACTERS;
  const brief = text.length > most ? `${clip(text, most)} [get_task has the rest.]` : text;
  return { topic: `note ${note}`, kind: "note", text: brief, note, interrupt };
}

export function pendingInterrupts(sql: Sql, claim: number): PendingUpdate[] {
  return sql.all<PendingUpdate>(
    "SELECT * FROM updates WHERE claim = ? AND interrupt ORDER BY id",
    claim,
  );
}

/** As many of some updates as one result tells. */
export function firstUpdates(updates: PendingUpdate[]): PendingUpdate[] {
  let characters = 0;
  return updates.slice(0, MOST_UPDATES).filter(({ text }) => {
    characters += text.length;
    return characters <= MOST_CHARACTERS;
  });
}

export function markInterruptsShown(db: Reading, interrupts: PendingUpdate[], shown: string): void {
  for (const { id } of interrupts)
    db.sql.run("UPDATE updates SET shown = ? WHERE id = ?", shown, id);
  markNotesTold(db, interrupts);
}

function markNotesTold({ sql, now }: Reading, updates: PendingUpdate[]): void {
  for (const { note } of updates)
    if (note !== null)
      sql.run("UPDATE notes SET told_at = ? WHERE id = ? AND told_at IS NULL", now, note);
}

/** Takes the updates that a result is to tell, interrupts first, and counts those that did not fit. */
export function takeUpdates(tx: Writing, claim: { id: number; task: number }) {
  const pending = tx.sql.all<PendingUpdate>("SELECT * FROM updates WHERE claim = ?", claim.id);
  const untold = pending
    .filter(({ shown }) => shown === null)
    .sort((a, b) => b.interrupt - a.interrupt || a.id - b.id);
  const told = firstUpdates(untold);
  for (const { id } of told) tx.sql.run("DELETE FROM updates WHERE id = ?", id);
  markNotesTold(tx, told);
  if (told.some(({ note }) => note !== null)) tx.change.touched.add(keyOf(taskRef(claim.task)));

  const updates = told.map(
    ({ kind, author, text, interrupt }): HolderUpdate => ({
      kind,
      by: author,
      text,
      interrupt: interrupt ? true : undefined,
    }),
  );
  return { updates, untold: untold.length - told.length };
}

/** A holder that ends its own claim keeps its unread interrupts, or it could let go of the task and then complete it. */
export function dropUpdates(sql: Sql, claim: number, keepUnread: boolean): void {
  sql.run(
    "DELETE FROM updates WHERE claim = ? AND NOT (? AND interrupt AND shown IS NULL)",
    claim,
    Number(keepUnread),
  );
}

const OF_ENDED_CLAIM = "(SELECT task = ? AND ended_at NOT NULL FROM claims WHERE id = claim)";

/** The ended claim on a task that left interrupts unread, if there is one. */
export function claimWithUnread(sql: Sql, task: TaskSummary): number | undefined {
  if (task.notes === 0) return undefined;
  return sql.column<number>(
    `SELECT claim FROM updates WHERE ${OF_ENDED_CLAIM} LIMIT 1`,
    task.id,
  )[0];
}

function forgetUnread(sql: Sql, task: TaskSummary): void {
  if (task.notes > 0) sql.run(`DELETE FROM updates WHERE ${OF_ENDED_CLAIM}`, task.id);
}
