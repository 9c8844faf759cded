import { fold } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Action, type Detail, record } from "../log.ts";
import type { Sql } from "../sql.ts";
import { BLANK, type Fields, type Task, toRow } from "./task.ts";

// Every write of a task goes through this file, which keeps the log and the indexes in step.

export function insertTask(tx: Writing, fields: Fields): Task {
  const task: Task = {
    ...fields,
    id: tx.sql.number("SELECT max(id) FROM tasks") + 1,
    version: 1,
    created_at: tx.now,
    updated_at: tx.now,
    completed_at: null,
    completed_by: null,
    deleted_at: null,
    purged_at: null,
    last_entry: 0,
    notes: 0,
  };
  task.last_entry = record(tx, "task", task, "created");
  tx.sql.insert("tasks", toRow(task));
  reindex(tx.sql, undefined, task);
  return task;
}

/** Stores the next version of a task. An update that changes nothing stores nothing. */
export function saveTask(
  tx: Writing,
  before: Task,
  edits: Partial<Task>,
  action: Action = "updated",
  detail: Detail = {},
): Task {
  const task = { ...before, ...edits, version: before.version + 1, updated_at: tx.now };
  const fields = action === "purged" ? undefined : changedFields(before, task);
  if (action === "updated" && !fields && detail.note === undefined) return before;

  if (task.status !== before.status) {
    const completed = task.status === "completed";
    task.completed_at = completed ? tx.now : null;
    task.completed_by = completed ? tx.actor.id : null;
  }
  task.last_entry = record(tx, "task", task, action, { ...detail, fields });
  tx.sql.update("tasks", task.id, toRow(before), toRow(task));
  reindex(tx.sql, before, task);
  return task;
}

// Object.keys forgets that these are the keys of Fields.
const FIELD_NAMES = Object.keys(BLANK) as (keyof Fields)[];

function changedFields(before: Fields, after: Fields): Detail["fields"] {
  const changed = FIELD_NAMES.filter(
    (name) =>
      before[name] !== after[name] && JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  if (changed.length === 0) return undefined;
  return Object.fromEntries(changed.map((name) => [name, [before[name], after[name]]]));
}

function reindex(sql: Sql, before: Task | undefined, after: Task): void {
  const had = new Set(before?.labels.map(fold));
  const has = new Set(after.labels.map(fold));
  for (const label of had.difference(has)) {
    sql.run("DELETE FROM task_labels WHERE label = ? AND task = ?", label, after.id);
  }
  for (const label of has.difference(had)) {
    sql.run("INSERT INTO task_labels VALUES (?, ?)", label, after.id);
  }
}
