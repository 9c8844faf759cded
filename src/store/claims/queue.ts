import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { isInConsole, notAuthoredBy, type Reviewer } from "../review/authors.ts";
import { allOf, anyOf, type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { claimableKeys } from "../tasks/assignees.ts";
import { labelled } from "../tasks/filters.ts";
import { type Filter, planner, planOf, tasksWhere } from "../tasks/planner.ts";
import { mayHave } from "../tasks/signatures.ts";
import { readyAgain, readyAt, readyByNow } from "../tasks/task.ts";
import { parentsAtOrBelow, underFilters } from "../tasks/under.ts";
import { agentKey } from "./give-backs.ts";
import { type Candidate, nextPathRelease, PathGate } from "./path-gate.ts";

export interface Wish {
  with_label?: string | undefined;
  under?: string | undefined;
  agent?: string | undefined;
  review?: boolean | undefined;
}

/** Tasks that have a label, or are under one that has. */
function labelledOrBelow(sql: Sql, label: string): Filter {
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
  return {
    test: clause(test, label),
    candidates: clause(candidates, label),
    testForWalk() {
      const isBelow = isBelowLabel(sql, label);
      // The first test is the second without its look-up, which SQLite would put off until last.
      return allOf(
        anyOf(mayHave("label_bits", [label]), isBelow),
        anyOf(labelled(label).test, isBelow),
      );
    },
  };
}

/** Tests an open task for an ancestor with a label. */
function isBelowLabel(sql: Sql, label: string): Clause {
  const tops = tasksWhere("parents", clause("has_subtasks"), labelled(label).test);
  const parents = parentsAtOrBelow(clause(`SELECT id FROM ${tops.sql}`, ...tops.values));
  const withOpenWork = clause(
    `SELECT id FROM (${parents.sql}) CROSS JOIN tasks USING (id) WHERE has_open_subtask`,
    ...parents.values,
  );
  return clause(`parent_id ${IN_LIST}`, sql.idList(withOpenWork));
}

export function wishFilters(sql: Sql, { with_label, under }: Wish): Filter[] {
  return [
    ...underFilters(sql, under),
    ...(with_label ? [labelledOrBelow(sql, fold(with_label))] : []),
  ];
}

/** Some of the tasks that could be handed out, and the order in which their index has them. */
interface Source {
  from: Clause;
  order: Clause;
}

const READY = clause("lane = 'ready'");
const BY_URGENCY = clause("queue_rank");

/** Tests for the tasks that are unassigned, or assigned to any of some keys. */
function claimableBy(assignees: string[]): Clause {
  return clause(`ifnull(assignee_key, '') ${IN_LIST}`, JSON.stringify(["", ...assignees]));
}

/** Between them these hold the queue. Each reads little, whatever the queue's length. */
function workSources(db: Reading, filters: Filter[], claimable: Clause): Source[] {
  const source = (index: string | undefined, tests: Clause[], order = BY_URGENCY): Source => ({
    from: tasksWhere(index, claimable, ...tests),
    order,
  });

  const ownTests = filters.map(({ test }) => test);
  const byTime = [
    source("tasks_by_lease", [readyAgain(db.now), ...ownTests]),
    source("tasks_by_start", [readyByNow(db.now), ...ownTests]),
  ];
  const { index, tests } = planOf(db, filters);
  if (index === undefined) return [...byTime, source(undefined, [READY, ...tests])];
  if (filters.some((filter) => filter.index?.name === "tasks_by_project"))
    return [...byTime, source("queue_by_project", [READY, ...tests])];
  // Only tasks that serve a project are in the index `queue`. The others are as urgent as their own priority.
  const servesProject = clause("(lent > 0 OR project IS NOT NULL)");
  return [
    ...byTime,
    source("queue", [READY, servesProject, ...tests]),
    source(index, [READY, ...tests], clause("rank")),
  ];
}

/** The submitted tasks that a reviewer could take now. */
function reviewable(
  db: Pick<Reading, "sql" | "now">,
  reviewer: Reviewer,
  filters: Filter[],
): Clause {
  return tasksWhere(
    "review_queue",
    clause("lane = 'review' AND NOT blocked AND ifnull(lease_expires_at, 0) <= ?", db.now),
    clause(isInConsole(reviewer) ? "TRUE" : "review_rule IS NOT 'person'"),
    notAuthoredBy(db.sql, reviewer),
    ...filters.map(({ test }) => test),
  );
}

/** The parts of the queue, each to be gone through before the next. */
function* stagesOf(db: Reading, wish: Wish): Generator<Source[]> {
  const filters = wishFilters(db.sql, wish);
  const agent = agentKey(db.actor.id, wish.agent);
  const givenBackAt = clause(
    "(SELECT seq FROM give_backs WHERE task = tasks.id AND agent = ?)",
    agent,
  );
  const isGivenBack = clause("id IN (SELECT task FROM give_backs WHERE agent = ?)", agent);
  const narrowed = (sources: Source[], ...tests: Clause[]) =>
    sources.map(({ from, order }) => ({ from: allOf(from, ...tests), order }));
  const isFresh = clause(`${givenBackAt.sql} IS NULL`, agent);

  if (wish.review) {
    const from = reviewable(db, db.actor, filters);
    yield narrowed([{ from, order: BY_URGENCY }], isFresh);
    yield narrowed([{ from, order: givenBackAt }], isGivenBack);
    return;
  }
  const claimable = claimableBy(claimableKeys(db, wish.agent));
  const returned = [
    {
      from: tasksWhere(
        "returned_tasks",
        clause("first_until IS NOT NULL"),
        readyAt(db.now),
        claimable,
        ...filters.map(({ test }) => test),
      ),
      order: BY_URGENCY,
    },
  ];
  yield narrowed(returned, clause("first_for = ?", agent));
  const sources = workSources(db, filters, claimable);
  yield narrowed(sources, isFresh, clause("ifnull(first_until, 0) <= ?", db.now));
  yield narrowed(returned, isFresh);
  const isFree = readyAt(db.now);
  const tests = filters.map(({ test }) => test);
  yield [
    { from: tasksWhere(undefined, isGivenBack, isFree, claimable, ...tests), order: givenBackAt },
  ];
}

/**
 * The task that a claim should take. First come those that were answered or rejected for this agent; then the most
 * urgent that is not assigned to someone else; then those that have just come back for another agent; and last
 * those that this agent gave back, the one that it gave back longest ago first.
 */
export function nextInQueue(db: Reading, wish: Wish, gate: PathGate): number | undefined {
  for (const sources of stagesOf(db, wish)) {
    const next = merged(sources.map((source) => tasksIn(db.sql, source))).find((task) =>
      gate.admits(task),
    );
    if (next) return next.id;
  }
  return undefined;
}

/** `place` orders it among the tasks of other sources. */
type Placed = Candidate & { place: number };

/** The first task is nearly always the one, so it is read alone. */
function* tasksIn(sql: Sql, { from, order }: Source): Generator<Placed, undefined> {
  const select = `SELECT id, paths, queue_rank, ${order.sql} AS key FROM ${from.sql} AND key > ? ORDER BY key`;
  for (let after = -1, limit = 1; ; limit = Math.min(limit * 32, 1024)) {
    const rows = sql.all<Candidate & { key: number }>(
      `${select} LIMIT ${limit}`,
      ...order.values,
      ...from.values,
      after,
    );
    for (const row of rows) {
      after = row.key;
      yield { ...row, place: order.sql === "rank" ? row.queue_rank : row.key };
    }
    if (rows.length < limit) return;
  }
}

function* merged(lists: Iterator<Placed, undefined>[]): Generator<Placed> {
  const heads = lists.map((list) => ({ list, task: list.next().value }));
  const placeOf = ({ task }: (typeof heads)[number]) => task?.place ?? Infinity;
  for (;;) {
    const first = heads.reduce((a, b) => (placeOf(b) < placeOf(a) ? b : a));
    if (!first.task) return;
    yield first.task;
    first.task = first.list.next().value;
  }
}

export type Offer = Candidate & { assignee_key: string | null; first_for: string | null };

/** Those who wait with one wish. */
export interface Takers {
  /** The keys of the assignees whose tasks any of them may take. */
  assignees: string[];
  /** Their `agentKey`s. */
  agents: string[];
  /** How many tasks are enough to go round. */
  most: number;
}

/** Some of the tasks that could be handed out for a wish, in no order. */
export function offersFor(
  db: Pick<Reading, "sql" | "now">,
  wish: Wish,
  reviewer: Reviewer | undefined,
  { assignees, agents, most }: Takers,
): Offer[] {
  const filters = wishFilters(db.sql, wish);
  const claimable = claimableBy(assignees);
  const tests = [claimable, ...filters.map(({ test }) => test)];
  const isTheirs = clause(`first_until NOT NULL AND first_for ${IN_LIST}`, JSON.stringify(agents));
  const sources = reviewer
    ? [reviewable(db, reviewer, filters)]
    : [
        tasksWhere("returned_tasks", isTheirs, readyAt(db.now), ...tests),
        planner(db, filters)(READY, claimable),
        tasksWhere("tasks_by_lease", readyAgain(db.now), ...tests),
        tasksWhere("tasks_by_start", readyByNow(db.now), ...tests),
      ];
  const gate = new PathGate(db, { isClaiming: false });
  return sources.flatMap(({ sql, values }) => {
    // More are read only if paths hold back some of the first.
    for (let limit = most; ; limit *= 32) {
      const query = `SELECT id, paths, queue_rank, assignee_key, first_for FROM ${sql} LIMIT ${limit}`;
      const tasks = db.sql.all<Offer>(query, ...values);
      const admitted = tasks.filter((task) => gate.admits(task));
      if (admitted.length >= most || tasks.length < limit) return admitted;
    }
  });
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
  const wake = Math.min(
    start || Infinity,
    nextLeaseExpiry(sql, now) ?? Infinity,
    nextPathRelease(sql, now),
  );
  return wake === Infinity ? undefined : wake;
}
