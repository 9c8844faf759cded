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

/** What a new task may be given. */
export const TASK_FIELDS = {
  title: Title,
  description: text().optional(),
  priority: Priority.optional(),
  labels: Labels.optional(),
  assignee: line().optional(),
  due: IsoTime.optional(),
};

export const TaskRow = z.object({
  id: z.string(),
  title: z.string(),
  status: Status,
  priority: z.int(),
  labels: z.array(z.string()),
  assignee: z.string().optional(),
  due: z.string().optional(),
  version: z.int(),
  created_at: z.string(),
  updated_at: z.string(),
  completed_at: z.string().optional(),
});
export type TaskRow = z.infer<typeof TaskRow>;

export const TaskView = TaskRow.extend({
  description: z.string().optional(),
  description_cut: z.boolean().optional().describe("get_task returns the rest"),
});
export type TaskView = z.infer<typeof TaskView>;

export const Note = z.object({
  at: z.string(),
  by: z.string(),
  text: z.string(),
  cut: z.boolean().optional().describe("The note continues on the next page"),
});
export type Note = z.infer<typeof Note>;

export const TaskDetail = TaskView.extend({ notes: z.array(Note) });
export type TaskDetail = z.infer<typeof TaskDetail>;
