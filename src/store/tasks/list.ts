import { LIMITS } from "../../model/limits.ts";
import { OPEN_STATUSES, STATUSES, type Status, taskId, taskNumber } from "../../model/task.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { fold, quote } from "../../model/text.ts";
import { dateIn, iso } from "../../model/time.ts";
import { nextLeaseExpiry } from "../claims/queue.ts";
import { Reservations } from "../claims/reservations.ts";
import type { Reading } from "../context.ts";
import { cursors, fillPage, total } from "../paging.ts";
import { driftedAmong } from "../spec/drift.ts";
import { type Clause, clause, IN_LIST } from "../sql.ts";
import { briefLines } from "./brief.ts";
import { type Filters, filtersOf } from "./filters.ts";
import { type Grouping, groupTasks, titled } from "./groups.ts";
import { nextInOrder, Position, type Sort } from "./order.ts";
import { type Filter, inLanes, PENDING_LANES, planner } from "./planner.ts";
import { waitsFor } from "./relations.ts";
import type { Criteria } from "./selection.ts";
import { statusNoteText } from "./status-note.ts";
import { isActive, loadSummaries, type TaskSummary } from "./task.ts";
import { taskRow } from "./view.ts";

export interface TaskQuery extends Filters {
  group_by?: Grouping;
  brief?: boolean;
  sort?: Sort;
  limit?: number;
  cursor?: string;
}

const MOST_AWAITED = 5;

const LANES: Partial<Record<Status, string[]>> = {
  pending: PENDING_LANES,
  waiting: ["waiting", "review"],
};

/** The lanes that can hold a task which passes the filters. */
function lanesOf({ sql, now }: Reading, query: TaskQuery): string[] {
  const statuses = statusesOf(query);
  let lanes = statuses.flatMap((status) => LANES[status] ?? status);
  const keepOnly = (...possible: string[]) => {
    lanes = lanes.filter((lane) => possible.includes(lane));
  };
  if (query.ready) {
    const hasStarted = sql.first("SELECT 1 FROM tasks WHERE not_before <= ? LIMIT 1", now);
    keepOnly("ready", "in_progress", hasStarted ? "scheduled" : "");
  }
  if (query.blocked) keepOnly("pending", "project", "in_progress", "waiting", "review");
  if (query.waiting_for) keepOnly(query.waiting_for === "review" ? "review" : "waiting");
  return lanes;
}

function statusesOf({
  status_filter,
  waiting_for,
  completed_since,
  outdated,
}: TaskQuery): Status[] {
  const named =
    status_filter === "open" ? OPEN_STATUSES : status_filter ? [status_filter] : STATUSES;
  return named.filter(
    (status) =>
      (!waiting_for || status === "waiting") &&
      (!(completed_since || outdated) || status === "completed"),
  );
}

/** The trash is one lane for every status, and also holds the emptied rows of erased tasks. */
function inTrash(query: TaskQuery): Filter {
  return {
    test: clause(`purged_at IS NULL AND status ${IN_LIST}`, JSON.stringify(statusesOf(query))),
  };
}

/** Returns a function that shows any of some tasks as a list does. */
export function listing(db: Reading, tasks: TaskSummary[]): (task: TaskSummary) => ListedTask {
  const drifted = driftedAmong(db.sql, tasks);
  const reservations = new Reservations(db);
  return (task) => ({
    ...listed(db, task, drifted.has(task.id)),
    path_conflict: reservations.conflictOf(task),
  });
}

function listed(db: Reading, task: TaskSummary, hasDrifted: boolean): ListedTask {
  const heldUp = isActive(task) && (task.blocked || task.has_open_subtask);
  const awaited = heldUp ? waitsFor(db.sql, task).ids : undefined;
  return {
    ...taskRow(db, task),
    deleted_at: iso(task.deleted_at),
    waits_for: awaited?.slice(0, MOST_AWAITED).map(taskId),
    waits_for_more: (awaited && awaited.length > MOST_AWAITED) || undefined,
    docs_changed: (hasDrifted && task.status !== "completed") || undefined,
    outdated: (hasDrifted && task.status === "completed") || undefined,
  };
}

export function criteriaOf(db: Reading, query: TaskQuery): Criteria {
  const filters = filtersOf(db, query);
  if (query.trash) return { lanes: ["trash"], filters: [...filters, inTrash(query)] };
  return { lanes: lanesOf(db, query), filters };
}

/** The `FROM … WHERE …` of the tasks that a query selects. */
export function tasksMatching(db: Reading, query: TaskQuery): Clause {
  const { lanes, filters } = criteriaOf(db, query);
  return planner(db, filters, true)(inLanes(lanes));
}

export function listTasks(db: Reading, { group_by, brief, ...request }: TaskQuery) {
  const today = dateIn(db.now, db.settings.timezone);
  if (group_by) return { tasks: [], ...listGroups(db, request, group_by), today };
  const { tasks, ...page } = pageOfTasks(db, request, brief);
  const notice =
    request.label && !request.cursor ? labelNotice(db, request.label, tasks) : undefined;
  return {
    tasks: brief ? [] : tasks,
    lines: brief ? briefLines(tasks) : undefined,
    ...page,
    today,
    next_lease_expiry: request.ready ? iso(nextLeaseExpiry(db.sql, db.now)) : undefined,
    notice,
  };
}

/** Rows that are to be made brief need not fit a page as they are. */
export function pageOfTasks(db: Reading, request: TaskQuery, willBeBrief = false) {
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
  const next = nextInOrder(db.sql, criteriaOf(db, query), sort, limit + 1, after);
  const { places } = next;
  const tasks = loadSummaries(
    db.sql,
    places.map(({ id }) => id),
  );

  const rowOf = listing(db, tasks);
  const show = (task: TaskSummary): ListedTask => ({
    ...rowOf(task),
    closing_note: query.completed_since ? statusNoteText(db.sql, task) : undefined,
  });
  const { items, last } = fillPage(tasks, limit, show, willBeBrief ? Infinity : LIMITS.pageBytes);
  const end = last && places[items.length - 1];
  return {
    tasks: items,
    ...total(next.total),
    next_cursor: end && pages.write([end.key, end.rank]),
  };
}

function listGroups(db: Reading, query: TaskQuery, by: Grouping) {
  const { limit = LIMITS.pageRows } = query;
  const column = by === "assignee" && query.completed_since ? "finisher" : by;
  const needsLookups = by === "label" || query.label || query.metadata;
  const most = needsLookups ? LIMITS.groupedTasksWithLabels : LIMITS.groupedTasks;
  const { groups, counted } = groupTasks(db.sql, tasksMatching(db, query), column, most);
  const isPartial = counted === most;
  const notices = [
    isPartial &&
      `Only the first ${counted} tasks were counted. Add a filter, such as status_filter or under.`,
    groups.length > limit && `These are the ${limit} largest of ${groups.length} groups.`,
  ];
  return {
    groups: groups
      .slice(0, limit)
      .map((group) => (by === "project" ? titled(db.sql, group) : group)),
    total: counted,
    total_is_lower_bound: isPartial || undefined,
    notice: notices.filter(Boolean).join(" ") || undefined,
  };
}

/** A label is often put on a parent alone, and often sent as a list in one text. */
function labelNotice({ sql }: Reading, label: string, tasks: ListedTask[]): string | undefined {
  if (tasks.length === 0 && label.includes(","))
    return `label takes one label, and ${quote(label)} was read as one.`;
  const parent = tasks.find(({ progress }) => progress?.total);
  if (!parent) return undefined;
  const query = `SELECT 1 FROM (SELECT id FROM tasks WHERE parent_id = ? LIMIT ${LIMITS.defaultPageRows})
    WHERE (SELECT 1 FROM task_labels WHERE label = ? AND task = id) IS NULL LIMIT 1`;
  if (!sql.first(query, taskNumber(parent.id) ?? 0, fold(label))) return undefined;
  return `Subtasks do not take their parent's labels. For all that is below ${parent.id}, send under.`;
}
