import { z } from "zod";
import { ChangeRow } from "../model/change.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { AFFECTS } from "../model/task-views.ts";
import { Moment } from "../model/time.ts";
import * as history from "../store/history/undo.ts";
import { writeTool } from "./tool.ts";

const Step = z.object({
  change: z.int(),
  target: z.string(),
  title: z.string().optional(),
  action: z.string().describe("What the reversed change had done"),
});

const Undone = Step.extend({
  effect: z.string().optional().describe("What the undo does to the target"),
  fields: ChangeRow.shape.fields.optional().describe("What the undo changes"),
  note: z.string().optional().describe("The note that it hides or brings back"),
});

export const undo = writeTool({
  name: "undo",
  title: "Undo changes",
  description:
    "Reverse changes to tasks and documents, deletes included. Send one of: change_ids (from a write or list_changes); of_claim; or actor with since. Later changes by others are kept, and skipped says where. If remaining is set, call again. An undo is a change, and can be undone.",
  destructive: true,
  idempotent: false,
  input: {
    change_ids: z.array(z.int().min(1)).max(LIMITS.batch).optional(),
    of_claim: line().optional().describe("A claim token, or claim_id from list_changes"),
    actor: line()
      .optional()
      .describe("An agent's name; or a key's name or me, for all who share that key"),
    since: Moment.optional().describe("ISO time, or today, yesterday, this_week"),
    credential: line().optional().describe("If several go by actor"),
    dry_run: z.boolean().optional().describe("Only preview"),
    preview: line().optional().describe("From a dry run: do exactly what it showed, or nothing"),
  },
  output: {
    ...AFFECTS,
    undone: z.array(Undone).describe("The first 200, newest first"),
    skipped: z.array(Step.extend({ reason: z.string() })).describe("The first 100"),
    undone_count: z.int(),
    skipped_count: z.int(),
    remaining: z.int().optional(),
    not_selected: z
      .array(Step.extend({ agent: z.string().optional() }))
      .optional()
      .describe("What the same credential did meanwhile without that name or token"),
    not_selected_count: z.int().optional(),
    dry_run: z.boolean().optional(),
    preview: z.string().optional(),
    notice: z.string().optional(),
  },
  run: history.undo,
});
