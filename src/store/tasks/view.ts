import { type TaskRow, type TaskView, taskId } from "../../model/task.ts";
import { takeBytes } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { liveLinks } from "./links.ts";
import { type Brief, isReady, isStalled, type Task } from "./task.ts";

/** A write echoes this much of a description: its caller has usually just read or sent it. */
const ECHO_BYTES = 2048;

export function taskRow(task: Brief, now: number): TaskRow {
  return {
    id: taskId(task.id),
    title: task.title,
    status: task.status,
    priority: task.priority,
    ready: isReady(task, now),
    labels: task.labels,
    assignee: task.assignee ?? undefined,
    due: task.due ?? undefined,
    parent_id: task.parent_id === null ? undefined : taskId(task.parent_id),
    blocked_by: task.blocked_by.map(taskId),
    claimed_by: task.holder ?? undefined,
    lease_expires_at: iso(task.lease_expires_at),
    stalled: isStalled(task, now)
      ? `Its lease ran out ${task.lapses + 1} times. Claim it by task_id, or set it to pending.`
      : undefined,
    version: task.version,
    created_at: iso(task.created_at),
    updated_at: iso(task.updated_at),
    completed_at: iso(task.completed_at),
    completed_by: task.completed_by ?? undefined,
  };
}

export function taskView(db: Reading, task: Task, bytes = ECHO_BYTES, from = 0): TaskView {
  const description = takeBytes(task.description.slice(from), bytes);
  const cut = from + description.length < task.description.length;
  return {
    ...taskRow(task, db.now),
    docs: liveLinks(db.sql, task.docs).map(({ name }) => name),
    description: description || undefined,
    description_cut: cut || undefined,
  };
}
