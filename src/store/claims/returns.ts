import { MINUTE } from "../../model/limits.ts";
import type { Writing } from "../context.ts";
import type { Detail } from "../log.ts";
import type { Task } from "../tasks/task.ts";
import { agentKey } from "./give-backs.ts";

// A task that is answered or rejected goes first to the agent that asked or submitted, which knows the work.

/** For this long, other agents take it only if nothing else is ready. That agent may be gone. */
const HEAD_START_MS = 5 * MINUTE;

type Return = Partial<Pick<Task, "first_for" | "first_until">>;

export function returnOf(
  tx: Writing,
  before: Task,
  task: Task,
  { asks, verdict, fields }: Detail,
): Return {
  if (task.status === "waiting") {
    const isAgentsOwn =
      asks && (fields?.status ?? fields?.waiting_for) && !verdict && tx.actor.kind !== "session";
    return {
      first_for: isAgentsOwn ? agentKey(tx.actor.id, tx.agent) : task.first_for,
      first_until: null,
    };
  }
  if (task.status !== "pending") return { first_for: null, first_until: null };
  const comesBack = before.status === "waiting" && task.first_for !== null;
  return comesBack ? { first_until: tx.now + HEAD_START_MS } : {};
}
