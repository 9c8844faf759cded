import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { fold, quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { clause } from "../sql.ts";
import { type Filter, planner } from "../tasks/filters.ts";
import { holdUps } from "../tasks/relations.ts";
import { READY_AGAIN, requireTask } from "../tasks/task.ts";
import { heldBy } from "./claim.ts";

export interface Wish {
  with_label?: string;
  agent?: string;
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

/** The most urgent ready task that is not assigned to someone else. */
export function nextReady(db: Reading, wish: Wish): number | undefined {
  const names = [db.actor.name, wish.agent ?? db.actor.name].map(fold);
  const filters = [
    { test: clause("coalesce(assignee_key IN (?, ?), 1)", ...names) },
    ...labelFilters(wish),
  ];
  const first = ({ sql, values }: ReturnType<typeof clause>) =>
    db.sql.all<{ id: number; rank: number }>(
      `SELECT id, rank FROM ${sql} ORDER BY rank LIMIT 1`,
      ...values,
    );

  const fresh = planner(db, filters)(clause("lane = 'ready'"));
  const tests = filters.map(({ test }) => test);
  const lapsed = clause(
    `tasks INDEXED BY tasks_by_lease WHERE ${[READY_AGAIN, ...tests.map(({ sql }) => sql)].join(" AND ")}`,
    db.now,
    ...tests.flatMap(({ values }) => values),
  );
  return [...first(fresh), ...first(lapsed)].sort((a, b) => a.rank - b.rank)[0]?.id;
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
  const nextExpiry = sql.number(
    "SELECT min(lease_expires_at) FROM tasks WHERE lease_expires_at > ?",
    now,
  );
  return {
    reason: parts.length
      ? `No task${which} is ready. ${parts.join(" ")}`
      : `There is no open task${which}.`,
    open_tasks,
    next_lease_expiry: iso(nextExpiry || undefined),
  };
}
