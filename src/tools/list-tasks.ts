import { z } from "zod";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { Metadata } from "../model/references.ts";
import { Priority, STATUSES, TaskId, Under, WaitingFor } from "../model/task.ts";
import { ListedTask } from "../model/task-views.ts";
import { Moment } from "../model/time.ts";
import { GROUPINGS, Group } from "../store/tasks/groups.ts";
import * as tasks from "../store/tasks/list.ts";
import { SORTS } from "../store/tasks/order.ts";
import { PAGE_INPUT, PAGE_OUTPUT, readTool } from "./tool.ts";

export const listTasks = readTool({
  name: "list_tasks",
  title: "List tasks",
  description:
    "List tasks of every status: open first, then most urgent. Set brief for one short line each, at a third of the tokens; or group_by for counts. Times are ISO, or now, today, tomorrow, yesterday, last_week, this_week, next_week. Overdue: status_filter open, due_before now. What I finished: assignee me (or your agent name), completed_since this_week.",
  input: {
    status_filter: z.enum(["open", ...STATUSES]).optional(),
    under: Under.describe("All below this task id or project title"),
    is_project: z.boolean().optional(),
    priority_min: Priority.optional(),
    label: line().optional().describe("On the task itself"),
    assignee: line().optional().describe("A name, me or none"),
    claimed_by: line().optional(),
    parent_id: TaskId.optional(),
    ready: z.boolean().optional().describe("Only tasks that can be started now"),
    blocked: z.boolean().optional(),
    stalled: z.boolean().optional(),
    waiting_for: WaitingFor.optional(),
    due_before: Moment.optional(),
    completed_since: Moment.optional(),
    updated_since: Moment.optional(),
    metadata: Metadata.optional().describe("Exact keys and values"),
    doc: line(2 * LIMITS.docIdCharacters)
      .optional()
      .describe("They or an ancestor link to this doc_id or doc_id#Heading"),
    outdated: z.boolean().optional().describe("Completed, and linked text has changed since"),
    trash: z.boolean().optional(),
    task_ids: z.array(TaskId).max(LIMITS.batch).optional(),
    sort: z.enum(SORTS).optional().describe("due: soonest first; created, updated: latest first"),
    group_by: z.enum(GROUPINGS).optional(),
    brief: z.boolean().optional(),
    ...PAGE_INPUT,
  },
  output: {
    tasks: z.array(ListedTask),
    lines: z.array(z.string()).optional().describe("With brief, in place of tasks"),
    groups: z.array(Group).optional().describe("With group_by, in place of tasks"),
    ...PAGE_OUTPUT,
    today: z.string(),
    next_lease_expiry: z.string().optional().describe("With ready: when a held task may be free"),
    notice: z.string().optional(),
  },
  run: tasks.listTasks,
});
