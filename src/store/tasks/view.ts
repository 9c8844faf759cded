import { byline } from "../../model/author.ts";
import type { Names } from "../../model/field-kinds.ts";
import { isMemberId } from "../../model/member.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, type Fields, type ShownFields, showField } from "../../model/task-fields.ts";
import type { TaskRow, TaskView } from "../../model/task-views.ts";
import { takeBytes } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { isOutdated } from "../spec/drift.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "./assignees.ts";
import { liveLinks } from "./links.ts";
import { progressOf } from "./progress.ts";
import { statusNoteText } from "./status-note.ts";
import {
  isActive,
  isReady,
  isScheduled,
  isStalled,
  isSubmitted,
  loadSummary,
  type Task,
  type TaskSummary,
} from "./task.ts";

/** A write echoes this much of a description: its caller has usually just read or sent it. */
const ECHO_BYTES = 2048;

/** Lists leave out the fields that are long, or costly to read. */
const LISTED_NAMES = FIELD_NAMES.filter(
  (name) => !["description", "docs", "checks", "evidence"].includes(name),
);

/** Names things as they are now. */
export function namesIn(sql: Sql): Names {
  return {
    link: (link) => liveLinks(sql, [link])[0]?.name,
    assignee: (stored) => assigneeName(sql, stored),
  };
}

export function shownFields(task: Partial<Fields>, names: Names, fields = FIELD_NAMES) {
  const shown: Record<string, unknown> = {};
  for (const name of fields) shown[name] = showField(name, task[name], names);
  // Each value has come from its own field's entry in the table.
  return shown as ShownFields;
}

export function taskRow({ sql, now }: Reading, task: TaskSummary): TaskRow {
  const isQuestion = task.status === "waiting" && !isSubmitted(task);
  const isCompleted = task.status === "completed";
  return {
    id: taskId(task.id),
    source_id: task.source_id ?? undefined,
    ...shownFields(task, namesIn(sql), LISTED_NAMES),
    assignee_id: task.assignee && isMemberId(task.assignee) ? task.assignee : undefined,
    project_id: task.project === null ? undefined : taskId(task.project),
    progress: progressOf(task),
    ready: isReady(task, now),
    not_before: isActive(task) && isScheduled(task, now) ? iso(task.not_before) : undefined,
    inherited_review: (task.review_rule !== task.review && task.review_rule) || undefined,
    waiting_for: isQuestion ? "answer" : (task.waiting_for ?? undefined),
    submitted_by:
      task.completed_by && !isCompleted
        ? byline(task.completed_by, task.completed_by_credential)
        : undefined,
    question: isQuestion ? statusNoteText(sql, task) : undefined,
    next_occurrence: nextOccurrenceOf(sql, task),
    claimed_by: task.holder ?? undefined,
    claimed_by_credential: task.holder_credential ?? undefined,
    lease_expires_at: iso(task.lease_expires_at),
    stalled: isStalled(task, now)
      ? `Its lease ran out ${task.lapses + 1} times. Claim it by task_id, or set it to pending.`
      : undefined,
    version: task.version,
    created_at: iso(task.created_at),
    updated_at: iso(task.updated_at),
    completed_at: iso(task.completed_at),
    completed_by: (isCompleted && task.completed_by) || undefined,
    completed_by_credential: (isCompleted && task.completed_by_credential) || undefined,
  };
}

function nextOccurrenceOf(sql: Sql, task: TaskSummary): string | undefined {
  const next = loadSummary(sql, task.next_occurrence);
  return next?.deleted_at === null ? taskId(next.id) : undefined;
}

export function taskView(db: Reading, task: Task, bytes = ECHO_BYTES, from = 0): TaskView {
  const description = takeBytes(task.description.slice(from), bytes);
  const cut = from + description.length < task.description.length;
  return {
    ...taskRow(db, task),
    docs: liveLinks(db.sql, task.docs).map(({ name }) => name),
    checks: task.checks.length > 0 ? task.checks : undefined,
    evidence: task.evidence.length > 0 ? task.evidence : undefined,
    description: description || undefined,
    description_cut: cut || undefined,
    outdated: isOutdated(db.sql, task) || undefined,
  };
}
