import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { isAuthor } from "../review/authors.ts";
import { allOf, type Clause, clause, IN_LIST } from "../sql.ts";
import { planner } from "../tasks/planner.ts";
import { holdUps } from "../tasks/relations.ts";
import { requireTask, stalledBy, type Task } from "../tasks/task.ts";
import { heldBy } from "./claim.ts";
import { nextLeaseExpiry, type Wish, wishFilters } from "./queue.ts";

const EXAMPLES = 3;

/** Says why nothing is ready: what is held, blocked, parked, in review, not yet due to start or somebody else's. */
export function idleReport(db: Reading, wish: Wish, skipped: Map<number, string>) {
  const { sql, now } = db;
  const matching = planner(db, [
    ...wishFilters(sql, wish),
    {
      test: clause(
        `(NOT is_project OR lane = 'review') AND id NOT ${IN_LIST}`,
        JSON.stringify([...skipped.keys()]),
      ),
    },
  ]);
  const stalled = stalledBy(now);
  const named = (id: number) => taskId(id);
  const groups: [what: string, test: Clause, example: (id: number) => string][] = [
    [
      "claimed",
      clause(`lane = 'in_progress' AND claim NOT NULL AND NOT (${stalled.sql})`, ...stalled.values),
      (id) => heldBy(requireTask(sql, id)),
    ],
    [
      "blocked",
      clause("lane = 'pending'"),
      (id) => `${taskId(id)}: ${holdUps(sql, requireTask(sql, id))}`,
    ],
    ["waiting for a person", clause("lane = 'waiting'"), named],
    [
      "being reviewed",
      clause("lane = 'review' AND lease_expires_at > ?", now),
      (id) => heldBy(requireTask(sql, id)),
    ],
    [
      wish.review ? "waiting for a review that you cannot give" : "waiting for review",
      clause("lane = 'review' AND ifnull(lease_expires_at, 0) <= ?", now),
      wish.review ? (id) => `${taskId(id)} ${whyNotReviewable(db, requireTask(sql, id))}` : named,
    ],
    [
      "scheduled",
      clause("lane = 'scheduled'"),
      (id) => `${taskId(id)} starts ${iso(requireTask(sql, id).not_before)}`,
    ],
    ["in progress without a claim", clause("lane = 'in_progress' AND claim IS NULL"), named],
    [wish.review ? "not started" : "assigned to others", clause("lane = 'ready'"), named],
    [
      `stalled after ${LIMITS.lapses} expired leases, and given out only by task_id`,
      allOf(clause("lane = 'in_progress'"), stalled),
      named,
    ],
  ];

  let open_tasks = skipped.size;
  const parts = groups.flatMap(([what, test, example]) => {
    const from = matching(test);
    const count = cappedCount(db, from.sql, from.values);
    if (count === 0) return [];
    open_tasks += count;
    const ids = sql.column<number>(
      `SELECT id FROM ${from.sql} ORDER BY rank LIMIT ${EXAMPLES}`,
      ...from.values,
    );
    const amount = count > LIMITS.exactTotal ? `Over ${LIMITS.exactTotal}` : count;
    return `${amount} ${what} (${ids.map(example).join("; ")}${count > EXAMPLES ? "; …" : ""}).`;
  });
  if (skipped.size > 0) {
    const examples = [...skipped].slice(0, EXAMPLES).map(([id, why]) => `${taskId(id)}: ${why}`);
    parts.unshift(
      `${skipped.size} held back by overlapping paths (${examples.join("; ")}${skipped.size > EXAMPLES ? "; …" : ""}).`,
    );
  }
  const label = wish.with_label ? ` with the label ${quote(wish.with_label)}` : "";
  const place = wish.under ? ` under ${quote(wish.under)}` : "";
  return {
    reason: parts.length
      ? `No task${label}${place} is ready${wish.review ? " for you to review" : ""}. ${parts.join(" ")}`
      : `There is no open task${label}${place}.`,
    open_tasks,
    next_lease_expiry: iso(nextLeaseExpiry(sql, now)),
  };
}

function whyNotReviewable(db: Reading, task: Task): string {
  if (isAuthor(db, task)) return "is the work of this credential, or of one that it came from";
  return task.blocked ? "is blocked" : "needs a person in the console";
}
