import { z } from "zod";
import { NEW_TASK_ARGUMENTS } from "../model/task-fields.ts";
import { Mention, TaskView } from "../model/task-views.ts";
import * as tasks from "../store/tasks/create.ts";
import { mentions } from "../store/tasks/relations.ts";
import { noticeEarlyStart } from "../store/tasks/repeat.ts";
import { taskView } from "../store/tasks/view.ts";
import { writeTool } from "./tool.ts";

export const createTask = writeTool({
  name: "create_task",
  title: "Create a task",
  description:
    "Create a task. priority: 1 (default) to 5 (most urgent). It is not handed out before start, or until its blocked_by and subtasks are closed. start, due: YYYY-MM-DD or ISO date-time. repeat: daily, weekdays, weekly, monthly or cron; completing it makes the next. is_project: it holds tasks (by parent_id) and lends them its priority. docs: text it must follow, as spec.md#Heading. links: URLs or doc ids, for reference. checks: acceptance criteria. review: who else must approve it and its subtasks. paths: files or globs that a claim reserves.",
  destructive: false,
  idempotent: false,
  input: NEW_TASK_ARGUMENTS,
  output: { task: TaskView, possible_duplicates: z.array(Mention).optional() },
  run(tx, args) {
    const twins = mentions(tx.sql, tasks.openTasksTitled(tx.sql, args.title));
    const created = tasks.createTask(tx, args);
    noticeEarlyStart(tx, created);
    const task = taskView(tx, created);
    return { task, possible_duplicates: twins.length > 0 ? twins : undefined };
  },
});
