import { clip } from "../../model/text.ts";
import { type Entry, entries } from "../log.ts";
import type { Sql } from "../sql.ts";
import { latestNotes, loadNote, type StoredNote } from "./notes.ts";
import type { TaskSummary } from "./task.ts";

/** A task's history is read no further back than this. */
const MOST_ENTRIES = 20;
/** A row shows this much of a question or a closing note. get_task has all of it. */
const SHOWN_CHARACTERS = 500;

/**
 * The note that explains a task's status: the question of one that waits, or the closing note of one that
 * is closed. It is the note sent with that status. Failing that, it is the one that the same writer sent
 * just before, or the first one after. That of approved work is its author's. Where history does not tell, it is the latest.
 */
export function statusNote(sql: Sql, task: TaskSummary): StoredNote | undefined {
  if (task.notes === 0) return undefined;
  const history = standingEntries(sql, task);
  let firstAfter: number | undefined;
  let { status } = task;
  for (const { detail, actor_id, agent } of history) {
    if (detail.verdict === "approve" && status === "completed") {
      status = "waiting";
      continue;
    }
    const isResubmission = detail.asks === "review" && detail.note !== undefined;
    const setsStatus = detail.restated || isResubmission || detail.fields?.status?.[1] === status;
    if (!setsStatus) {
      firstAfter = detail.note ?? firstAfter;
      continue;
    }
    if (detail.note) return loadNote(sql, detail.note);
    const { value: before } = history.next();
    const isLeadIn =
      before &&
      before.actor_id === actor_id &&
      before.agent === agent &&
      !before.detail.fields?.status;
    return loadNote(sql, (isLeadIn && before.detail.note) || firstAfter);
  }
  return latestNotes(sql, task.id, Number.MAX_SAFE_INTEGER, 1)[0];
}

export function statusNoteText(
  sql: Sql,
  task: TaskSummary,
  characters = SHOWN_CHARACTERS,
): string | undefined {
  const note = statusNote(sql, task);
  return note && clip(note.text, characters);
}

/** Newest first, without undos and what they undid. */
export function* standingEntries(
  sql: Sql,
  task: TaskSummary,
  most = MOST_ENTRIES,
): Generator<Entry, undefined> {
  let seq = task.last_entry;
  for (let count = 0; count < most; count++) {
    const [entry] = entries(sql, "seq = ?", seq).toArray();
    if (!entry) return;
    if (entry.undone_by === null && entry.reverts === null) yield entry;
    seq = entry.previous ?? 0;
  }
}
