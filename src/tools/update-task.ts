import { z } from "zod";
import { text } from "../model/parse.ts";
import { TaskId } from "../model/task.ts";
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
    "Change a task's fields or add a note. Only what you send changes; to empty a field, name it in clear. On a task you claimed, send claim: status completed finishes it, pending gives it back, waiting asks a person the note, and nothing else just renews the lease. To start work use claim_task, not in_progress. To defer it, set start. cancelled also cancels subtasks.",
  destructive: true,
  idempotent: false,
  input: {
    task_id: TaskId,
    ...EDIT_ARGUMENTS,
    note: text().optional(),
    interrupt: z
      .boolean()
      .optional()
      .describe("The task's holder cannot complete it until shown this note"),
    with_subtasks: z.boolean().optional().describe("Also reopen those cancelled with it"),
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
    if (tx.change.id === undefined && !tx.claim)
      notice = "Nothing changed. To empty a field, name it in clear.";
    if (update.status === "completed" && task.has_open_subtask)
      notice = "It still has open subtasks, which stay open.";
    return { task: taskView(tx, task), notice };
  },
});
