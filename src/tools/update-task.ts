import { z } from "zod";
import { text } from "../model/parse.ts";
import { Labels, Status, TASK_FIELDS, TaskId, TaskView, Title } from "../model/task.ts";
import * as tasks from "../store/tasks/edit.ts";
import { taskView } from "../store/tasks/view.ts";
import { Version, writeTool } from "./tool.ts";

/** The edits that also make sense for many tasks at once. */
export const SHARED_EDITS = {
  status: Status.optional(),
  priority: TASK_FIELDS.priority,
  assignee: TASK_FIELDS.assignee,
  due: TASK_FIELDS.due,
  note: text().optional(),
  add_labels: Labels.optional(),
  remove_labels: Labels.optional(),
  clear: z.array(z.enum(tasks.CLEARABLE)).optional(),
};

export const updateTask = writeTool({
  name: "update_task",
  title: "Update a task",
  description:
    "Change a task's fields or add a note. Only what you send changes; to empty a field, name it in clear. Status waiting means it needs a person.",
  destructive: true,
  idempotent: false,
  input: {
    task_id: TaskId,
    title: Title.optional(),
    description: TASK_FIELDS.description,
    ...SHARED_EDITS,
    expected_version: Version.optional().describe("Refuse if the task's version differs"),
  },
  output: { task: TaskView },
  run: (tx, { task_id, ...update }) => ({ task: taskView(tasks.updateTask(tx, task_id, update)) }),
});
