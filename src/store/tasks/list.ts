import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { OPEN_STATUSES, STATUSES, type Status, taskId } from "../../model/task.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { dateIn, iso } from "../../model/time.ts";
import { nextLeaseExpiry } from "../claims/queue.ts";
import type { Reading } from "../context.ts";
import { cappedCount, cursors, fillPage, MOST_COMPLETIONS, total } from "../paging.ts";
import { driftedAmong } from "../spec/drift.ts";
import { type Clause, clause, IN_LIST } from "../sql.ts";
import { type Filter, type Filters, filtersOf, planner } from "./filters.ts";
import { waitsFor } from "./relations.ts";
import { fromRow, isActive, type Stored, SUMMARY_COLUMNS, type TaskSummary } from "./task.ts";
import { taskRow } from "./view.ts";

export const SORTS = ["priority", "due", "created", "updated"] as const;
type Sort = (typeof SORTS)[number];

export interface TaskQuery extends Filters {
  status_filter?: Status | "open";
  trash?: boolean;
  sort?: Sort;
  limit?: number;
  cursor?: string;
}

/** Tasks are ordered by a key that depends on the sort, then by rank: urgency, then age. */
const Position = z.tuple([z.number(), z.number()]);
type Position = z.infer<typeof Position>;

/** A stretch of the list that one query can read in order. */
interface Stretch {
  key: string;
  order: string;
  tests: Clause[];
}

const LAST = Number.MAX_SAFE_INTEGER;
const SORT_KEYS = { due: `coalesce(due_at, ${LAST})`, created: "-id", updated: "-last_entry" };
const MOST_AWAITED = 5;
const OPEN_LANES: readonly string[] = ["ready", ...OPEN_STATUSES];

/** A lane is a status, except that pending tasks which are ready have their own. */
function lanesOf({ status_filter, ready }: TaskQuery): readonly string[] {
  const statuses =
    status_filter === "open" ? OPEN_STATUSES : status_filter ? [status_filter] : STATUSES;
  const lanes = statuses.flatMap((status) => (status === "pending" ? ["ready", status] : status));
  return ready ? lanes.filter((lane) => lane === "ready" || lane === "in_progress") : lanes;
}

/** The trash is one lane for every status, and also holds the emptied rows of erased tasks. */
function inTrash(query: TaskQuery): Filter {
  return {
    test: clause(`purged_at IS NULL AND status ${IN_LIST}`, JSON.stringify(lanesOf(query))),
  };
}

function inLanes(lanes: readonly string[]): Clause {
  return clause(`lane IN (${lanes.map(() => "?").join() || "NULL"})`, ...lanes);
}

function stretches(sort: Sort, lanes: readonly string[], [key, rank]: Position): Stretch[] {
  if (sort !== "priority") {
    const past = clause(`(${SORT_KEYS[sort]}, rank) > (?, ?)`, key, rank);
    return [{ key: SORT_KEYS[sort], order: "key, rank", tests: [inLanes(lanes), past] }];
  }
  // Open lanes, then closed ones. The index has each lane in rank order, so little is read.
  return [true, false].flatMap((open, group) => {
    const members = lanes.filter((lane) => OPEN_LANES.includes(lane) === open);
    if (group < key || members.length === 0) return [];
    const past = clause("rank > ?", group === key ? rank : 0);
    return { key: `${group}`, order: "rank", tests: [inLanes(members), past] };
  });
}

function listed(db: Reading, task: TaskSummary, hasDrifted: boolean): ListedTask {
  const heldUp = isActive(task) && (task.blocked || task.has_open_subtask);
  const awaited = heldUp ? waitsFor(db.sql, task).ids : undefined;
  return {
    ...taskRow(db, task),
    deleted_at: iso(task.deleted_at),
    waits_for: awaited?.slice(0, MOST_AWAITED),
    waits_for_more: (awaited && awaited.length > MOST_AWAITED) || undefined,
    docs_changed: (hasDrifted && task.claim !== null) || undefined,
    outdated: (hasDrifted && task.claim === null) || undefined,
  };
}

export function listTasks(db: Reading, request: TaskQuery) {
  const {
    cursor,
    limit = LIMITS.defaultPageRows,
    sort = request.trash ? "updated" : "priority",
    ...query
  } = request;
  const pages = cursors(
    db,
    ["tasks", sort, { ...query, ready: query.ready || undefined }],
    Position,
  );
  const after = pages.read(cursor);
  const lanes = query.trash ? ["trash"] : lanesOf(query);
  const matching = planner(db, [...filtersOf(db, query), ...(query.trash ? [inTrash(query)] : [])]);

  const rows: (Stored<TaskSummary> & { key: number; rank: number })[] = [];
  for (const { key, order, tests } of stretches(sort, lanes, after ?? [-LAST, 0])) {
    if (rows.length > limit) break;
    const { sql, values } = matching(...tests);
    const select = `SELECT ${SUMMARY_COLUMNS}, ${key} AS key, rank FROM ${sql} ORDER BY ${order} LIMIT ${limit + 1 - rows.length}`;
    rows.push(...db.sql.all<(typeof rows)[number]>(select, ...values));
  }

  const tasks = rows.map((row) => fromRow<TaskSummary & { key: number; rank: number }>(row));
  const drifted = driftedAmong(db.sql, tasks);
  const { items, last } = fillPage(tasks, limit, (task) => listed(db, task, drifted.has(task.id)));
  const all = matching(inLanes(lanes));
  return {
    tasks: items,
    ...total(after || last ? cappedCount(db, all.sql, all.values) : items.length),
    today: dateIn(db.now, db.settings.timezone),
    next_lease_expiry: query.ready ? iso(nextLeaseExpiry(db.sql, db.now)) : undefined,
    next_cursor: last && pages.write([last.key, last.rank]),
  };
}

/** The first task ids that start with what has been typed. */
export function completeTaskId({ sql }: Reading, typed: string) {
  const match = /^(?:t-?|#)?([1-9]\d{0,11})?$/i.exec(typed.trim());
  if (!match) return { values: [], hasMore: false };

  // The numbers that start with 12 are 12, then 120 to 129, then 1200 to 1299, and so on.
  const start = Number(match[1] ?? 0);
  const scales = [1, 10, 100, 1e3, 1e4, 1e5, 1e6];
  const ranges = start ? scales.map((scale) => [start * scale, (start + 1) * scale]) : [[1, LAST]];

  const most = MOST_COMPLETIONS;
  const query = `SELECT id FROM tasks WHERE id >= ? AND id < ? AND deleted_at IS NULL LIMIT ${most + 1}`;
  const ids: number[] = [];
  for (const range of ranges)
    if (ids.length <= most) ids.push(...sql.column<number>(query, ...range));
  return { values: ids.slice(0, most).map(taskId), hasMore: ids.length > most };
}
