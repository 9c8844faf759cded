import { TASK_FIELDS, TaskView } from "../model/task.ts";
import * as tasks from "../store/tasks/edit.ts";
import { taskView } from "../store/tasks/view.ts";
import { writeTool } from "./tool.ts";

export const createTask = writeTool({
  name: "create_task",
  title: "Create a task",
  description:
    "Create a pending task. priority runs from 1 (default) to 5 (most urgent). due is YYYY-MM-DD or an ISO date-time.",
  destructive: false,
  idempotent: false,
  input: TASK_FIELDS,
  output: { task: TaskView },
  run: (tx, args) => ({ task: taskView(tasks.createTask(tx, args)) }),
});
