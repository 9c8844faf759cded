import { z } from "zod";
import { LIMITS } from "../model/limits.ts";
import { text } from "../model/parse.ts";
import { TaskId, taskId } from "../model/task.ts";
import { EDIT_ARGUMENTS } from "../model/task-fields.ts";
import * as tasks from "../store/tasks/update.ts";
import { Force, writeTool } from "./tool.ts";

/** Every edit but those that make sense for only one task at a time. */
const SHARED_EDITS = z.object(EDIT_ARGUMENTS).omit({
  title: true,
  description: true,
  add_blocked_by: true,
  remove_blocked_by: true,
  add_docs: true,
  remove_docs: true,
  is_project: true,
  repeat: true,
  add_links: true,
  remove_links: true,
  add_checks: true,
  remove_checks: true,
  add_paths: true,
  remove_paths: true,
  ask: true,
  evidence: true,
}).shape;

export const updateTasks = writeTool({
  name: "update_tasks",
  title: "Update many tasks",
  description: "Make the same change to up to 200 tasks, all or nothing.",
  destructive: true,
  idempotent: false,
  input: {
    task_ids: z.array(TaskId).min(1).max(LIMITS.batch),
    ...SHARED_EDITS,
    note: text().optional(),
    interrupt: z.boolean().optional(),
    force: Force,
    accept_doc_changes: z.boolean().optional(),
  },
  output: { ids: z.array(z.string()) },
  run(tx, { task_ids, ...update }) {
    const ids = [...new Set(task_ids)];
    tasks.updateTasks(tx, ids, update);
    return { ids: ids.map(taskId) };
  },
});
