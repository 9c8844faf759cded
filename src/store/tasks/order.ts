import { z } from "zod";
import { lastSeq } from "../log.ts";
import { allOf, type Clause, clause, type Sql } from "../sql.ts";
import { inLanes, OPEN_LANES, tasksWhere } from "./planner.ts";
import {
  type Criteria,
  inOrder,
  type Pass,
  type Placed,
  type Selection,
  select,
} from "./selection.ts";

// Finds the next tasks of a list in each of its orders, without sorting all that match.

export const SORTS = ["priority", "due", "created", "updated"] as const;
export type Sort = (typeof SORTS)[number];

/** Tasks are ordered by a key that depends on the sort, then by rank: urgency, then age. */
export const Position = z.tuple([z.number(), z.number()]);
export type Position = z.infer<typeof Position>;

const LAST = Number.MAX_SAFE_INTEGER;
const START: Position = [-LAST, 0];

const PASSES: Record<Sort, Pass> = {
  priority: { key: `lane NOT IN (${OPEN_LANES.map((lane) => `'${lane}'`)})` },
  due: { key: `coalesce(due_at, ${LAST})`, readsColumns: true },
  created: { key: "-id" },
  updated: { key: "-last_entry", readsColumns: true, isBackwards: true },
};

/** How many tasks are tried in the list's own order, before all that match are gone through instead. */
const WINDOW = 400;
/** A rank is the task's id, plus this for each step of priority below the highest. */
const PRIORITY_STEP = 2 ** 40;

/** A request for the first `count` tasks of a selection after a position. */
interface Request {
  sql: Sql;
  tasks: Selection;
  after: Position;
  count: number;
}

/** The first `count` tasks after a position, and about how many there are in all. */
export function nextInOrder(
  sql: Sql,
  criteria: Criteria,
  sort: Sort,
  count: number,
  after = START,
) {
  const tasks = select({ sql }, criteria, PASSES[sort]);
  const request = { sql, tasks, after, count };
  const found = tasks.rest.length === 0 ? metAfter(request) : FINDERS[sort](request);
  return { places: inOrder(found).slice(0, count), total: tasks.count };
}

function metAfter({ tasks, after }: Request): Placed[] {
  return tasks.met.filter(({ key, rank }) => (key - after[0] || rank - after[1]) > 0);
}

/** Goes through all that counting did not reach. A test rules out most of them cheaply, before any filter is tried. */
function bestOfAll(request: Request, sort: Sort, mayBeNext: Clause): Placed[] {
  const { tasks, after } = request;
  const unmet = tasks.rest.flatMap((stretch) =>
    read(request, sort, allOf(tasks.matching(stretch, mayBeNext), isPast(sort, after))),
  );
  return [...metAfter(request), ...unmet];
}

function isPast(sort: Sort, after: Position): Clause {
  return clause(`(${PASSES[sort].key}, rank) > (?, ?)`, ...after);
}

function read({ sql, count }: Request, sort: Sort, from: Clause, order = "key, rank"): Placed[] {
  return sql.all<Placed>(
    `SELECT id, ${PASSES[sort].key} AS key, rank FROM ${from.sql} ORDER BY ${order} LIMIT ${count}`,
    ...from.values,
  );
}

/** The selected tasks among those whose ids a query gives. */
function among({ lanes, tests }: Selection, ids: Clause, ...more: Clause[]): Clause {
  const isAmong = clause(`id IN (${ids.sql})`, ...ids.values);
  return tasksWhere(undefined, isAmong, inLanes(lanes), ...more, ...tests);
}

function openThenClosed({ lanes }: Selection) {
  return {
    open: lanes.filter((lane) => OPEN_LANES.includes(lane)),
    closed: lanes.filter((lane) => !OPEN_LANES.includes(lane)),
  };
}

/** Each returns some tasks in no order, among which are the next ones. */
const FINDERS: Record<Sort, (request: Request) => Placed[]> = {
  priority: mostUrgent,
  due: soonestDue,
  created: (request) => newest(request, "created", -request.after[0]),
  updated: latestUpdated,
};

/** The index has each lane in the order of rank, so the walk stops when the page is full. */
function mostUrgent(request: Request): Placed[] {
  const { tasks, after, count } = request;
  const { open, closed } = openThenClosed(tasks);
  const found: Placed[] = [];
  for (const [key, lanes] of [open, closed].entries()) {
    if (key < after[0] || lanes.length === 0 || found.length >= count) continue;
    const past = clause("rank > ?", key === after[0] ? after[1] : 0);
    found.push(...read(request, "priority", tasks.matching(inLanes(lanes), past), "rank"));
  }
  return found;
}

/** Within one priority, rank follows the id, so the newest of each priority are at the end of its stretch. */
function newest(request: Request, sort: Sort, beforeId: number, ...tests: Clause[]): Placed[] {
  const { tasks } = request;
  return [0, 1, 2, 3, 4].flatMap((step) => {
    const start = step * PRIORITY_STEP;
    const stretch = clause(
      "rank > ? AND rank < ?",
      start,
      start + Math.min(beforeId, PRIORITY_STEP),
    );
    return read(
      request,
      sort,
      tasks.matching(inLanes(tasks.lanes), stretch, ...tests),
      "rank DESC",
    );
  });
}

function latestUpdated(request: Request): Placed[] {
  const { sql, tasks, after, count } = request;
  const past = isPast("updated", after);

  // The log has the order. What was changed in its latest entries nearly always fills a page.
  const end = Math.min(-after[0], lastSeq(sql));
  const logged = clause(
    "SELECT item FROM log WHERE seq > ? AND seq <= ? AND kind = 'task'",
    end - WINDOW,
    end,
  );
  const recent = read(request, "updated", among(tasks, logged, past));
  if (recent.length === count) return recent;

  // Any page of matches rules out all that are older than its last. The newest tasks rule out the most.
  const met = metAfter(request);
  const sample = inOrder(met.length >= count ? met : newest(request, "updated", LAST, past));
  const last = sample[count - 1];
  return last ? bestOfAll(request, "updated", clause("last_entry >= ?", -last.key)) : sample;
}

/** Those without a date come last, by rank. */
function soonestDue(request: Request): Placed[] {
  const { tasks, after, count } = request;
  const dated = after[0] === LAST ? [] : soonestDated(request);
  if (dated.length >= count) return dated;

  const undated = clause("due_at IS NULL AND rank > ?", after[0] === LAST ? after[1] : 0);
  return [...dated, ...read(request, "due", tasks.matching(inLanes(tasks.lanes), undated), "rank")];
}

const OPEN_BY_DUE = `SELECT id FROM tasks INDEXED BY tasks_by_due
  WHERE open_due_at NOT NULL AND (open_due_at, rank) > (?, ?) ORDER BY open_due_at, rank LIMIT ${WINDOW}`;
const CLOSED_BY_DUE = `SELECT id FROM tasks INDEXED BY closed_tasks_by_due
  WHERE due_at NOT NULL AND open_due_at IS NULL AND (due_at, rank) > (?, ?) ORDER BY due_at, rank LIMIT ${WINDOW}`;

/** Open and closed tasks each have an index by due date. */
function soonestDated(request: Request): Placed[] {
  const { sql, tasks, after, count } = request;
  const { open, closed } = openThenClosed(tasks);
  const windows = [
    open.length > 0 ? OPEN_BY_DUE : [],
    closed.length > 0 ? CLOSED_BY_DUE : [],
  ].flat();
  const tries = windows.map((window) => {
    const found = read(request, "due", among(tasks, clause(window, ...after)));
    const isEnough =
      found.length === count || sql.number(`SELECT count(*) FROM (${window})`, ...after) < WINDOW;
    return { found, isEnough };
  });
  const soonest = tries.flatMap(({ found }) => found);
  if (tries.every(({ isEnough }) => isEnough)) return soonest;

  // Any page of matches rules out all that are due after its last.
  const lastOf = (page: Placed[]) => inOrder(page)[count - 1]?.key ?? LAST;
  const latest = Math.min(lastOf(soonest), lastOf(metAfter(request)), LAST - 1);
  const found = bestOfAll(request, "due", clause("due_at <= ?", latest));
  return found.filter(({ key }) => key < LAST);
}
