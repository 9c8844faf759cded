import { z } from "zod";
import { NEW_TASK_ARGUMENTS } from "../model/task-fields.ts";
import { Mention, TaskView } from "../model/task-views.ts";
import * as tasks from "../store/tasks/create.ts";
import { mentions } from "../store/tasks/relations.ts";
import { taskView } from "../store/tasks/view.ts";
import { writeTool } from "./tool.ts";

export const createTask = writeTool({
  name: "create_task",
  title: "Create a task",
  description:
    "Create a pending task. priority runs from 1 (default) to 5 (most urgent). due is YYYY-MM-DD or an ISO date-time. It is not handed out until its blocked_by tasks and its subtasks are closed. docs links the text it must follow: spec.md or spec.md#Heading. For several tasks use create_tasks.",
  destructive: false,
  idempotent: false,
  input: NEW_TASK_ARGUMENTS,
  output: { task: TaskView, possible_duplicates: z.array(Mention).optional() },
  run(tx, args) {
    const twins = mentions(tx.sql, tasks.openTasksTitled(tx.sql, args.title));
    const task = taskView(tx, tasks.createTask(tx, args));
    return { task, possible_duplicates: twins.length > 0 ? twins : undefined };
  },
});
