import { z } from "zod";

/** When it began, and a random end. Ids sort by time. */
export const BackupId = z
  .string()
  .regex(/^\d{8}T\d{9}Z-[a-z\d]+$/, "must be the id of a backup, as the list of backups shows it");

export const Backup = z.object({
  id: z.string(),
  created_at: z.string().describe("The moment that it shows"),
  reason: z.enum(["requested", "daily", "replaced"]).describe("replaced: a restore took it"),
  bytes: z.int().describe("Its size, compressed"),
});
export type Backup = z.infer<typeof Backup>;

/** A restore or a move: a new object takes the workspace over. */
export const Operation = z.object({
  id: z.string(),
  kind: z.enum(["restore", "move"]),
  status: z.enum(["running", "done", "failed"]),
  step: z.string().optional().describe("What it is doing, for a person"),
  error: z.string().optional().describe("Why it failed, or what it is trying again after"),
  replaced_backup: z.string().optional().describe("The backup of what a restore replaced"),
  warnings: z.array(z.string()),
});
export type Operation = z.infer<typeof Operation>;
