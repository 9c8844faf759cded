import type { ImportedTask } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, type Fields } from "../../model/task-fields.ts";
import { byteLength } from "../../model/text.ts";
import { tentatively, type Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { addNote } from "../tasks/notes.ts";
import { sameValue, saveTask } from "../tasks/save.ts";
import { requireTask, type Task } from "../tasks/task.ts";
import { type Seen, sumOf } from "./earlier.ts";
import type { Match } from "./matches.ts";
import { isCurrent } from "./own.ts";

export interface Merge {
  edits: Partial<Task>;
  notes: ImportedTask["notes"];
  /** What to compare the next file with. */
  seen: Seen;
  /** What to compare it with if this import is undone. */
  before: Seen;
}

/** A field follows the file where the file has changed it and nobody here has. */
export function planMerge(
  sql: Sql,
  { task, earlier }: Match,
  row: ImportedTask,
  theirs: Partial<Fields>,
  warn: (message: string) => void,
): Merge {
  // A row exported from the task as it is now has seen all that was done here.
  const current = isCurrent(row, task);
  const isUndatedOwn = row.number === task.id && row.updated_at === undefined;
  const { seen } = earlier ?? {};
  const notes = newNotes(sql, task, row);
  const merge: Merge = { edits: {}, notes, seen: { ...seen }, before: { ...seen } };
  const kept: string[] = [];
  for (const name of FIELD_NAMES) {
    const value = theirs[name];
    if (value === undefined) continue;
    merge.seen[name] = sumOf(value);
    const stale = merge.seen[name] === seen?.[name] && !current;
    // A file knows an assignee only by name.
    const held =
      name === "assignee" && task.assignee ? assigneeName(sql, task.assignee) : task[name];
    if (sameValue(value, held) || stale) continue;
    const ours = sumOf(held);
    const untouched = current || (seen?.[name] === undefined ? isUndatedOwn : seen[name] === ours);
    if (untouched && !(name === "status" && task.claim !== null)) {
      Object.assign(merge.edits, { [name]: value });
      merge.before[name] = ours;
    } else kept.push(name);
  }
  const continues = notes.some(({ author, at }) => author === "import" && at === undefined);
  if (
    task.notes > 0 &&
    isFull(task.description) &&
    (continues || !isFull(merge.edits.description ?? task.description))
  )
    warn(`The earlier notes of ${taskId(task.id)} may still hold the end of its old description.`);
  if (kept.length > 0)
    warn(`${taskId(task.id)} has been changed here too, and keeps its own ${kept.join(", ")}.`);
  if (merge.edits.status === "completed" && task.repeat && task.next_occurrence === null)
    warn(`${taskId(task.id)} repeats, but an import that completes it makes no next occurrence.`);
  if (merge.edits.status === "completed") merge.edits.completed_at = row.completed_at ?? null;
  return merge;
}

/** Whether a description has no room for another character, and so may continue in notes. */
function isFull(description: string): boolean {
  return byteLength(description) > LIMITS.textBytes - 4;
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
  const linked = tentatively(tx, () => saveTask(tx, task, merge.edits));
  if (!linked.ok) {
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
