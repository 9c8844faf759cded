import { Refusal } from "../../model/failure.ts";
import { isOpen, taskId } from "../../model/task.ts";
import type { Edit, Fields } from "../../model/task-fields.ts";
import { checkUnheld } from "../claims/claim.ts";
import { acceptDrift, refuseDrift } from "../claims/drift.ts";
import type { Writing } from "../context.ts";
import { editedFields, requireNamedTasks } from "./edit.ts";
import { subtasksOf } from "./graph.ts";
import { addNote } from "./notes.ts";
import { holdUps } from "./relations.ts";
import { saveTask } from "./save.ts";
import { hasLapsed, requireTask, type Task, UNCLAIMED } from "./task.ts";
import { taskView } from "./view.ts";

export type Update = Edit & {
  note?: string;
  expected_version?: number;
  accept_doc_changes?: boolean;
  force?: boolean;
};

export function updateTask(tx: Writing, id: number, update: Update): Task {
  const task = requireTask(tx.sql, id);
  checkVersion(tx, task, update.expected_version);
  requireNamedTasks(tx.sql, update);

  const fields = editedFields(tx, task, update);
  // Asking for in_progress on a claimed task is an attempt to start it a second time.
  const forced = update.status ? checkUnheld(tx, task, update.force) : undefined;
  if (tx.claim?.task === id && update.accept_doc_changes) acceptDrift(tx, task);
  // This holds without the token too: a late holder may have left it out.
  if (update.status === "completed" && !update.accept_doc_changes && !forced) refuseDrift(tx, task);

  const note = update.note === undefined ? undefined : addNote(tx, id, update.note);
  const notes = task.notes + (note === undefined ? 0 : 1);
  const saved = saveTask(
    tx,
    task,
    { ...fields, ...takeOver(tx, task, update, fields), notes },
    "updated",
    { note, forced },
  );
  if (tx.claim?.task === id && update.status === "completed" && saved.blocked && !update.force) {
    const problem = `${taskId(id)} cannot be completed yet: ${holdUps(tx.sql, saved)}.`;
    throw new Refusal("conflict", problem, {
      advice: "Set it to pending with a note, and it will be handed out again when it is ready.",
      reason: "blocked",
      task_id: taskId(id),
    });
  }
  if (update.status === "cancelled") cancelSubtasks(tx, id, update.force);
  return saved;
}

/** Someone else ends a claim by setting the status, or by changing what the task is once its lease is over. */
function takeOver(tx: Writing, task: Task, update: Update, fields: Fields): Partial<Task> {
  if (task.claim === null || task.claim === tx.claim?.id) return {};
  if (update.status) return UNCLAIMED;
  const redefined = (["title", "description", "assignee"] as const).some(
    (name) => fields[name] !== task[name],
  );
  return redefined && hasLapsed(task, tx.now) ? { status: "pending" } : {};
}

function checkVersion(tx: Writing, task: Task, expected: number | undefined): void {
  if (expected === undefined || expected === task.version) return;
  const task_id = taskId(task.id);
  throw new Refusal("conflict", `${task_id} is at version ${task.version}, not ${expected}.`, {
    advice: `If your change still applies, repeat it with expected_version ${task.version}. It is now: ${JSON.stringify(taskView(tx, task))}`,
    reason: "stale_version",
    task_id,
    current_version: task.version,
  });
}

function cancelSubtasks(tx: Writing, id: number, force: boolean | undefined): void {
  const below = new Set(subtasksOf(tx.sql, id));
  // A set visits what is added while it is walked.
  for (const subtask of below) {
    for (const deeper of subtasksOf(tx.sql, subtask)) below.add(deeper);
    const task = requireTask(tx.sql, subtask);
    if (!isOpen(task.status)) continue;
    saveTask(tx, task, { status: "cancelled" }, "updated", {
      forced: checkUnheld(tx, task, force),
    });
  }
}
