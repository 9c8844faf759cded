import { attempt } from "../../model/failure.ts";
import type { ImportedTask } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { addNote } from "../tasks/notes.ts";
import { FIELD_NAMES, sameValue, saveTask } from "../tasks/save.ts";
import { type Fields, requireTask, type Task } from "../tasks/task.ts";
import { type Match, type Seen, sumOf } from "./matches.ts";

export interface Merge {
  edits: Partial<Task>;
  notes: ImportedTask["notes"];
  /** What to compare the next file with. */
  seen: Seen;
}

/** A field follows the file where the file has changed it and nobody here has. */
export function planMerge(
  sql: Sql,
  { task, seen: earlier }: Match,
  row: ImportedTask,
  theirs: Partial<Fields>,
  warn: (message: string) => void,
): Merge {
  // A row exported from the task as it is now has seen all that was done here.
  const current = row.number === task.id && (row.updated_at ?? Infinity) >= task.updated_at;
  const merge: Merge = { edits: {}, notes: newNotes(sql, task, row), seen: { ...earlier } };
  const kept: string[] = [];
  for (const name of FIELD_NAMES) {
    const value = theirs[name];
    if (value === undefined) continue;
    merge.seen[name] = sumOf(value);
    const stale = merge.seen[name] === earlier?.[name] && !(current && row.updated_at);
    if (sameValue(value, task[name]) || stale) continue;
    const untouched = current || earlier?.[name] === sumOf(task[name]);
    if (untouched && !(name === "status" && task.claim !== null))
      Object.assign(merge.edits, { [name]: value });
    else kept.push(name);
  }
  if (kept.length > 0)
    warn(`${taskId(task.id)} has been changed here too, and keeps its own ${kept.join(", ")}.`);
  if (merge.edits.status === "completed") merge.edits.completed_at = row.completed_at ?? null;
  return merge;
}

function newNotes(sql: Sql, task: Task, { notes }: ImportedTask) {
  if (notes.length === 0 || task.notes === 0) return notes;
  const texts = sql.column<string>(
    "SELECT text FROM notes WHERE task = ? AND NOT removed",
    task.id,
  );
  const copies = Map.groupBy(texts, (text) => text);
  return notes.filter(({ text }) => copies.get(text)?.pop() === undefined);
}

export function applyMerge(
  tx: Writing,
  target: number,
  merge: Merge,
  warn: (message: string) => void,
) {
  const task = requireTask(tx.sql, target);
  const { id } = tx.change;
  const linked = attempt(() => tx.sql.atomically(() => saveTask(tx, task, merge.edits)));
  if (!linked.ok) {
    tx.change.id = id;
    warn(`${taskId(task.id)} keeps its own links: the file's would make a cycle with others here.`);
  }
  const { parent_id, blocked_by } = task;
  let saved = linked.ok
    ? linked.value
    : saveTask(tx, task, { ...merge.edits, parent_id, blocked_by });
  for (const { text, ...origin } of merge.notes) {
    const note = addNote(tx, task.id, text, origin);
    saved = saveTask(tx, saved, { notes: saved.notes + 1 }, "updated", { note });
  }
  return saved;
}
