import { z } from "zod";
import { ChangeRow } from "./change.ts";
import { Status } from "./task.ts";
import { SHOWN_FIELDS } from "./task-fields.ts";

// The shapes in which results show a task.

const { description, docs, checks, evidence, ...LISTED_FIELDS } = SHOWN_FIELDS;

export const Progress = z.object({ done: z.int(), total: z.int() });

export const TaskRow = z.object({
  id: z.string(),
  source_id: z.string().optional().describe("Its id in the tool that it was imported from"),
  ...LISTED_FIELDS,
  assignee_id: z.string().optional().describe("If the assignee is a member"),
  project_id: z.string().optional(),
  progress: Progress.optional(),
  ready: z.boolean(),
  not_before: z.string().optional().describe("Its own or an ancestor's start"),
  inherited_review: z.string().optional().describe("An ancestor's review, if it is the stricter"),
  submitted_by: z.string().optional(),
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

export const PathConflict = z
  .object({ task_id: z.string(), path: z.string(), holder: z.string(), until: z.string() })
  .describe("It is not handed out while this claim holds a path that overlaps its own");
export type PathConflict = z.infer<typeof PathConflict>;

export const ListedTask = TaskRow.extend({
  waits_for: z.array(z.string()).optional().describe("The first open tasks that hold it up"),
  waits_for_more: z.boolean().optional(),
  path_conflict: PathConflict.optional(),
  deleted_at: z.string().optional(),
  closing_note: z.string().optional().describe("With completed_since"),
  docs_changed: z.boolean().optional().describe("Its spec has changed since the claim"),
  outdated,
});
export type ListedTask = z.infer<typeof ListedTask>;

export const TaskView = TaskRow.extend({
  docs,
  checks,
  evidence,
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

export const Submission = z.object({
  note: z.string().optional(),
  changes: z
    .array(
      ChangeRow.pick({ id: true, target: true, action: true, fields: true }).extend({
        without_claim: z.boolean().optional().describe("By the same credential, without the token"),
      }),
    )
    .describe("What its authors changed in the workspace while they held it"),
  changes_cut: z.boolean().optional().describe("list_changes has the earlier ones"),
});
export type Submission = z.infer<typeof Submission>;

export const TaskDetail = TaskView.extend({
  parent: Mention.optional(),
  blockers: z.array(Mention).describe("The first of blocked_by, open ones first"),
  blocks: z.array(z.string()),
  subtasks: z.array(Mention),
  related_cut: z.boolean().optional().describe("There are more blockers, blocks or subtasks"),
  held_up_by: z.array(HoldUp).optional().describe("The first that stall its subtasks"),
  path_conflict: PathConflict.optional(),
  submission: Submission.optional().describe("While it waits for review"),
  approved_by: z.string().optional(),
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
