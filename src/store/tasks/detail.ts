import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import type { Note, TaskDetail } from "../../model/task-views.ts";
import { byteLength, checksum, takeBytes } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import { recordReading } from "../claims/finish.ts";
import { Reservations } from "../claims/reservations.ts";
import type { Reading } from "../context.ts";
import { cursors } from "../paging.ts";
import { approverOf, submissionOf } from "../review/submission.ts";
import { docChanges } from "../spec/diffs.ts";
import { driftOf, isWatching } from "../spec/drift.ts";
import { heldUpBy } from "./hold-ups.ts";
import { latestNotes } from "./notes.ts";
import { relationsOf } from "./relations.ts";
import { isSubmitted, type Task } from "./task.ts";
import { taskView } from "./view.ts";

const NOTES_PER_PAGE = 10;
const MOST_HOLD_UPS = 10;

const Position = z.union([
  z.object({ description: z.int().min(0), checksum: z.int() }),
  z.object({ note: z.int(), from: z.int().min(0) }),
]);
type Position = z.infer<typeof Position>;

/** One page of a task: its description, then its notes from the newest back.  */
export function taskDetail(db: Reading, task: Task, cursor?: string) {
  const pages = cursors(db, ["task", task.id], Position);
  const at = pages.read(cursor);
  const inNotes = at && "note" in at ? at : undefined;
  const from = inNotes ? task.description.length : descriptionOffset(task, at);
  const view = taskView(db, task, LIMITS.pageBytes, from);
  const shown = view.description ?? "";

  const { notes, noteIds, next } = view.description_cut
    ? {
        notes: [],
        noteIds: [],
        next: { description: from + shown.length, checksum: checksum(task.description) },
      }
    : pageOfNotes(db, task, LIMITS.pageBytes - byteLength(shown), inNotes);
  const holdUps = heldUpBy(db, task, MOST_HOLD_UPS);
  const detail: TaskDetail = {
    ...view,
    ...relationsOf(db.sql, task),
    held_up_by: holdUps.length > 0 ? holdUps : undefined,
    path_conflict: new Reservations(db).conflictOf(task),
    submission: isSubmitted(task) && !at ? submissionOf(db.sql, task) : undefined,
    approved_by: approverOf(db.sql, task),
    doc_changes: isWatching(task) ? docChanges(db.sql, task, driftOf(db.sql, task.id)) : [],
    notes,
  };
  return { page: { task: detail, next_cursor: next && pages.write(next) }, noteIds };
}

/** A page of a task, for a result that gives all of it. What is on it now counts as shown to its holder. */
export function showTask(db: Reading, task: Task, cursor?: string) {
  const { page, noteIds } = taskDetail(db, task, cursor);
  if (page.task.doc_changes.length + noteIds.length > 0) recordReading(db, task, noteIds);
  return page;
}

function descriptionOffset(task: Task, at: Position | undefined): number {
  if (!at || !("description" in at)) return 0;
  if (at.checksum === checksum(task.description)) return at.description;
  const message = `The description of ${taskId(task.id)} has changed since that page.`;
  throw new Refusal("conflict", message, { advice: "Call get_task again without cursor." });
}

function pageOfNotes(
  db: Reading,
  task: Task,
  bytes: number,
  at = { note: Number.MAX_SAFE_INTEGER, from: 0 },
): { notes: Note[]; noteIds: number[]; next?: Position } {
  const notes: Note[] = [];
  const noteIds: number[] = [];
  if (task.notes === 0) return { notes, noteIds };
  for (const note of latestNotes(db.sql, task.id, at.note, NOTES_PER_PAGE + 1)) {
    const from = note.id === at.note ? at.from : 0;
    const text = takeBytes(note.text.slice(from), bytes);
    const cut = from + text.length < note.text.length;
    // A note is split only when it would not fit a page of its own either.
    const fitsLater = cut && bytes < LIMITS.pageBytes;
    if (notes.length === NOTES_PER_PAGE || fitsLater)
      return { notes, noteIds, next: { note: note.id, from } };
    notes.unshift({
      at: iso(note.at),
      by: note.author,
      credential: note.credential ?? undefined,
      text,
      cut: cut || undefined,
      interrupt: note.interrupt ? true : undefined,
      told_at: iso(note.told_at),
    });
    if (!cut) noteIds.push(note.id);
    if (cut) return { notes, noteIds, next: { note: note.id, from: from + text.length } };
    bytes -= byteLength(text);
  }
  return { notes, noteIds };
}
