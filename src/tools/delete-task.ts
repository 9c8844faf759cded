import { z } from "zod";
import { requireScope } from "../model/access.ts";
import { TaskId, taskId } from "../model/task.ts";
import { requireTask } from "../store/tasks/task.ts";
import { purgeTask, trashTask } from "../store/tasks/trash.ts";
import { Permanent, writeTool } from "./tool.ts";

export const deleteTask = writeTool({
  name: "delete_task",
  title: "Delete a task",
  description: "Move a task to the trash. To drop work but keep it on record, cancel it instead.",
  destructive: true,
  idempotent: true,
  input: { task_id: TaskId, permanent: Permanent },
  output: { id: z.string() },
  run(tx, { task_id, permanent }) {
    if (permanent) {
      requireScope(tx.actor, "admin", "A permanent delete");
      purgeTask(tx, task_id);
    } else {
      trashTask(tx, requireTask(tx.sql, task_id));
    }
    return { id: taskId(task_id) };
  },
});
