import { narrower } from "../../model/access.ts";
import { attempt, type Failure } from "../../model/failure.ts";
import type { ImportedTask } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { BLANK, FIELD_NAMES, type Fields } from "../../model/task-fields.ts";
import { byteLength } from "../../model/text.ts";
import { tentatively, type Writing } from "../context.ts";
import { guardChecks } from "../review/checks.ts";
import { guardReview } from "../review/guard.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { unlessCycle } from "../tasks/graph.ts";
import { inheritedAfter } from "../tasks/inheritance.ts";
import { addNote } from "../tasks/notes.ts";
import { sameValue, saveTask } from "../tasks/save.ts";
import { dropStaleState } from "../tasks/status.ts";
import { requireTask, type Task } from "../tasks/task.ts";
import { checksumOf, type Seen } from "./import-records.ts";
import type { Match } from "./matching.ts";
import { isCurrent } from "./own-sheet.ts";

export interface Merge {
  edits: Partial<Task>;
  notes: ImportedTask["notes"];
  /** What to compare the next file with. */
  seen: Seen;
  /** What to compare it with if this import is undone. */
  before: Seen;
}

const BLANK_SEEN: Seen = Object.fromEntries(
  FIELD_NAMES.map((name) => [name, checksumOf(BLANK[name])]),
);

/** A three-way merge. A field takes the file's value if that has changed since the last import, and nobody here has changed it. */
export function planMerge(
  sql: Sql,
  { task, record }: Match,
  row: ImportedTask,
  fromFile: Partial<Fields>,
  warn: (message: string) => void,
): Merge {
  // A row exported from the task as it is now has seen all that was done here.
  const isUpToDate = isCurrent(row, task);
  const isOwnRowWithoutTime = row.number === task.id && row.updated_at === undefined;
  // A task that an import created had nothing in the fields that have been added since.
  const seen = record?.own === 0 ? { ...BLANK_SEEN, ...record.seen } : record?.seen;
  const notes = newNotes(sql, task, row);
  const merge: Merge = { edits: {}, notes, seen: { ...seen }, before: { ...seen } };
  const kept: string[] = [];
  for (const name of FIELD_NAMES) {
    const value = fromFile[name];
    if (value === undefined) continue;
    merge.seen[name] = checksumOf(value);
    const isUnchangedInFile = merge.seen[name] === seen?.[name] && !isUpToDate;
    // A file knows an assignee only by name.
    const valueHere =
      name === "assignee" && task.assignee ? assigneeName(sql, task.assignee) : task[name];
    if (sameValue(value, valueHere) || isUnchangedInFile) continue;
    const checksumHere = checksumOf(valueHere);
    const isUnchangedHere =
      isUpToDate ||
      (seen?.[name] === undefined ? isOwnRowWithoutTime : seen[name] === checksumHere);
    if (isUnchangedHere && !(name === "status" && task.claim !== null)) {
      Object.assign(merge.edits, { [name]: value });
      merge.before[name] = checksumHere;
    } else kept.push(name);
  }
  const rowText = checksumOf(row.description);
  if (row.repeats && rowText !== merge.seen.description) merge.seen.row_text = rowText;
  else delete merge.seen.row_text;

  const continuesInNotes = notes.some(({ author, at }) => author === "import" && at === undefined);
  const mayHaveOverflowed = task.notes > 0 && isFull(task.description);
  const staysFull = mayHaveOverflowed && isFull(merge.edits.description ?? task.description);
  if (mayHaveOverflowed && (continuesInNotes || !staysFull))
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

/** The fields by which a file could get round a review or a check. */
const GUARDED = ["status", "parent_id", "blocked_by", "review", "checks"] as const;

/** Drops the edits that would be refused, so that a dry run says so too. An import never overrides a review, even an admin's. */
export function dropRefusedEdits(
  tx: Writing,
  task: Task,
  merge: Merge,
  warn: (message: string) => void,
): void {
  const guarded = GUARDED.filter((name) => name in merge.edits);
  if (guarded.length === 0) return;
  const asWriter = { ...tx, actor: { ...tx.actor, scope: narrower(tx.actor.scope, "write") } };
  const edited = { ...task, ...merge.edits };
  dropStaleState(task, edited);
  Object.assign(edited, inheritedAfter(tx, task, edited));
  const outcome = attempt(() => {
    guardReview(asWriter, task, edited, {});
    guardChecks(tx, task, edited);
  });
  if (outcome.ok) return;
  warn(leftAsItIs(task, outcome.failure, guarded.join(", ")));
  for (const name of guarded) {
    delete merge.edits[name];
    // The next file is to try again.
    delete merge.before[name];
    merge.seen[name] = checksumOf(task[name]);
  }
  if (guarded.includes("status")) delete merge.edits.completed_at;
}

function leftAsItIs(task: Task, { message, details }: Failure, what = "fields"): string {
  return `${taskId(task.id)} keeps its own ${what}. ${details?.summary ?? message}`;
}

export function applyMerge(
  tx: Writing,
  target: number,
  merge: Merge,
  warn: (message: string) => void,
) {
  const task = requireTask(tx.sql, target);
  const { parent_id, blocked_by } = task;
  const save = () => {
    const linked = unlessCycle(tx, () => saveTask(tx, task, merge.edits));
    if (!linked)
      warn(
        `${taskId(task.id)} keeps its own links: the file's would make a cycle with others here.`,
      );
    return linked ?? saveTask(tx, task, { ...merge.edits, parent_id, blocked_by });
  };
  const outcome = tentatively(tx, save);
  if (!outcome.ok) warn(leftAsItIs(task, outcome.failure));
  let saved = outcome.ok ? outcome.value : task;
  for (const { text, ...origin } of merge.notes) {
    const note = addNote(tx, task.id, text, origin);
    saved = saveTask(tx, saved, { notes: saved.notes + 1 }, "updated", { note });
  }
  return saved;
}
