import { z } from "zod";
import { KINDS } from "./item.ts";

export const ACTIONS = [
  "created",
  "updated",
  "claimed",
  "resumed",
  "renamed",
  "deleted",
  "restored",
  "purged",
] as const;
export type Action = (typeof ACTIONS)[number];

/** What one change did to one item. A change that touched several items has a row for each. */
export const ChangeRow = z.object({
  id: z.int(),
  at: z.string(),
  actor: z.object({ id: z.string(), name: z.string() }),
  agent: z.string().optional(),
  claim_id: z.string().optional(),
  tool: z.string(),
  kind: z.enum(KINDS),
  target: z.string(),
  title: z.string().optional(),
  action: z.string().describe(ACTIONS.join(", ")),
  version: z.int(),
  fields: z.array(z.object({ name: z.string(), from: z.string(), to: z.string() })),
  note: z.string().optional(),
  interrupt: z.boolean().optional(),
  forced: z.boolean().optional(),
  verdict: z.string().optional().describe("approve or reject"),
  overrode_review: z.boolean().optional().describe("An admin weakened or skipped the review"),
  undone_by: z.int().optional(),
  more_rows: z.int().optional().describe("Rows of this change that rows_per_change left out here"),
  more_rows_is_lower_bound: z.boolean().optional(),
});
export type ChangeRow = z.infer<typeof ChangeRow>;

/** A claim's public name. Its token adds a secret. */
export function claimId(id: number): string {
  return `C-${id}`;
}
