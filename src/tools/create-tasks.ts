import { z } from "zod";
import { LIMITS } from "../model/limits.ts";
import { line, strict } from "../model/parse.ts";
import { taskNumber } from "../model/task.ts";
import { NEW_TASK_ARGUMENTS } from "../model/task-fields.ts";
import { createPlan } from "../store/tasks/create.ts";
import { writeTool } from "./tool.ts";

const Ref = line().refine(
  (ref) => taskNumber(ref) === undefined,
  'must be a word such as "schema" that cannot be taken for a task id',
);

const PlannedTask = strict({
  ref: Ref.optional(),
  ...NEW_TASK_ARGUMENTS,
  parent_id: line().optional(),
  blocked_by: z.array(line()).max(LIMITS.blocked_by).optional(),
});

export const createTasks = writeTool({
  name: "create_tasks",
  title: "Create a plan",
  description:
    "Create up to 200 tasks, all or nothing, with the fields of create_task. Give a task a ref (a word, not a number) and others in this call can name it in parent_id or blocked_by.",
  destructive: false,
  idempotent: false,
  input: { tasks: z.array(PlannedTask).min(1).max(LIMITS.batch) },
  output: { tasks: z.array(z.object({ ref: z.string().optional(), id: z.string() })) },
  run: (tx, { tasks }) => ({ tasks: createPlan(tx, tasks) }),
});
