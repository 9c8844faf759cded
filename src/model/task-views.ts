import { z } from "zod";
import { Status } from "./task.ts";
import { SHOWN_FIELDS } from "./task-fields.ts";

// The shapes in which results show a task.

const { description, docs, ...LISTED_FIELDS } = SHOWN_FIELDS;

export const TaskRow = z.object({
  id: z.string(),
  ...LISTED_FIELDS,
  ready: z.boolean(),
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
  docs,
  description,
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
