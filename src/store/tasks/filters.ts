import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import { dateIn, resolveMoment } from "../../model/time.ts";
import { actorIdsMeant } from "../access/members.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { linkKeysCovering } from "../spec/anchors.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { assigneeKeysOf } from "./assignees.ts";
import { tasksFollowing } from "./links.ts";
import { READY_AGAIN, requireTask } from "./task.ts";

export interface Filter {
  test: Clause;
  /** Selects from an index the ids of at least every task that passes. */
  candidates?: Clause;
}

export interface Filters {
  priority_min?: number;
  label?: string;
  assignee?: string;
  parent_id?: number;
  ready?: boolean;
  due_before?: string;
  completed_since?: string;
  doc?: string;
  outdated?: boolean;
  task_ids?: number[];
}

export function filtersOf(db: Reading, query: Filters): Filter[] {
  const { priority_min, label, assignee, parent_id, ready, due_before, completed_since } = query;
  const time = (moment: string) => resolveMoment(moment, db.now, db.settings.timezone);
  const filters: Filter[] = [];
  if (priority_min) filters.push({ test: clause("rank < ?", (6 - priority_min) * 2 ** 40) });
  if (ready) filters.push({ test: clause(`(lane = 'ready' OR ${READY_AGAIN})`, db.now) });
  if (parent_id !== undefined)
    filters.push(indexed("parent_id = ?", requireTask(db.sql, parent_id).id));
  if (label) filters.push(labelled(fold(label)));
  if (assignee) filters.push(assigned(db, assignee, completed_since !== undefined));
  if (due_before) filters.push(dueBefore(time(due_before), db.settings.timezone));
  if (completed_since) filters.push(indexed("completed_at >= ?", time(completed_since)));
  if (query.doc) filters.push(following(db.sql, query.doc));
  if (query.task_ids) filters.push(indexed(`id ${IN_LIST}`, JSON.stringify(query.task_ids)));
  if (query.outdated) filters.push(OUTDATED);
  return filters;
}

const OUTDATED: Filter = {
  test: clause("status = 'completed' AND (SELECT 1 FROM drift WHERE task = tasks.id)"),
  candidates: clause("SELECT task FROM drift"),
};

/** The tasks whose spec has a document, or a section of it. A link to all around that section counts too. */
function following(sql: Sql, name: string): Filter {
  const candidates = tasksFollowing(linkKeysCovering(sql, name));
  return { test: clause(`id IN (${candidates.sql})`, ...candidates.values), candidates };
}

function indexed(test: string, value: string | number): Filter {
  return {
    test: clause(test, value),
    candidates: clause(`SELECT id FROM tasks WHERE ${test}`, value),
  };
}

function labelled(label: string): Filter {
  return {
    // Not EXISTS, which SQLite makes into a join that cannot stop at the end of the page.
    test: clause("(SELECT 1 FROM task_labels WHERE label = ? AND task = tasks.id)", label),
    candidates: clause("SELECT task FROM task_labels WHERE label = ?", label),
  };
}

function assigned(db: Reading, name: string, finished: boolean): Filter {
  if (fold(name) === "none") return { test: clause("assignee_key IS NULL") };
  const keys = JSON.stringify(assigneeKeysOf(db, name));
  const isAssigned = `assignee_key ${IN_LIST}`;
  if (!finished) return indexed(isAssigned, keys);

  // What someone finished includes the unassigned tasks that they completed.
  const ids = actorIdsMeant(db, name);
  const completed = ids
    ? clause(`completed_by_id ${IN_LIST}`, JSON.stringify(ids))
    : clause("completed_by_key = ?", fold(name));
  return { test: clause(`coalesce(${isAssigned}, ${completed.sql})`, keys, ...completed.values) };
}

/** A task due on a date, with no time, is due until that day ends in the workspace's zone. */
function dueBefore(instant: number, zone: string): Filter {
  const day = resolveMoment(dateIn(instant, zone), 0, "UTC");
  return {
    ...indexed("due_at < ?", Math.max(day, instant)),
    test: clause("due_at < CASE length(due) WHEN 10 THEN ? ELSE ? END", day, instant),
  };
}

/**
 * Makes the `FROM … WHERE …` of the tasks that pass every filter and some more tests. SQLite has no
 * statistics here, so the plan is chosen by counting: a filter with few candidates drives the query.
 * Otherwise matches are common, and walking the lanes in order soon fills a page.
 */
export function planner(db: Pick<Reading, "sql">, filters: Filter[]) {
  const few = filters
    .flatMap(({ candidates }) => candidates ?? [])
    .find(({ sql, values }) => cappedCount(db, `(${sql})`, values) <= LIMITS.exactTotal);
  const tests = filters.map(({ test }) => test);
  if (few) tests.push(clause(`id IN (${few.sql})`, ...few.values));
  const source = few ? "tasks NOT INDEXED" : "tasks INDEXED BY tasks_by_lane";

  return (...more: Clause[]): Clause => {
    const all = [...more, ...tests];
    const where = all.map(({ sql }) => sql).join(" AND ");
    return { sql: `${source} WHERE ${where}`, values: all.flatMap(({ values }) => values) };
  };
}
