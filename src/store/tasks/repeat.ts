import { isRepeatWord } from "../../model/repeat.ts";
import { taskId } from "../../model/task.ts";
import { BLANK, type Fields } from "../../model/task-fields.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { nextDates } from "./occurrence-dates.ts";
import { insertTask, nextTaskId, saveTask } from "./save.ts";
import { isActive, loadTask, type Task } from "./task.ts";

// Each occurrence of a repeating task is a task of its own, and remembers the one that it made.

/** A batch says what came of only its first few. */
const MOST_NOTICES = 5;

/** Call when a caller has completed a task. However often it is reopened, it has one next occurrence. */
export function repeatTask(tx: Writing, task: Task): void {
  if (task.repeat === null) return;
  const news = makeNextOccurrence(tx, task, task.repeat);
  const { notices } = tx.change;
  if (notices.length < MOST_NOTICES) notices.push(`${taskId(task.id)} repeats${news}.`);
}

/** Returns the rest of a sentence about what came of it. */
function makeNextOccurrence(tx: Writing, task: Task, repeat: string): string {
  const { sql } = tx;
  const later = laterOccurrences(sql, task);
  const made = later.find((occurrence) => !wasUndone(sql, occurrence));
  if (made) {
    const fate =
      made.deleted_at === null ? "exists already" : "was deleted, which ended the series";
    return `, and its later occurrence ${taskId(made.id)} ${fate}`;
  }
  const dates = nextDates(tx, repeat, task);
  if (!dates) return ", but its cron fields name no later time";

  // An occurrence that went with an undo comes back, so that undoing the undo cannot make a second.
  const [undone] = later;
  const fields = { ...carriedOver(task), start: dates.start, due: dates.due };
  const next = undone
    ? saveTask(tx, undone, { ...fields, deleted_at: null }, "restored")
    : insertTask(tx, fields, { id: nextTaskId(sql), inPlan: false, nameOf: taskId });
  sql.run("UPDATE tasks SET repeat_origin = ? WHERE id = ?", dates.repeat_origin, next.id);
  sql.run("UPDATE tasks SET next_occurrence = ? WHERE id = ?", next.id, task.id);
  return `: ${taskId(next.id)} starts ${dates.start}${task.below > 0 ? ", without subtasks" : ""}`;
}

/** Call when a caller has created a task. Cron fields place only its later occurrences. */
export function noticeEarlyStart(tx: Writing, task: Task): void {
  if (task.repeat === null || isRepeatWord(task.repeat) || task.start !== null) return;
  const first = nextDates(tx, task.repeat, { ...task, due: null })?.start;
  if (first)
    tx.change.notices.push(
      `This first occurrence has no start, so it does not wait. To hold it until the first time that repeat names, set start to ${first}.`,
    );
}

/** Call when a caller has cancelled a task. The series lives in its open occurrence, which may be another. */
export function noticeSeriesGoesOn({ sql, change }: Writing, task: Task): void {
  const open = laterOccurrences(sql, task).find(isActive);
  if (!open) return;
  change.notices.push(
    `${taskId(open.id)}, a later occurrence of ${taskId(task.id)}, is still open. Cancel that one to end the series.`,
  );
}

/** Blockers and links belong to one occurrence. */
function carriedOver(task: Task): Fields {
  const { title, description, priority, labels, assignee, parent_id, docs } = task;
  const { is_project, repeat, metadata, checks, review, paths } = task;
  return {
    ...BLANK,
    title,
    description,
    priority,
    labels,
    assignee,
    parent_id,
    docs,
    is_project,
    repeat,
    metadata,
    checks,
    review,
    paths,
  };
}

function laterOccurrences(sql: Sql, task: Task): Task[] {
  const later: Task[] = [];
  // Each has a higher id than the one before it.
  for (let at = task; (at.next_occurrence ?? 0) > at.id; ) {
    const next = loadTask(sql, at.next_occurrence ?? 0);
    if (!next) break;
    if (next.purged_at === null) later.push(next);
    at = next;
  }
  return later;
}

function wasUndone(sql: Sql, task: Task): boolean {
  if (task.deleted_at === null) return false;
  return sql.number("SELECT reverts FROM log WHERE seq = ?", task.last_entry) > 0;
}
