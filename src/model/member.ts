import { z } from "zod";
import { CredentialView, Named, Scope } from "./access.ts";
import { LIMITS } from "./limits.ts";
import { line, strict } from "./parse.ts";

export function isMemberId(text: string): boolean {
  return /^member_[\da-f]{12}$/.test(text);
}

export const MemberView = z.object({
  id: z.string(),
  name: z.string(),
  scope: Scope,
  created_at: z.string(),
  removed_at: z.string().optional(),
  erased: z.boolean().optional(),
  // Only an admin, or the member, is shown the rest.
  email: z.string().optional(),
  subject: z.string().optional().describe("The vendor's id of the user"),
  last_used_at: z.string().optional(),
  credentials: z
    .array(CredentialView)
    .optional()
    .describe("Its sessions, apps, keys and invitations that still hold"),
});
export type MemberView = z.infer<typeof MemberView>;

export const MemberPage = z.object({
  members: z.array(MemberView),
  next_cursor: z.string().optional(),
});
export type MemberPage = z.infer<typeof MemberPage>;

export const MemberPatch = strict({
  name: line().optional(),
  scope: Scope.optional(),
  removed: z.literal(false).optional().describe("Lets a vendor's user back in"),
});
export type MemberPatch = z.infer<typeof MemberPatch>;

export const RemovalOptions = strict({
  dry_run: z.boolean().default(false),
  erase: z
    .boolean()
    .default(false)
    .describe("Also takes their name, address and notes out of the workspace"),
});
export type RemovalOptions = z.infer<typeof RemovalOptions>;

export const Removal = z.object({
  member: Named,
  dry_run: z.boolean(),
  ended: z
    .array(CredentialView)
    .describe("All that came from them, with the keys that they were the last to rotate"),
  invited: z.array(Named).describe("The members whom they invited, who stay"),
  open_tasks: z.int().describe("Those assigned to them, which stay so"),
  released_tasks: z
    .array(z.string())
    .describe("Those that their credentials held, which are free again"),
  erased_notes: z.int().optional(),
});
export type Removal = z.infer<typeof Removal>;

export const AuditEvent = z.object({
  at: z.string(),
  actor: Named.extend({ member_id: z.string().optional() }),
  action: z.string().describe("Such as key.created"),
  target: z.string().describe("An id"),
  target_name: z.string().optional(),
  details: z.looseObject({}).optional(),
});
export type AuditEvent = z.infer<typeof AuditEvent>;

export const AuditPage = z.object({
  events: z.array(AuditEvent),
  next_cursor: z.string().optional(),
});
export type AuditPage = z.infer<typeof AuditPage>;

export const PageQuery = strict({
  limit: z.int().min(1).max(LIMITS.pageRows).default(LIMITS.pageRows),
  cursor: z.string().optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;
