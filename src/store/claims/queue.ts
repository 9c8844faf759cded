import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { fold, quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { claimableKeys } from "../tasks/assignees.ts";
import { type Filter, planner } from "../tasks/filters.ts";
import { holdUps } from "../tasks/relations.ts";
import { READY_AGAIN, requireTask } from "../tasks/task.ts";
import { heldBy } from "./claim.ts";
import { agentKey } from "./give-backs.ts";

export interface Wish {
  with_label?: string | undefined;
  agent?: string | undefined;
}

const EXAMPLES = 3;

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

function labelFilters({ with_label }: Wish): Filter[] {
  return with_label ? [labelledOrBelow(with_label)] : [];
}

/** The `FROM … WHERE …` of the ready tasks that pass some filters: those in the lane, and those whose lease has run out. */
function readySources(db: Pick<Reading, "sql" | "now">, filters: Filter[]): Clause[] {
  const tests = filters.map(({ test }) => test);
  const lapsed = clause(
    `tasks INDEXED BY tasks_by_lease WHERE ${[READY_AGAIN, ...tests.map(({ sql }) => sql)].join(" AND ")}`,
    db.now,
    ...tests.flatMap(({ values }) => values),
  );
  return [planner(db, filters)(clause("lane = 'ready'")), lapsed];
}

/**
 * The most urgent ready task that is not assigned to someone else. Tasks that this agent gave back come
 * after all others, the one that it gave back longest ago first.
 */
export function nextReady(db: Reading, wish: Wish): number | undefined {
  const assigned = clause(
    `(assignee_key IS NULL OR +assignee_key ${IN_LIST})`,
    JSON.stringify(claimableKeys(db, wish.agent)),
  );
  const sources = readySources(db, [{ test: assigned }, ...labelFilters(wish)]);
  const agent = agentKey(db.actor.id, wish.agent);
  const givenBackAt = "(SELECT seq FROM give_backs WHERE task = tasks.id AND agent = ?)";

  type Row = { id: number; place: number };
  const first = (select: (source: Clause) => Row[]) =>
    sources.flatMap(select).sort((a, b) => a.place - b.place)[0]?.id;
  const fresh = ({ sql, values }: Clause) =>
    db.sql.all<Row>(
      `SELECT id, rank AS place FROM ${sql} AND ${givenBackAt} IS NULL ORDER BY rank LIMIT 1`,
      ...values,
      agent,
    );
  const givenBack = ({ sql, values }: Clause) =>
    db.sql.all<Row>(
      `SELECT id, ${givenBackAt} AS place FROM ${sql} ORDER BY place LIMIT 1`,
      agent,
      ...values,
    );
  return first(fresh) ?? first(givenBack);
}

/** The ids of the ready tasks that have a label, or of all, by the key of their assignee. */
export function readyByAssignee(
  db: Pick<Reading, "sql" | "now">,
  with_label: string | undefined,
): Map<string | null, number[]> {
  const ready = new Map<string | null, number[]>();
  for (const { sql, values } of readySources(db, labelFilters({ with_label }))) {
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

/** Says why nothing is ready: what is held, blocked, parked or somebody else's. */
export function idleReport(db: Reading, wish: Wish) {
  const { sql, now } = db;
  const matching = planner(db, labelFilters(wish));
  const stalled = `lease_expires_at <= ${now} AND lapses + 1 >= ${LIMITS.lapses}`;
  const named = (id: number) => taskId(id);
  const groups: [what: string, test: string, example: (id: number) => string][] = [
    [
      "claimed",
      `lane = 'in_progress' AND claim NOT NULL AND NOT (${stalled})`,
      (id) => heldBy(requireTask(sql, id)),
    ],
    ["blocked", "lane = 'pending'", (id) => `${taskId(id)}: ${holdUps(sql, requireTask(sql, id))}`],
    ["waiting for a person", "lane = 'waiting'", named],
    ["in progress without a claim", "lane = 'in_progress' AND claim IS NULL", named],
    ["assigned to others", "lane = 'ready'", named],
    [
      `stalled after ${LIMITS.lapses} expired leases, and given out only by task_id`,
      `lane = 'in_progress' AND ${stalled}`,
      named,
    ],
  ];

  let open_tasks = 0;
  const parts = groups.flatMap(([what, test, example]) => {
    const from = matching(clause(test));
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
  const which = wish.with_label ? ` with the label ${quote(wish.with_label)}` : "";
  return {
    reason: parts.length
      ? `No task${which} is ready. ${parts.join(" ")}`
      : `There is no open task${which}.`,
    open_tasks,
    next_lease_expiry: iso(nextLeaseExpiry(sql, now)),
  };
}
