import { taskId } from "../../model/task.ts";
import { BLANK } from "../../model/task-fields.ts";
import { checkUnheld } from "../claims/claim.ts";
import type { Writing } from "../context.ts";
import { type Entry, eraseHistory, OF_ITEM, prunedThrough } from "../log.ts";
import { eraseReplies } from "../replies.ts";
import { forgetDeletedWords } from "../search/forget.ts";
import { clearDrift } from "../spec/drift.ts";
import type { Sql } from "../sql.ts";
import { forgetImport } from "../transfer/import-records.ts";
import { unindexTask } from "./bulk.ts";
import { subtasksOf } from "./graph.ts";
import { dropBlocker, moveAll } from "./mass-edits.ts";
import { eraseNotes } from "./notes.ts";
import { saveTask } from "./save.ts";
import {
  isReady,
  loadTask,
  missingTask,
  requireTask,
  type Task,
  toRow,
  UNFINISHED,
} from "./task.ts";

/** Takes a task out of the plan. Its subtasks move up a level, so that no other work is lost. */
function detach(tx: Writing, id: number): Task {
  const task = requireTask(tx.sql, id);
  const { parent_id } = task;
  moveAll(tx, subtasksOf(tx.sql, id), { from: id, to: parent_id }, (subtask) => {
    saveTask(tx, subtask, { parent_id });
  });
  dropBlocker(tx, task, (dependent) => {
    const blocked_by = dependent.blocked_by.filter((blocker) => blocker !== id);
    const saved = saveTask(tx, dependent, { blocked_by });
    if (isReady(saved, tx.now) && !isReady(dependent, tx.now)) tx.change.unblocked.add(saved.id);
  });
  return requireTask(tx.sql, id);
}

export function trashTask(tx: Writing, id: number, force?: boolean): void {
  const forced = checkUnheld(tx, requireTask(tx.sql, id), force);
  const task = detach(tx, id);
  const status = task.status === "in_progress" && task.claim !== null ? "pending" : task.status;
  saveTask(tx, task, { status, parent_id: null, blocked_by: [], deleted_at: tx.now }, "deleted", {
    forced,
  });
}

const emptied = (now: number) => ({
  ...BLANK,
  ...UNFINISHED,
  notes: 0,
  authors: {},
  review_rule: null,
  deleted_at: now,
  purged_at: now,
  last_entry: 0,
  source_id: null,
});

/** Removes all that a task held, in the trash or not. Its emptied row keeps the id from reuse. */
export function purgeTask(tx: Writing, id: number, force?: boolean): void {
  const found = loadTask(tx.sql, id);
  if (!found || found.purged_at) throw missingTask(id, found);
  const forced = checkUnheld(tx, found, force);
  const task = found.deleted_at === null ? detach(tx, id) : found;
  saveTask(tx, task, emptied(tx.now), "purged", { forced });
  eraseFromClaims(tx.sql, task);
  eraseHistory(tx.sql, task);
  eraseNotes(tx.sql, "task = ?", id);
  forgetImport(tx.sql, id);
  eraseReplies(tx.sql, taskId(id));
  forgetDeletedWords(tx.sql);
}

/** A claim's id is an entry in its task's history, unless that entry has expired. */
function eraseFromClaims(sql: Sql, task: Task): void {
  sql.run(
    `UPDATE claims SET seen = 'null', ended_note = NULL WHERE task = ? AND id IN (
       SELECT seq FROM log WHERE ${OF_ITEM} UNION ALL SELECT id FROM claims WHERE id <= ?
     )`,
    task.id,
    task.last_entry,
    0,
    prunedThrough(sql),
  );
}

/** When the entry that put a task in the trash expires, its time there is up, and it is emptied. */
export function expireTaskEntry(sql: Sql, entry: Entry, now: number): void {
  const task = entry.action === "deleted" ? loadTask(sql, entry.item) : undefined;
  if (task?.last_entry === entry.seq) emptyTask(sql, task, now);
}

/** Removes all that a task in the trash holds, with no entry in the log. */
export function emptyTask(sql: Sql, task: Task, now: number): void {
  sql.update("tasks", task.id, toRow(task), toRow({ ...task, ...emptied(now) }));
  unindexTask(sql, task);
  clearDrift(sql, task.id);
  forgetImport(sql, task.id);
  eraseNotes(sql, "task = ?", task.id);
}
