import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { claimableKeys } from "../tasks/assignees.ts";
import { type Filter, planner, planOf, tasksWhere } from "../tasks/planner.ts";
import { readyAgain, readyByNow } from "../tasks/task.ts";
import { underFilters } from "../tasks/under.ts";
import { agentKey } from "./give-backs.ts";

export interface Wish {
  with_label?: string | undefined;
  under?: string | undefined;
  agent?: string | undefined;
}

/** Tasks that have a label, or are under one that has. */
function labelledOrBelow(label: string): Filter {
  const test = `EXISTS (
    WITH RECURSIVE line(id) AS (
      SELECT tasks.id UNION ALL SELECT parent_id FROM tasks AS up JOIN line USING (id) WHERE parent_id NOT NULL
    ) SELECT 1 FROM line CROSS JOIN task_labels ON label = ? AND task = line.id
  )`;
  // Each LIMIT stops the walk as soon as the candidates are too many to be of use.
  const enough = LIMITS.exactTotal + 1;
  const candidates = `WITH RECURSIVE below(id) AS (
    SELECT * FROM (SELECT task FROM task_labels WHERE label = ? LIMIT ${enough})
    UNION SELECT tasks.id FROM below CROSS JOIN tasks ON parent_id = below.id LIMIT ${enough}
  ) SELECT id FROM below`;
  return { test: clause(test, fold(label)), candidates: clause(candidates, fold(label)) };
}

export function wishFilters(sql: Sql, { with_label, under }: Wish): Filter[] {
  return [...underFilters(sql, under), ...(with_label ? [labelledOrBelow(with_label)] : [])];
}

/** Some of the ready tasks, and the column in whose order their index has them. */
interface Source {
  from: Clause;
  order: "rank" | "queue_rank";
}

const READY = clause("lane = 'ready'");

/** The first task of one of these is the first of the whole queue. Each reads little, whatever the queue's length. */
function queueSources(db: Reading, wish: Wish): Source[] {
  const filters = wishFilters(db.sql, wish);
  const keys = JSON.stringify(["", ...claimableKeys(db, wish.agent)]);
  const claimable = clause(`ifnull(assignee_key, '') ${IN_LIST}`, keys);
  const source = (index: string | undefined, order: Source["order"], tests: Clause[]): Source => ({
    from: tasksWhere(index, claimable, ...tests),
    order,
  });

  const lapsed = source("tasks_by_lease", "queue_rank", [
    readyAgain(db.now),
    ...filters.map(({ test }) => test),
  ]);
  const { index, tests } = planOf(db, filters);
  if (index === undefined) return [lapsed, source(undefined, "queue_rank", [READY, ...tests])];
  if (index === "tasks_by_project")
    return [lapsed, source("queue_by_project", "queue_rank", [READY, ...tests])];
  // Only tasks that serve a project are in the index `queue`. The others are as urgent as their own priority.
  const servesProject = clause("(lent > 0 OR project IS NOT NULL)");
  return [
    lapsed,
    source("queue", "queue_rank", [READY, servesProject, ...tests]),
    source(index, "rank", [READY, ...tests]),
  ];
}

/**
 * The most urgent ready task that is not assigned to someone else, by the column `queue_rank`. Tasks that this
 * agent gave back come after all others, the one that it gave back longest ago first.
 */
export function nextReady(db: Reading, wish: Wish): number | undefined {
  const sources = queueSources(db, wish);
  const agent = agentKey(db.actor.id, wish.agent);
  const givenBackAt = "(SELECT seq FROM give_backs WHERE task = tasks.id AND agent = ?)";

  type Row = { id: number; place: number };
  const first = (select: (source: Source) => Row[]) =>
    sources.flatMap(select).sort((a, b) => a.place - b.place)[0]?.id;
  const fresh = ({ from, order }: Source) =>
    db.sql.all<Row>(
      `SELECT id, queue_rank AS place FROM ${from.sql} AND ${givenBackAt} IS NULL ORDER BY ${order} LIMIT 1`,
      ...from.values,
      agent,
    );
  const givenBack = ({ from }: Source) =>
    db.sql.all<Row>(
      `SELECT id, ${givenBackAt} AS place FROM ${from.sql} ORDER BY place LIMIT 1`,
      agent,
      ...from.values,
    );
  return first(fresh) ?? first(givenBack);
}

/** The ids of the ready tasks that a wish allows, by the key of their assignee. */
export function readyByAssignee(
  db: Pick<Reading, "sql" | "now">,
  wish: Wish,
): Map<string | null, number[]> {
  const filters = wishFilters(db.sql, wish);
  const tests = filters.map(({ test }) => test);
  const sources = [
    planner(db, filters)(READY),
    tasksWhere("tasks_by_lease", readyAgain(db.now), ...tests),
    tasksWhere("tasks_by_start", readyByNow(db.now), ...tests),
  ];
  const ready = new Map<string | null, number[]>();
  for (const { sql, values } of sources) {
    const query = `SELECT assignee_key AS key, json_group_array(id) AS ids FROM ${sql} GROUP BY 1`;
    for (const { key, ids } of db.sql.all<{ key: string | null; ids: string }>(query, ...values))
      ready.set(key, (ready.get(key) ?? []).concat(JSON.parse(ids)));
  }
  return ready;
}

export function nextLeaseExpiry(sql: Sql, now: number): number | undefined {
  return (
    sql.number("SELECT min(lease_expires_at) FROM tasks WHERE lease_expires_at > ?", now) ||
    undefined
  );
}

/** The next time at which a task could become ready with nothing written. */
export function nextWake(sql: Sql, now: number): number | undefined {
  const start = sql.number("SELECT min(not_before) FROM tasks WHERE not_before > ?", now);
  const wake = Math.min(start || Infinity, nextLeaseExpiry(sql, now) ?? Infinity);
  return wake === Infinity ? undefined : wake;
}
