import { LIMITS } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { allOf, type Clause, clause } from "../sql.ts";

// SQLite has no statistics here, so a query's plan is chosen by counting.

export interface Filter {
  test: Clause;
  /** Selects from an index the ids of at least every task that passes. */
  candidates?: Clause | undefined;
  /** An index that has the tasks that pass by lane and rank, as `tasks_by_lane` has all. */
  index?: "tasks_by_project" | "projects_by_lane";
}

/** The `FROM … WHERE …` of the tasks that pass some tests. Without an index, a test must give their ids. */
export function tasksWhere(index: string | undefined, ...tests: Clause[]): Clause {
  const { sql, values } = allOf(...tests);
  return { sql: `tasks ${index ? `INDEXED BY ${index}` : "NOT INDEXED"} WHERE ${sql}`, values };
}

/**
 * A filter with few candidates drives the query. Otherwise matches are common, and walking the lanes
 * in order soon fills a page.
 */
export function planOf(db: Pick<Reading, "sql">, filters: Filter[]) {
  const tests = filters.map(({ test }) => test);
  const few = filters
    .flatMap(({ candidates }) => candidates ?? [])
    .find(({ sql, values }) => cappedCount(db, `(${sql})`, values) <= LIMITS.exactTotal);
  if (few)
    return { index: undefined, tests: [...tests, clause(`id IN (${few.sql})`, ...few.values)] };
  return { index: filters.find(({ index }) => index)?.index ?? "tasks_by_lane", tests };
}

/** Returns a function that makes the `FROM … WHERE …` of the tasks that pass every filter and some more tests. */
export function planner(db: Pick<Reading, "sql">, filters: Filter[]) {
  const { index, tests } = planOf(db, filters);
  return (...more: Clause[]): Clause => tasksWhere(index, ...more, ...tests);
}

/** A lane is a status, except that pending tasks have these four, and those that wait for review have `review`. See the column `lane`. */
export const PENDING_LANES = ["ready", "pending", "scheduled", "project"];
export const OPEN_LANES = [...PENDING_LANES, "in_progress", "waiting", "review"];

export function inLanes(lanes: readonly string[]): Clause {
  return clause(`lane IN (${lanes.map(() => "?").join() || "NULL"})`, ...lanes);
}
