import { z } from "zod";
import { requireScope } from "../model/access.ts";
import { TaskId, taskId } from "../model/task.ts";
import { purgeTask, trashTask } from "../store/tasks/trash.ts";
import { Force, Permanent, writeTool } from "./tool.ts";

export const deleteTask = writeTool({
  name: "delete_task",
  title: "Delete a task",
  description:
    "Move a task to the trash, from which undo restores it. Its subtasks move up a level. To drop work but keep it on record, cancel it instead.",
  destructive: true,
  idempotent: true,
  freesSpace: true,
  input: { task_id: TaskId, permanent: Permanent, force: Force },
  output: { id: z.string() },
  run(tx, { task_id, permanent, force }) {
    if (permanent) {
      requireScope(tx.actor, "admin", "A permanent delete");
      purgeTask(tx, task_id, force);
    } else {
      trashTask(tx, task_id, force);
    }
    return { id: taskId(task_id) };
  },
});
