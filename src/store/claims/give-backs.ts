import { taskId } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import type { Task } from "../tasks/task.ts";
import { isScheduled } from "../tasks/task.ts";
import { loadClaim } from "./claim.ts";

// A task that an agent gave back goes behind other work for that agent, until it is parked or closed.

/** From this many give-backs of one task, its holder is told to park it. */
const ENOUGH = 3;

/** Agents that share a credential are told apart by name. */
export function agentKey(credential: string, agent: string | null | undefined): string {
  return `${credential} ${fold(agent ?? "")}`;
}

export function countGiveBack(tx: Writing, claimId: number, task: Task): void {
  const claim = loadClaim(tx.sql, claimId);
  // Giving back a task that something now holds up is no sign of trouble.
  if (!claim || task.blocked || task.has_open_subtask || isScheduled(task, tx.now)) return;
  tx.sql.run(
    "INSERT INTO give_backs VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, seq = excluded.seq",
    task.id,
    agentKey(claim.credential, claim.agent),
    task.last_entry,
  );
  const count = tx.sql.number("SELECT sum(count) FROM give_backs WHERE task = ?", task.id);
  if (count < ENOUGH || task.status !== "pending") return;
  tx.change.notices.push(
    `${taskId(task.id)} has been given back ${count} times. Park it for a person: call update_task without claim, with status waiting and a note that says what it needs.`,
  );
}

export function forgetGiveBacks(sql: Sql, task: number): void {
  sql.run("DELETE FROM give_backs WHERE task = ?", task);
}
