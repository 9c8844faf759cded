import { z } from "zod";
import { text } from "../model/parse.ts";
import { TaskId, Verdict } from "../model/task.ts";
import { EDIT_ARGUMENTS } from "../model/task-fields.ts";
import { TaskView } from "../model/task-views.ts";
import { requireTask } from "../store/tasks/task.ts";
import { updateTasks } from "../store/tasks/update.ts";
import { taskView } from "../store/tasks/view.ts";
import { Force, Version, writeTool } from "./tool.ts";

export const updateTask = writeTool({
  name: "update_task",
  title: "Update a task",
  description:
    "Change a task's fields or add a note. Only what you send changes; to empty a field, name it in clear. On a task you claimed, send claim: status completed finishes it or submits it for review, pending gives it back, waiting asks a person the note, and no change renews the lease. To answer a question, send pending and a note. To start work use claim_task; to defer it, set start. cancelled also cancels subtasks.",
  destructive: true,
  idempotent: false,
  input: {
    task_id: TaskId,
    ...EDIT_ARGUMENTS,
    verdict: Verdict.optional().describe("Your review. reject needs a note"),
    note: text().optional(),
    interrupt: z
      .boolean()
      .optional()
      .describe("The task's holder cannot complete it until shown this note"),
    with_subtasks: z.boolean().optional().describe("Reopen those too"),
    force: Force,
    accept_doc_changes: z
      .boolean()
      .optional()
      .describe("You have read doc_changes and followed them. Also clears outdated"),
    expected_version: Version.optional().describe("Refuse if the task's version differs"),
  },
  output: { task: TaskView, notice: z.string().optional() },
  run(tx, { task_id, ...update }) {
    updateTasks(tx, [task_id], update);
    const task = requireTask(tx.sql, task_id);
    let notice: string | undefined;
    if (tx.change.id === undefined && !tx.claim && task.waiting_for === null)
      notice = "Nothing changed. To empty a field, name it in clear.";
    if (task.status === "completed" && update.status && task.has_open_subtask)
      notice = "It still has open subtasks, which stay open.";
    return { task: taskView(tx, task), notice };
  },
});
