import { z } from "zod";
import { TaskId } from "../model/task.ts";
import { TaskDetail } from "../model/task-views.ts";
import { showTask } from "../store/tasks/detail.ts";
import { requireTask } from "../store/tasks/task.ts";
import { Cursor, readTool } from "./tool.ts";

export const getTask = readTool({
  name: "get_task",
  title: "Get a task",
  description:
    "Get all of a task, such as T-12: its notes, blockers, subtasks, what holds it up, and doc_changes: how its spec changed since it was claimed or completed.",
  input: { task_id: TaskId, cursor: Cursor },
  output: { task: TaskDetail, next_cursor: z.string().optional() },
  run: (db, args) => showTask(db, requireTask(db.sql, args.task_id), args.cursor),
});
