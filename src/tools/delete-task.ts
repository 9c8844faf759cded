import { z } from "zod";
import { requireScope } from "../model/access.ts";
import { TaskId, taskId } from "../model/task.ts";
import { loadTask } from "../store/tasks/task.ts";
import { purgeTask, trashTask } from "../store/tasks/trash.ts";
import { checkTaskVersion } from "../store/tasks/update.ts";
import { Force, Permanent, Version, writeTool } from "./tool.ts";

export const deleteTask = writeTool({
  name: "delete_task",
  title: "Delete a task",
  description:
    "Move a task to the trash, from which restore brings it back. Its subtasks move up a level. To drop work but keep it on record, cancel it instead.",
  destructive: true,
  idempotent: true,
  freesSpace: true,
  input: {
    task_id: TaskId,
    permanent: Permanent,
    force: Force,
    expected_version: Version.optional(),
  },
  output: { id: z.string() },
  run(tx, { task_id, permanent, force, expected_version }) {
    const task = loadTask(tx.sql, task_id);
    if (task) checkTaskVersion(tx, task, expected_version);
    if (permanent) {
      requireScope(tx.actor, "admin", "A permanent delete");
      purgeTask(tx, task_id, force);
    } else {
      trashTask(tx, task_id, force);
    }
    return { id: taskId(task_id) };
  },
});
