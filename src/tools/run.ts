import { type RetryKey, requireScope } from "../model/access.ts";
import { Refusal, unwrap } from "../model/failure.ts";
import { taskId } from "../model/task.ts";
import { renewClaim } from "../store/claims/claim.ts";
import { watchDrift } from "../store/claims/drift.ts";
import { type Reading, type ToolUse, tentatively, type Writing } from "../store/context.ts";
import { mentions } from "../store/tasks/relations.ts";
import { loadTask, requireTask } from "../store/tasks/task.ts";
import { readArguments } from "./manifest.ts";
import type { Result, Tool, ToolContext, WriteTool } from "./tool.ts";

/** A call whose arguments have been read and checked, as the Worker sends it to the workspace. */
export interface Call extends ToolUse {
  /** The base URL at which the caller reached the server. */
  origin: string;
  /** The Worker is looking again for a caller who waits, and who has been charged once. */
  again?: boolean;
  idempotency?: RetryKey | undefined;
}

/** Refuses a tool that is beyond the actor's scope, or that the operator has switched off. */
export function requireToolEnabled(
  { actor, settings }: Reading,
  tool: Pick<Tool, "name" | "scope">,
  action = tool.name,
): void {
  requireScope(actor, tool.scope, action);
  if (!settings.disabled_tools.includes(tool.name)) return;
  const message = `The operator has switched ${tool.name} off for this workspace.`;
  throw new Refusal("forbidden", message, {
    summary: "The operator has switched this off for the workspace.",
    reason: "tool_disabled",
    tool: tool.name,
  });
}

/** Runs a write inside its transaction: renews the caller's claim, runs the tool, and reports the side effects. */
export function runWrite(tx: ToolContext<Writing>, tool: WriteTool, sent: Call["args"]): Result {
  const { sql, change } = tx;
  const { claim: token, ...args } = sent;
  const claim = typeof token === "string" ? renewClaim(tx, token) : undefined;
  const driftAfter = claim && watchDrift(sql, requireTask(sql, claim.task));

  const result: Result = { ...tool.run(claim ? { ...tx, claim } : tx, args), change: change.id };
  if (change.unblocked.size > 0) {
    result.unblocked = mentions(sql, change.unblocked);
    result.unblocked_count = change.unblocked.size;
  }
  const held = claim && loadTask(sql, claim.task);
  const drifted = held && driftAfter ? driftAfter(held) : [];
  if (held && drifted.length > 0) {
    result.doc_changes = drifted;
    const notice = `Text linked to ${taskId(held.id)} has changed since you claimed it. get_task shows how; read that before you go on.`;
    result.notice = result.notice ? `${notice} ${result.notice}` : notice;
  }
  return result;
}

/**
 * Runs one tool for another, `via`, as the same actor and in the same transaction. If the inner tool
 * is refused, it has stored nothing, and the outer one may go on.
 */
export function runNested(
  context: ToolContext<Reading | Writing>,
  via: string,
  name: string,
  sent: object,
): Result {
  const tool = context.tools.get(name);
  if (!tool || tool.kind === "edge")
    throw new Error(`${via} called ${name}, which is not a tool that runs in the workspace`);
  const { args } = readArguments(tool, sent);
  requireToolEnabled(context, tool);
  context.askVendor?.({ tool: name, args, via });
  if (tool.kind === "read") return tool.run(context, args);
  if (!("change" in context)) throw new Error(`${via} only reads, so it cannot call ${name}`);
  return unwrap(tentatively(context, () => runWrite(context, tool, args)));
}
