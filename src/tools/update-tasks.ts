import { z } from "zod";
import { LIMITS } from "../model/limits.ts";
import { TaskId, taskId } from "../model/task.ts";
import { updateTask } from "../store/tasks/update.ts";
import { writeTool } from "./tool.ts";
import { SHARED_EDITS } from "./update-task.ts";

export const updateTasks = writeTool({
  name: "update_tasks",
  title: "Update many tasks",
  description: "Make the same change to up to 200 tasks, all or nothing.",
  destructive: true,
  idempotent: false,
  input: { task_ids: z.array(TaskId).min(1).max(LIMITS.batch), ...SHARED_EDITS },
  output: { ids: z.array(z.string()) },
  run(tx, { task_ids, ...update }) {
    const ids = [...new Set(task_ids)];
    for (const id of ids) updateTask(tx, id, update);
    return { ids: ids.map(taskId) };
  },
});
