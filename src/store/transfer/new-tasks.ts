import type { ImportedTask } from "../../model/import.ts";
import { keyOf, taskRef } from "../../model/item.ts";
import { isOpen, taskId } from "../../model/task.ts";
import { FIELD_NAMES, type Fields } from "../../model/task-fields.ts";
import { followLoans } from "../claims/lending.ts";
import { tentatively, type Writing } from "../context.ts";
import { recordCreations } from "../log.ts";
import { ensureAnchor, outlineReader } from "../spec/anchors.ts";
import { storeTasks } from "../tasks/bulk.ts";
import { refuseCycles } from "../tasks/graph.ts";
import { inheritedAtFirst } from "../tasks/inheritance.ts";
import { storeNotes } from "../tasks/notes.ts";
import { tallyProgress } from "../tasks/progress.ts";
import { settleArrivals } from "../tasks/readiness.ts";
import { loadSummary, newTask, type Task, type TaskSummary } from "../tasks/task.ts";
import { checksumOf } from "./import-records.ts";

/** A task that an import is about to create. */
export interface NewTask {
  id: number;
  key: string;
  origin: string | null;
  source_id: string | null;
  row: ImportedTask;
  fields: Fields;
}

function taskOf({ id, source_id, row, fields }: NewTask, now: number): Task {
  const { created_at = now, updated_at = now, completed_at = updated_at } = row;
  return {
    ...newTask(id, fields, created_at),
    ...(fields.status !== "waiting" && { ask: null, waiting_for: null }),
    source_id,
    updated_at,
    completed_at: fields.status === "completed" ? completed_at : null,
    notes: row.notes.length,
  };
}

/** A task's parent is stored already, or comes before it. */
function inheritInOrder(tx: Writing, tasks: Task[]): void {
  const known = new Map<number | null, TaskSummary | undefined>();
  for (const task of tasks) {
    if (!known.has(task.parent_id)) known.set(task.parent_id, loadSummary(tx.sql, task.parent_id));
    Object.assign(task, inheritedAtFirst(tx, task, known.get(task.parent_id)));
    known.set(task.id, task);
  }
}

/** Creates tasks whose links are known to make no cycle, with a few statements for them all. */
export function createAll(tx: Writing, newTasks: NewTask[]): Task[] {
  if (newTasks.length === 0) return [];
  const { sql, change, now } = tx;
  const tasks = newTasks.map((created) => taskOf(created, now));
  inheritInOrder(tx, tasks);
  const first = recordCreations(tx, tasks);
  for (const [index, task] of tasks.entries()) {
    task.last_entry = first + index;
    change.touched.add(keyOf(taskRef(task.id)));
    if (task.parent_id) change.touched.add(keyOf(taskRef(task.parent_id)));
    change.offersWork ||= isOpen(task.status);
  }
  storeTasks(sql, tasks);
  const outlines = outlineReader(sql);
  for (const link of tasks.flatMap(({ docs }) => docs)) ensureAnchor(sql, link, outlines);
  settleArrivals(sql, tasks);
  for (const task of tasks) {
    followLoans(tx, undefined, task);
    tallyProgress(tx, undefined, task);
  }

  let note = sql.number("SELECT max(id) FROM notes");
  const notes = newTasks.flatMap(({ id, row }) =>
    row.notes.map(({ author, at = now, text }) => ({
      id: ++note,
      task: id,
      at,
      author,
      credential: tx.actor.name,
      text,
    })),
  );
  storeNotes(sql, notes);
  const imports = newTasks.map(({ id, key, origin, fields }, index) => ({
    task: id,
    own: 0,
    key,
    origin,
    seen: `{${FIELD_NAMES.map((name) => `"${name}":${checksumOf(fields[name])}`)}}`,
    entry: first + index,
  }));
  sql.insertAll("imports", imports);
  return tasks;
}

/** Creates one task, without its blockers if they would make a cycle. Returns whether it has them. */
export function createChecked(tx: Writing, created: NewTask): boolean {
  const { ok } = tentatively(tx, () => {
    for (const task of createAll(tx, [created])) refuseCycles(tx.sql, undefined, task, taskId);
  });
  if (ok) return true;
  createAll(tx, [{ ...created, fields: { ...created.fields, blocked_by: [] } }]);
  return false;
}
