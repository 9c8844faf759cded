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
    "Get a task, such as T-12, with its description, latest notes, blockers, subtasks, linked documents, and doc_changes: how its title, description or linked text changed since it was claimed or completed. next_cursor leads to the rest of a long description, then older notes.",
  input: { task_id: TaskId, cursor: Cursor },
  output: { task: TaskDetail, next_cursor: z.string().optional() },
  run: (db, args) => showTask(db, requireTask(db.sql, args.task_id), args.cursor),
});
