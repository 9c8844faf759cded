import { type Idempotency, requireScope } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { taskId } from "../model/task.ts";
import { renewClaim } from "../store/claims/claim.ts";
import { watchDrift } from "../store/claims/drift.ts";
import type { Change, Reading, Writing } from "../store/context.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import { mentions } from "../store/tasks/relations.ts";
import { loadTask, requireTask } from "../store/tasks/task.ts";
import type { Served, Tool } from "./tool.ts";

/** A call whose arguments have been read and checked. */
export interface Call {
  tool: string;
  args: Record<string, unknown>;
  origin: string;
  /** The Worker is looking again for a caller who waits, and has been charged once. */
  again?: boolean;
  idempotency?: Idempotency | undefined;
}

export type Result = Record<string, unknown>;

/** Runs a tool, and fills in `change`. A write is one transaction, so a refusal leaves nothing behind. */
export function runTool(db: Reading, tool: Tool, call: Call, change: Change): Result {
  const { args, origin, idempotency } = call;
  checkAllowed(db, tool);
  const tx = { ...db, change, origin };
  if (tool.scope === "read") return tool.run(tx, args);

  return db.sql.atomically(() => {
    const earlier = idempotency && earlierReply<Result>(db, idempotency);
    if (earlier) return earlier;
    if (!tool.deletes) checkRoom(db);
    const result = write(tx, tool, args);
    if (idempotency && !tool.idle?.(result)) keepReply(db, idempotency, result);
    return result;
  });
}

export function checkAllowed({ actor, settings }: Reading, tool: Tool, what = tool.name): void {
  requireScope(actor, tool.scope, what);
  if (!settings.disabled_tools.includes(tool.name)) return;
  throw new Refusal("forbidden", `The operator has switched ${tool.name} off for this workspace.`);
}

export function checkRoom({ sql, settings }: Reading): void {
  const { bytes } = sql;
  if (bytes < settings.limits.storage_bytes) return;
  const message = `The workspace is full: it holds ${bytes} of its ${settings.limits.storage_bytes} bytes. Reads, export and deletes still work. An admin can make room with permanent deletes, or the operator can raise storage_bytes.`;
  throw new Refusal("limit_exceeded", message);
}

/** What every write does around its tool: renew the caller's claim, and report the side effects. */
function write(tx: Served<Writing>, tool: Tool, { claim: token, ...args }: Call["args"]): Result {
  const { sql, change } = tx;
  const claim = typeof token === "string" ? renewClaim(tx, token) : undefined;
  const driftAfter = claim && watchDrift(sql, requireTask(sql, claim.task));

  const result: Result = { ...tool.run({ ...tx, claim }, args), change: change.id };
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
