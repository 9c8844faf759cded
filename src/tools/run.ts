import { type Idempotency, requireScope } from "../model/access.ts";
import type { Reading, Writing } from "../store/context.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import type { Tool } from "./tool.ts";

/** A call whose arguments have been read and checked. */
export interface Call {
  tool: string;
  args: Record<string, unknown>;
  idempotency?: Idempotency | undefined;
}

export type Result = Record<string, unknown>;

/** Runs a tool. The caller holds the transaction, so a refusal leaves nothing behind. */
export function runTool(db: Reading, tool: Tool, { args, idempotency }: Call): Result {
  requireScope(db.actor, tool.scope, tool.name);
  const tx: Writing = { ...db, change: { tool: tool.name } };
  if (tool.scope === "read") return tool.run(tx, args);

  const earlier = idempotency && earlierReply<Result>(db, idempotency);
  if (earlier) return earlier;
  const result = { ...tool.run(tx, args), change: tx.change.id };
  if (idempotency) keepReply(db, idempotency, result);
  return result;
}
