import { z } from "zod";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { TaskId, Under } from "../model/task.ts";
import { TaskDetail } from "../model/task-views.ts";
import { iso } from "../model/time.ts";
import { BRIEFING, briefingOf, nextStepOn } from "../store/claims/briefing.ts";
import { tokenOf } from "../store/claims/claim.ts";
import { idleReport } from "../store/claims/idle.ts";
import * as claims from "../store/claims/take.ts";
import { LinkedText, linkedContents } from "../store/spec/linked-text.ts";
import { showTask } from "../store/tasks/detail.ts";
import { WRITE_INPUT, writeTool } from "./tool.ts";

export const claimTask = writeTool({
  name: "claim_task",
  title: "Claim a task",
  description:
    "Take the most urgent ready task, or task_id, so that no other agent does it. Returns it with its goals, linked text and a claim token, or why none is ready. Send the token as claim with every write for that task: each renews your lease, and returns updates from others, which you must heed. If the lease runs out, another agent may take over.",
  destructive: false,
  idempotent: false,
  input: {
    task_id: TaskId.optional(),
    with_label: line().optional().describe("Only tasks with this label, or under a parent with it"),
    under: Under.describe("A task id or project title"),
    review: z.boolean().optional().describe("Take another's work to review; end with verdict"),
    agent: WRITE_INPUT.agent,
    resume: z.boolean().optional().describe("Get a new token for the task you hold, if any"),
    lease_seconds: z
      .int()
      .min(1)
      .max(LIMITS.leaseSeconds)
      .optional()
      .describe("Default 1800, at most 86400"),
    wait_seconds: z
      .int()
      .min(0)
      .max(LIMITS.waitSeconds)
      .optional()
      .describe("Wait for a ready task; at most 25"),
  },
  output: {
    task: TaskDetail.optional(),
    claim: z.string().optional(),
    lease_expires_at: z.string().optional(),
    linked_text: z.array(LinkedText).optional(),
    ...BRIEFING,
    next_cursor: z.string().optional().describe("For get_task"),
    reason: z.string().optional(),
    open_tasks: z.int().optional(),
    next_lease_expiry: z.string().optional(),
    notice: z.string().optional(),
  },
  // Updates on a task that the caller already holds must not be lost to a wait.
  idle: (result) => result.reason !== undefined && !Reflect.get(result, "updates"),
  run(tx, args) {
    const taken = claims.claimTask(tx, args);
    if ("skipped" in taken) return idleReport(tx, args, taken.skipped);
    if (args.resume) tx.change.resumed = taken.claim;
    const briefing = briefingOf(tx.sql, taken.task);
    const linked = linkedContents(tx.sql, taken.task);
    return {
      ...showTask(tx, taken.task),
      claim: tokenOf(taken.claim),
      lease_expires_at: iso(taken.task.lease_expires_at),
      ...briefing,
      ...linked,
      notice:
        [nextStepOn(taken.task), linked.notice, briefing.notice].filter(Boolean).join(" ") ||
        undefined,
    };
  },
});
