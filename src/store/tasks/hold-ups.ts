import { taskId } from "../../model/task.ts";
import type { HoldUp } from "../../model/task-views.ts";
import { clip } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { type Clause, clause, IN_LIST } from "../sql.ts";
import { planner, tasksWhere } from "./planner.ts";
import { waitsFor } from "./relations.ts";
import {
  IS_OPEN,
  isActive,
  isScheduled,
  loadSummary,
  stalledBy,
  type TaskSummary,
} from "./task.ts";
import { tasksUnder } from "./under.ts";

/** The most urgent of the blocked tasks are looked at for blockers from outside. */
const BLOCKED_SAMPLE = 100;

type Found = [id: number, reason: string];

/**
 * What keeps the work under a task from being handed out, and will not mend itself as agents work through it:
 * blockers from outside, questions, reviews, stalled tasks, and start dates.
 */
export function heldUpBy(db: Reading, top: TaskSummary, most: number): HoldUp[] {
  const { sql, now } = db;
  const isUnfinished = isActive(top) && top.below > top.below_done + top.below_cancelled;
  if (!isUnfinished) return [];
  const under = tasksUnder(sql, top);
  const matching = planner(db, [under]);
  const first = <Row>(columns: string, limit: number, ...tests: Clause[]) => {
    const from = matching(...tests);
    return sql.all<Row & { id: number }>(
      `SELECT id, ${columns} FROM ${from.sql} ORDER BY rank LIMIT ${limit}`,
      ...from.values,
    );
  };

  const found: Found[] = [];
  if (top.blocked) for (const id of waitsFor(sql, top).ids) found.push([id, "blocks all of it"]);
  if (isScheduled(top, now)) found.push([top.id, `starts ${iso(top.not_before)}`]);
  for (const { id } of first("1", most, clause("lane = 'waiting'")))
    found.push([id, "waits for an answer"]);
  for (const { id } of first("1", most, clause("lane = 'review'")))
    found.push([id, "waits for review"]);
  const stalled = tasksWhere(
    "tasks_by_lease",
    stalledBy(now),
    clause("lane = 'in_progress'"),
    under.test,
  );
  for (const id of sql.column<number>(
    `SELECT id FROM ${stalled.sql} ORDER BY rank LIMIT ${most}`,
    ...stalled.values,
  ))
    found.push([id, "is stalled"]);

  const blocked = first<{ blocked_by: string }>(
    "blocked_by",
    BLOCKED_SAMPLE,
    clause("lane = 'pending'"),
  );
  const dependents = new Map<number, number>();
  for (const { id, blocked_by } of blocked.toReversed())
    for (const blocker of JSON.parse(blocked_by)) dependents.set(blocker, id);
  const outside = sql.column<number>(
    `SELECT id FROM tasks NOT INDEXED WHERE id ${IN_LIST} AND ${IS_OPEN} AND (${under.test.sql}) IS NOT TRUE ORDER BY rank LIMIT ${most}`,
    JSON.stringify([...dependents.keys()]),
    ...under.test.values,
  );
  for (const id of outside)
    found.push([id, `blocks ${taskId(dependents.get(id) ?? top.id)} from outside`]);

  const later = clause("lane = 'scheduled' AND not_before > ?", Math.max(now, top.not_before ?? 0));
  for (const { id, not_before } of first<{ not_before: number }>("not_before", most, later))
    found.push([id, `starts ${iso(not_before)}`]);

  return found.slice(0, most).map(([id, reason]) => ({
    id: taskId(id),
    title: clip(loadSummary(sql, id)?.title ?? "", 120),
    reason,
  }));
}
