import { type RetryKey, requireScope } from "../model/access.ts";
import { attempt, Refusal, unwrap } from "../model/failure.ts";
import { taskId } from "../model/task.ts";
import { type Claim, loadClaim, renewClaim } from "../store/claims/claim.ts";
import { dropUpdates, takeUpdates } from "../store/claims/updates.ts";
import { type Reading, type ToolUse, tentatively, type Writing } from "../store/context.ts";
import { partName } from "../store/spec/diffs.ts";
import { effectsOnTasks } from "../store/spec/document-changes.ts";
import { driftOf } from "../store/spec/drift.ts";
import { rememberAgent } from "../store/tasks/assignees.ts";
import { mentions } from "../store/tasks/relations.ts";
import { settleChange } from "../store/tasks/settle.ts";
import { isActive, loadTask } from "../store/tasks/task.ts";
import { readArguments } from "./manifest.ts";
import type { ReadTool, Result, Tool, ToolContext, WriteTool } from "./tool.ts";

/** A call whose arguments have been read and checked, as the Worker sends it to the workspace. */
export interface Call extends ToolUse {
  /** The base URL at which the caller reached the server. */
  origin: string;
  /** The Worker is repeating the call for a caller who waits for work. It is not charged again. */
  again?: boolean;
  /** The caller can be shown a picture. A tool that has one adds it to its result, as `image`. */
  takesImage?: boolean | undefined;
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

export function runRead(db: ToolContext<Reading>, tool: ReadTool, call: Call): Result {
  const result = tool.run(db, call.args);
  const image = call.takesImage && tool.image?.(db, call.args, result);
  return image ? { ...result, image } : result;
}

/** Runs a write inside its transaction: renews the caller's claim, runs the tool, and reports the side effects. */
export function runWrite(outer: ToolContext<Writing>, tool: WriteTool, sent: Call["args"]): Result {
  const { sql, change } = outer;
  const { claim: token, ...args } = sent;
  const claim = typeof token === "string" ? renewClaim(outer, token) : undefined;
  const agent = typeof args.agent === "string" ? args.agent : (claim?.agent ?? outer.agent);
  const tx = claim || agent ? { ...outer, claim: claim ?? outer.claim, agent } : outer;

  if (typeof args.agent === "string") rememberAgent(sql, args.agent);

  const result: Result = { ...tool.run(tx, args), change: change.id };
  settleChange(tx);
  if (change.unblocked.size > 0) {
    result.unblocked = mentions(sql, change.unblocked);
    result.unblocked_count = change.unblocked.size;
  }
  const { warning, ...affected } = effectsOnTasks(tx) ?? {};
  const held = change.resumed ?? claim;
  const { notices = [], ...news } = held ? newsForHolder(tx, held) : {};
  const notice = [...notices, warning, ...change.notices, result.notice].filter(Boolean).join(" ");
  return Object.assign(result, affected, news, notice ? { notice } : {});
}

/** What has happened to a held task since its holder was last told. */
function newsForHolder(tx: Writing, claim: Pick<Claim, "id" | "task">) {
  const { sql } = tx;
  const task = taskId(claim.task);
  const isStillHeld = loadClaim(sql, claim.id)?.ended_at === null;
  const { updates, untold } = takeUpdates(tx, claim);
  if (!isStillHeld) dropUpdates(sql, claim.id, isActive(loadTask(sql, claim.task)));
  const drifted = isStillHeld
    ? driftOf(sql, claim.task).map(({ part }) => partName(sql, part))
    : [];

  const notices = [];
  if (updates.some(({ interrupt }) => interrupt))
    notices.push(`Someone has interrupted your work on ${task}. Act on updates before you go on.`);
  if (drifted.length > 0)
    notices.push(
      `The spec of ${task} has changed since you claimed it. get_task shows how; read that before you go on.`,
    );
  if (untold > 0)
    notices.push(
      `${untold} more updates did not fit; ${isStillHeld ? "your next write has them" : "list_changes shows them"}.`,
    );
  return {
    notices,
    updates: updates.length > 0 ? updates : undefined,
    doc_changes: drifted.length > 0 ? drifted : undefined,
  };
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
  const read = attempt(() => readArguments(tool, sent));
  if (!read.ok) {
    const { code, message, details } = read.failure;
    throw new Refusal(code, `In ${name}, which ${via} calls: ${message}`, details);
  }
  const { args } = read.value;
  requireToolEnabled(context, tool);
  context.checkCall?.({ tool: name, args, via });
  if (tool.kind === "read") return tool.run(context, args);
  if (!("change" in context)) throw new Error(`${via} only reads, so it cannot call ${name}`);
  return unwrap(tentatively(context, () => runWrite(context, tool, args)));
}
