import { z } from "zod";
import { INBOX_KINDS } from "./inbox-kinds.ts";
import { ListedTask } from "./task-views.ts";

export const InboxKind = z.enum(INBOX_KINDS);
export type InboxKind = z.infer<typeof InboxKind>;

export const InboxItem = z.object({
  id: z.string().describe("The same for as long as this waits, and new when something else does"),
  kind: InboxKind,
  task: ListedTask,
  for_me: z.boolean().describe("It names the caller. The others are for anyone"),
  note: z
    .object({ id: z.int(), by: z.string(), at: z.string(), text: z.string() })
    .optional()
    .describe("The question, the mention, or the note of the submission"),
});
export type InboxItem = z.infer<typeof InboxItem>;

export const Inbox = z.object({
  count: z.int(),
  counts: z
    .object({
      question: z.int(),
      review: z.int(),
      mention: z.int(),
      stalled: z.int(),
      outdated: z.int(),
    })
    .describe("Each stops at 1,000"),
  items: z.array(InboxItem).describe("The first 25 of each kind"),
  next_lease_expiry: z
    .string()
    .optional()
    .describe("When to ask again, as a task may stall then and no event says so"),
});
export type Inbox = z.infer<typeof Inbox>;
