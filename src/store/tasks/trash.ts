import { taskId } from "../../model/task.ts";
import type { Writing } from "../context.ts";
import { eraseHistory } from "../log.ts";
import { eraseReplies } from "../replies.ts";
import { eraseNotes } from "./notes.ts";
import { saveTask } from "./save.ts";
import { BLANK, loadTask, missingTask, type Task } from "./task.ts";

export function trashTask(tx: Writing, task: Task): Task {
  return saveTask(tx, task, { deleted_at: tx.now }, "deleted");
}

/** Removes all that a task held, in the trash or not. Its emptied row keeps the id from reuse. */
export function purgeTask(tx: Writing, id: number): void {
  const task = loadTask(tx.sql, id);
  if (!task || task.purged_at) throw missingTask(id, task);
  const emptied = { ...BLANK, notes: 0, deleted_at: tx.now, purged_at: tx.now, last_entry: 0 };
  saveTask(tx, task, emptied, "purged");
  eraseHistory(tx.sql, task);
  eraseNotes(tx.sql, id);
  eraseReplies(tx.sql, taskId(id));
}
