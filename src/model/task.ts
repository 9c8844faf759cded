import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { line, text } from "./parse.ts";
import { IsoTime } from "./time.ts";

export const OPEN_STATUSES = ["pending", "in_progress", "waiting"] as const;
export const STATUSES = [...OPEN_STATUSES, "completed", "cancelled"] as const;
export const Status = z.enum(STATUSES);
export type Status = z.infer<typeof Status>;

export function isOpen(status: Status): boolean {
  return status !== "completed" && status !== "cancelled";
}

/** The number in `T-2`, `t-2`, `#2` or `2`. */
export function taskNumber(id: string): number | undefined {
  const digits = /^(?:t-|#)?(\d{1,12})$/i.exec(id.trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function taskId(number: number): string {
  return `T-${number}`;
}

export const TaskId = z.string().transform((id, context) => {
  const number = taskNumber(id);
  if (number !== undefined) return number;
  context.issues.push({ code: "custom", input: id, message: "must be a task id such as T-12" });
  return z.NEVER;
});

const PRIORITY_WORDS = ["lowest", "low", "medium", "high", "urgent"];

const PRIORITY_RULE = "must be a whole number from 1 to 5, where 5 is the most urgent";

export const Priority = z.preprocess(
  (value) =>
    (typeof value === "string" && PRIORITY_WORDS.indexOf(value.trim().toLowerCase()) + 1) || value,
  z.int(PRIORITY_RULE).min(1, PRIORITY_RULE).max(5, PRIORITY_RULE),
);

export const Title = line(LIMITS.titleCharacters);
export const Labels = z.array(line()).max(LIMITS.labels);

export const Blockers = z.array(TaskId).max(LIMITS.blocked_by);
/** Each is `spec.md` or `spec.md#Heading`. */
export const DocLinks = z.array(line(2 * LIMITS.docIdCharacters)).max(LIMITS.docs);

/** What a new task may be given. */
export const TASK_FIELDS = {
  title: Title,
  description: text().optional(),
  priority: Priority.optional(),
  labels: Labels.optional(),
  assignee: line().optional(),
  due: IsoTime.optional(),
  parent_id: TaskId.optional(),
  blocked_by: Blockers.optional(),
  docs: DocLinks.optional(),
};

export const TaskRow = z.object({
  id: z.string(),
  title: z.string(),
  status: Status,
  priority: z.int(),
  ready: z.boolean(),
  labels: z.array(z.string()),
  assignee: z.string().optional(),
  due: z.string().optional(),
  parent_id: z.string().optional(),
  blocked_by: z.array(z.string()),
  claimed_by: z.string().optional(),
  lease_expires_at: z.string().optional(),
  stalled: z.string().optional().describe("Why it is no longer handed out unasked"),
  version: z.int(),
  created_at: z.string(),
  updated_at: z.string(),
  completed_at: z.string().optional(),
  completed_by: z.string().optional(),
});
export type TaskRow = z.infer<typeof TaskRow>;

export const ListedTask = TaskRow.extend({
  waits_for: z.array(z.string()).optional().describe("The first open tasks that hold it up"),
  docs_changed: z.boolean().optional().describe("Linked text has changed since the claim"),
});
export type ListedTask = z.infer<typeof ListedTask>;

export const TaskView = TaskRow.extend({
  docs: z.array(z.string()),
  description: z.string().optional(),
  description_cut: z.boolean().optional().describe("get_task returns the rest"),
});
export type TaskView = z.infer<typeof TaskView>;

export const Mention = z.object({ id: z.string(), title: z.string(), status: Status });
export type Mention = z.infer<typeof Mention>;

export const Note = z.object({
  at: z.string(),
  by: z.string(),
  text: z.string(),
  cut: z.boolean().optional().describe("The note continues on the next page"),
});
export type Note = z.infer<typeof Note>;

export const DocChange = z.object({ doc: z.string(), diff: z.string() });
export type DocChange = z.infer<typeof DocChange>;

export const TaskDetail = TaskView.extend({
  parent: Mention.optional(),
  blockers: z.array(Mention).describe("The first of blocked_by, open ones first"),
  blocks: z.array(z.string()),
  subtasks: z.array(Mention),
  related_cut: z.boolean().optional().describe("There are more blockers, blocks or subtasks"),
  doc_changes: z.array(DocChange).describe("How linked text has changed since the claim"),
  notes: z.array(Note),
});
export type TaskDetail = z.infer<typeof TaskDetail>;
