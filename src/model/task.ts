import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { line } from "./parse.ts";

export const OPEN_STATUSES = ["pending", "in_progress", "waiting"] as const;
export const STATUSES = [...OPEN_STATUSES, "completed", "cancelled"] as const;
export const Status = z.enum(STATUSES);
export type Status = z.infer<typeof Status>;

/** What a task with the status `waiting` waits for. */
export const WaitingFor = z.enum(["answer", "review"]);
export type WaitingFor = z.infer<typeof WaitingFor>;

/** Who must approve a task: anyone but its authors, or only a member in the console. */
export const ReviewRule = z.enum(["any", "person"]);
export type ReviewRule = z.infer<typeof ReviewRule>;

/** A higher number is a stricter rule. */
export function strictness(rule: ReviewRule | null | undefined): number {
  return rule ? ReviewRule.options.indexOf(rule) + 1 : 0;
}

export const Verdict = z.enum(["approve", "reject"]);
export type Verdict = z.infer<typeof Verdict>;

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

/** A task's id or a project's title, which stands for everything below it. */
export const Under = line(LIMITS.titleCharacters).optional();
