import { z } from "zod";
import { Status } from "./task.ts";
import { SHOWN_FIELDS } from "./task-fields.ts";

// The shapes in which results show a task.

const { description, docs, ...LISTED_FIELDS } = SHOWN_FIELDS;

export const Progress = z.object({ done: z.int(), total: z.int() });

export const TaskRow = z.object({
  id: z.string(),
  ...LISTED_FIELDS,
  assignee_id: z.string().optional().describe("If the assignee is a member"),
  project_id: z.string().optional(),
  progress: Progress.optional(),
  ready: z.boolean(),
  not_before: z.string().optional().describe("Its own or an ancestor's start"),
  waiting_for: z.string().optional(),
  question: z.string().optional(),
  next_occurrence: z.string().optional(),
  claimed_by: z.string().optional(),
  claimed_by_credential: z.string().optional(),
  lease_expires_at: z.string().optional(),
  stalled: z.string().optional().describe("Why it is no longer handed out unasked"),
  version: z.int(),
  created_at: z.string(),
  updated_at: z.string(),
  completed_at: z.string().optional(),
  completed_by: z.string().optional(),
  completed_by_credential: z.string().optional(),
});
export type TaskRow = z.infer<typeof TaskRow>;

const outdated = z.boolean().optional().describe("Linked text has changed since completion");

export const ListedTask = TaskRow.extend({
  waits_for: z.array(z.string()).optional().describe("The first open tasks that hold it up"),
  waits_for_more: z.boolean().optional(),
  deleted_at: z.string().optional(),
  closing_note: z.string().optional().describe("With completed_since"),
  docs_changed: z.boolean().optional().describe("Its spec has changed since the claim"),
  outdated,
});
export type ListedTask = z.infer<typeof ListedTask>;

export const TaskView = TaskRow.extend({
  docs,
  description,
  description_cut: z.boolean().optional().describe("get_task returns the rest"),
  outdated,
});
export type TaskView = z.infer<typeof TaskView>;

export const Mention = z.object({ id: z.string(), title: z.string(), status: Status });
export type Mention = z.infer<typeof Mention>;

/** What a write that changed linked text says of it. */
export const AFFECTS = {
  affects: z.array(Mention).optional().describe("The first tasks whose linked text changed"),
  affects_count: z.int().optional(),
  broken_links: z
    .array(z.string())
    .optional()
    .describe("Sections that this removed, and tasks link to"),
};

export const Note = z.object({
  at: z.string(),
  by: z.string(),
  credential: z.string().optional().describe("Set if by is only a name that the writer gave"),
  text: z.string(),
  interrupt: z.boolean().optional(),
  told_at: z.string().optional(),
  cut: z.boolean().optional().describe("The note continues on the next page"),
});
export type Note = z.infer<typeof Note>;

export const DocChange = z.object({ doc: z.string(), diff: z.string() });
export type DocChange = z.infer<typeof DocChange>;

export const HoldUp = z.object({ id: z.string(), title: z.string(), reason: z.string() });
export type HoldUp = z.infer<typeof HoldUp>;

export const TaskDetail = TaskView.extend({
  parent: Mention.optional(),
  blockers: z.array(Mention).describe("The first of blocked_by, open ones first"),
  blocks: z.array(z.string()),
  subtasks: z.array(Mention),
  related_cut: z.boolean().optional().describe("There are more blockers, blocks or subtasks"),
  held_up_by: z.array(HoldUp).optional().describe("The first that stall its subtasks"),
  doc_changes: z
    .array(DocChange)
    .describe("How the spec has changed since the claim or completion"),
  notes: z.array(Note),
});
export type TaskDetail = z.infer<typeof TaskDetail>;

/** Something that another did to a task while it was held. */
export const HolderUpdate = z.object({
  kind: z.string().describe("note, field, assignee or blocker"),
  by: z.string(),
  text: z.string(),
  interrupt: z.boolean().optional(),
});
export type HolderUpdate = z.infer<typeof HolderUpdate>;
