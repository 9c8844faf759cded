import { LIMITS } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { allOf, type Clause, clause } from "../sql.ts";

// SQLite has no statistics here, so a query's plan is chosen by counting. A filter with few candidates
// drives the query. Otherwise the query walks the lanes in `tasks_by_lane`, which holds every column
// that filters test, and so looks up no task that it passes over.

export interface Filter {
  test: Clause;
  /** The same test in a form that is slow to set up and quick for each task, to be used on a walk. */
  testForWalk?: () => Clause;
  /** Selects from an index the ids of at least every task that passes. */
  candidates?: Clause | undefined;
  /** How many candidates may drive the query, if more than usual because a walk would be slow. */
  mostCandidates?: number;
  /** An index that has only the tasks that pass, by lane and rank, and about how many they are. */
  index?: { name: "tasks_by_project" | "projects_by_lane"; tasks: number };
}

/** Looking a task up costs about as much as passing over this many in an index. */
const LOOKUP_COST = 15;

/** The `FROM … WHERE …` of the tasks that pass some tests. Without an index, a test must give their ids. */
export function tasksWhere(index: string | undefined, ...tests: Clause[]): Clause {
  const { sql, values } = allOf(...tests);
  return { sql: `tasks ${index ? `INDEXED BY ${index}` : "NOT INDEXED"} WHERE ${sql}`, values };
}

/**
 * Chooses the index to walk, or none if the tests give the ids. `readsColumns` says that the query
 * needs more of each task than its lane and rank.
 */
export function planOf(db: Pick<Reading, "sql">, filters: Filter[], readsColumns = false) {
  for (const { candidates, mostCandidates = LIMITS.exactTotal } of filters) {
    if (!candidates) continue;
    const count = cappedCount(db, `(${candidates.sql})`, candidates.values, mostCandidates);
    if (count > mostCandidates) continue;
    const isCandidate = clause(`id IN (${candidates.sql})`, ...candidates.values);
    return { index: undefined, tests: [...filters.map(({ test }) => test), isCandidate] };
  }

  // A filter's own index lacks the other columns, so each task in it may have to be looked up.
  const needsLookups = readsColumns || filters.length > 1;
  const isWorthIt = (tasks: number) =>
    !needsLookups || tasks * LOOKUP_COST <= db.sql.number("SELECT max(id) FROM tasks");
  const own = filters.flatMap(({ index }) => index ?? []).find(({ tasks }) => isWorthIt(tasks));
  return {
    index: own?.name ?? "tasks_by_lane",
    tests: filters.map(({ test, testForWalk }) => testForWalk?.() ?? test),
  };
}

/** Returns a function that makes the `FROM … WHERE …` of the tasks that pass every filter and some more tests. */
export function planner(db: Pick<Reading, "sql">, filters: Filter[], readsColumns = false) {
  const { index, tests } = planOf(db, filters, readsColumns);
  return (...more: Clause[]): Clause => tasksWhere(index, ...more, ...tests);
}

/** A lane is a status, except that pending tasks have these four, and those that wait for review have `review`. See the column `lane`. */
export const PENDING_LANES = ["ready", "pending", "scheduled", "project"];
export const OPEN_LANES = [...PENDING_LANES, "in_progress", "waiting", "review"];

export function inLanes(lanes: readonly string[]): Clause {
  return clause(`lane IN (${lanes.map(() => "?").join() || "NULL"})`, ...lanes);
}
