import type { Action } from "../../model/change.ts";
import { keyOf, taskRef } from "../../model/item.ts";
import { metadataEntries } from "../../model/references.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, type Fields, linkKey } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import { endClaim } from "../claims/claim.ts";
import { forgetGiveBacks } from "../claims/give-backs.ts";
import { followLoans } from "../claims/lending.ts";
import { reservePaths } from "../claims/reservations.ts";
import { returnOf } from "../claims/returns.ts";
import { queueUpdates } from "../claims/updates.ts";
import type { Writing } from "../context.ts";
import { type Detail, record } from "../log.ts";
import { guardChecks } from "../review/checks.ts";
import { guardReview } from "../review/guard.ts";
import { index, unindex } from "../search/index.ts";
import { ensureAnchor, outlineReader } from "../spec/anchors.ts";
import { followTask } from "../spec/task-changes.ts";
import { IN_LIST, type Sql, type SqlValue } from "../sql.ts";
import { isReferenced, refuseCycles } from "./graph.ts";
import { handDown, inheritedAfter, inheritedAtFirst } from "./inheritance.ts";
import { tallyProgress } from "./progress.ts";
import { blockedFlag, openSubtaskFlag, propagate } from "./readiness.ts";
import { dropStaleState, followCompletion } from "./status.ts";
import {
  isReady,
  isScheduled,
  isSubmitted,
  loadSummary,
  newTask,
  type Task,
  toRow,
  wordsOf,
} from "./task.ts";

// Every logged edit of a task, but for those of an import and of mass-edits.ts, goes through this file, which
// holds it to the rules of review and paths, and keeps the log, its claim, the indexes, drift, and what other tasks take from it in step.

export function nextTaskId(sql: Sql): number {
  // A restore leaves a floor, so that the ids of the tasks that it dropped are not used again.
  const last =
    "max(ifnull((SELECT max(id) FROM tasks), 0), ifnull((SELECT task FROM id_floors), 0))";
  return sql.number(`SELECT ${last}`) + 1;
}

export interface Place {
  id: number;
  /** Other tasks of the same change may link to it, and it to ones that are still to come. */
  inPlan: boolean;
  /** Names tasks in errors. */
  nameOf: typeof taskId;
}

export function insertTask(tx: Writing, fields: Fields, { id, inPlan, nameOf }: Place): Task {
  const referenced = inPlan && isReferenced(tx.sql, id);
  const task: Task = {
    ...newTask(id, fields, tx.now),
    ...inheritedAtFirst(tx, fields, loadSummary(tx.sql, fields.parent_id)),
    blocked: blockedFlag(tx.sql, fields),
    has_open_subtask: referenced ? openSubtaskFlag(tx.sql, id) : 0,
    referenced: Number(referenced),
  };
  task.last_entry = record(tx, "task", task, "created");
  tx.sql.put("tasks", toRow(task));
  settle(tx, undefined, task, nameOf);
  return task;
}

/** Stores the next version of a task. An update that changes nothing stores nothing. */
export function saveTask(
  tx: Writing,
  before: Task,
  edits: Partial<Task>,
  action: Action = "updated",
  given: Detail = {},
): Task {
  const task = { ...before, ...edits, version: before.version + 1, updated_at: tx.now };
  dropStaleState(before, task);
  const detail = {
    ...given,
    fields: action === "purged" ? undefined : changedFields(before, task, given.fields),
  };
  const same = !detail.fields && task.notes === before.notes && task.claim === before.claim;
  if (action === "updated" && same) return before;

  if (detail.fields?.parent_id || detail.fields?.blocked_by || action === "purged") {
    task.blocked = blockedFlag(tx.sql, task);
  }
  Object.assign(task, inheritedAfter(tx, before, task));
  detail.overrode_review = guardReview(tx, before, task, detail);
  guardChecks(tx, before, task);
  reservePaths(tx, before, task);

  detail.was_completed = followCompletion(tx, before, task);
  Object.assign(task, returnOf(tx, before, task, detail));
  if (before.claim !== null && before.claim !== task.claim) {
    endClaim(tx, before.claim, task, detail);
    detail.ended_claim = true;
  }
  // Subtasks are claimed by the labels above them.
  tx.change.offersWork ||= Boolean(detail.fields?.labels ?? detail.fields?.parent_id);
  tx.change.listChanged ||= detail.fields?.title !== undefined;

  task.last_entry = record(tx, "task", task, action, detail);
  tx.sql.update("tasks", task.id, toRow(before), toRow(task));
  settle(tx, before, task, taskId);
  followTask(tx, before, task, detail.fields ?? {});
  queueUpdates(tx, before, task, detail);
  const isParkedOrClosed = task.status !== "pending" && task.status !== "in_progress";
  if ((detail.fields?.status && isParkedOrClosed) || detail.fields?.waiting_for)
    forgetGiveBacks(tx.sql, task.id);
  return task;
}

export function sameValue(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));
}

/** `derived` is for what history shows as a field and is not one, such as `outdated`. */
function changedFields(before: Fields, after: Fields, derived: Detail["fields"]): Detail["fields"] {
  const changed = FIELD_NAMES.filter((name) => !sameValue(before[name], after[name]));
  if (changed.length === 0) return derived;
  return {
    ...Object.fromEntries(changed.map((name) => [name, [before[name], after[name]]])),
    ...derived,
  };
}

function settle(tx: Writing, before: Task | undefined, task: Task, nameOf: typeof taskId): void {
  const { sql, change } = tx;
  mirror(sql, "task_labels", "label", task.id, before?.labels.map(fold), task.labels.map(fold));
  mirror(sql, "blockers", "blocker", task.id, before?.blocked_by, task.blocked_by);
  if (task.metadata !== before?.metadata) {
    const had = before && metadataEntries(before.metadata);
    mirror(sql, "task_metadata", "entry", task.id, had, metadataEntries(task.metadata));
  }
  if (task.docs !== before?.docs) {
    mirror(sql, "task_links", "link", task.id, before?.docs.map(linkKey), task.docs.map(linkKey));
    for (const link of task.docs) ensureAnchor(sql, link, outlineReader(sql));
  }
  refuseCycles(sql, before, task, nameOf);
  propagate(tx, before, task);
  handDown(tx, before, task);
  followLoans(tx, before, task);
  tallyProgress(tx, before, task);
  reindex(sql, before, task);

  change.touched.add(keyOf(taskRef(task.id)));
  // A new lease is a new time at which the task could be free, and so is a start.
  change.offersWork ||= isReady(task, tx.now) || task.claim !== (before?.claim ?? null);
  change.offersWork ||= isScheduled(task, tx.now) || isSubmitted(task);
  if (!isReady(task, tx.now)) change.unblocked.delete(task.id);
}

/** Keeps the table that finds tasks by the items of one of their lists. */
function mirror(
  sql: Sql,
  table: string,
  column: string,
  task: number,
  from: SqlValue[] = [],
  to: SqlValue[] = [],
) {
  const had = new Set(from);
  const has = new Set(to);
  const removed = [...had.difference(has)];
  if (removed.length > 0) {
    const query = `DELETE FROM ${table} WHERE ${column} ${IN_LIST} AND task = ?`;
    sql.run(query, JSON.stringify(removed), task);
  }
  const added = [...has.difference(had)].map((item) => ({ [column]: item, task }));
  sql.insertAll(table, added);
}

function reindex(sql: Sql, before: Task | undefined, task: Task): void {
  if (before && sameValue(wordsOf(before), wordsOf(task))) return;
  if (before) unindex(sql, "task", task.id);
  if (!task.purged_at) index(sql, "task", task.id, wordsOf(task));
}
