import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import {
  type Note,
  type TaskDetail,
  type TaskRow,
  type TaskView,
  taskId,
} from "../../model/task.ts";
import { byteLength, takeBytes } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { checksum, cursors } from "../paging.ts";
import { latestNotes } from "./notes.ts";
import type { Brief, Task } from "./task.ts";

/** A write echoes this much of a description: its caller has usually just read or sent it. */
const ECHO_BYTES = 2048;
const NOTES_PER_PAGE = 10;

export function taskRow(task: Brief): TaskRow {
  return {
    id: taskId(task.id),
    title: task.title,
    status: task.status,
    priority: task.priority,
    labels: task.labels,
    assignee: task.assignee ?? undefined,
    due: task.due ?? undefined,
    version: task.version,
    created_at: iso(task.created_at),
    updated_at: iso(task.updated_at),
    completed_at: iso(task.completed_at),
  };
}

export function taskView(task: Task, bytes = ECHO_BYTES, from = 0): TaskView {
  const description = takeBytes(task.description.slice(from), bytes);
  const cut = from + description.length < task.description.length;
  return {
    ...taskRow(task),
    description: description || undefined,
    description_cut: cut || undefined,
  };
}

const Position = z.union([
  z.object({ description: z.int().min(0), checksum: z.int() }),
  z.object({ note: z.int(), from: z.int().min(0) }),
]);
type Position = z.infer<typeof Position>;

/** One page of a task: its description, then its notes from the newest back. */
export function taskDetail(db: Reading, task: Task, cursor?: string) {
  const pages = cursors(db, ["task", task.id], Position);
  const at = pages.read(cursor);
  const inNotes = at && "note" in at ? at : undefined;
  const from = inNotes ? task.description.length : descriptionOffset(task, at);
  const view = taskView(task, LIMITS.pageBytes, from);
  const shown = view.description ?? "";

  const { notes, next } = view.description_cut
    ? {
        notes: [],
        next: { description: from + shown.length, checksum: checksum(task.description) },
      }
    : pageOfNotes(db, task, LIMITS.pageBytes - byteLength(shown), inNotes);
  const detail: TaskDetail = { ...view, notes };
  return { task: detail, next_cursor: next && pages.write(next) };
}

function descriptionOffset(task: Task, at: Position | undefined): number {
  if (!at || !("description" in at)) return 0;
  if (at.checksum === checksum(task.description)) return at.description;
  const message = `The description of ${taskId(task.id)} has changed since that page. Call get_task again without cursor.`;
  throw new Refusal("conflict", message);
}

function pageOfNotes(
  db: Reading,
  task: Task,
  bytes: number,
  at = { note: Number.MAX_SAFE_INTEGER, from: 0 },
): { notes: Note[]; next?: Position } {
  const notes: Note[] = [];
  if (task.notes === 0) return { notes };
  for (const note of latestNotes(db.sql, task.id, at.note, NOTES_PER_PAGE + 1)) {
    const from = note.id === at.note ? at.from : 0;
    const text = takeBytes(note.text.slice(from), bytes);
    const cut = from + text.length < note.text.length;
    // A note is split only when it would not fit a page of its own either.
    const fitsLater = cut && bytes < LIMITS.pageBytes;
    if (notes.length === NOTES_PER_PAGE || fitsLater)
      return { notes, next: { note: note.id, from } };
    notes.unshift({ at: iso(note.at), by: note.author, text, cut: cut || undefined });
    if (cut) return { notes, next: { note: note.id, from: from + text.length } };
    bytes -= byteLength(text);
  }
  return { notes };
}
