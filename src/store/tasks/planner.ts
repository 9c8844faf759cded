import { LIMITS } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { allOf, type Clause, clause, IN_LIST } from "../sql.ts";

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

/** A filter's own index lacks the columns that others test, so beside them it is used only up to this size. */
const MOST_LOOKUPS = 4000;

/** The `FROM … WHERE …` of the tasks that pass some tests. Without an index, a test must give their ids. */
export function tasksWhere(index: string | undefined, ...tests: Clause[]): Clause {
  const { sql, values } = allOf(...tests);
  return { sql: `tasks ${index ? `INDEXED BY ${index}` : "NOT INDEXED"} WHERE ${sql}`, values };
}

/** Chooses the index to walk, or none if the tests give the ids. */
export function planOf(db: Pick<Reading, "sql">, filters: Filter[]) {
  for (const { candidates, mostCandidates = LIMITS.exactTotal } of filters) {
    if (!candidates) continue;
    const count = cappedCount(db, `(${candidates.sql})`, candidates.values, mostCandidates);
    if (count > mostCandidates) continue;
    const isCandidate = clause(`id IN (${candidates.sql})`, ...candidates.values);
    return { index: undefined, tests: [...filters.map(({ test }) => test), isCandidate] };
  }
  const own = filters
    .flatMap(({ index }) => index ?? [])
    .find(({ tasks }) => filters.length === 1 || tasks <= MOST_LOOKUPS);
  return {
    index: own?.name ?? "tasks_by_lane",
    tests: filters.map(({ test, testForWalk }) => testForWalk?.() ?? test),
  };
}

/** Makes the `FROM … WHERE …` of the tasks that pass every filter and some more tests. */
export type Matching = (...more: Clause[]) => Clause;

export function planner(db: Pick<Reading, "sql">, filters: Filter[]): Matching {
  const { index, tests } = planOf(db, filters);
  return (...more) => tasksWhere(index, ...more, ...tests);
}

/** The tasks of some lanes that pass some filters. */
export interface Selection {
  lanes: string[];
  /** It stops just past the limit of exact totals. */
  count: number;
  /** Whether they are known by their ids, which makes any order cheap. */
  isFew: boolean;
  /** The `FROM … WHERE …` of all of them. */
  all: Clause;
  /** It needs a test of the lane. */
  matching: Matching;
  /** What each of them passes, beside the test of the lane. */
  tests: Clause[];
}

/** Counts the tasks. If they turn out to be few, it keeps their ids, so that no later query walks again. */
export function select(db: Pick<Reading, "sql">, lanes: string[], filters: Filter[]): Selection {
  const { index, tests } = planOf(db, filters);
  const matching: Matching = (...more) => tasksWhere(index, ...more, ...tests);
  const all = matching(inLanes(lanes));
  const found = db.sql.first<{ count: number; ids: string }>(
    `SELECT count(*) AS count, ${filters.length > 0 ? "json_group_array(id)" : "''"} AS ids
     FROM (SELECT id FROM ${all.sql} LIMIT ${LIMITS.exactTotal + 1})`,
    ...all.values,
  );
  const { count = 0, ids = "" } = found ?? {};
  if (count > LIMITS.exactTotal || filters.length === 0)
    return { lanes, count, isFew: false, all, matching, tests };

  const isFound = clause(`id ${IN_LIST}`, ids);
  return {
    lanes,
    count,
    isFew: true,
    all: tasksWhere(undefined, isFound),
    matching: (...more) => tasksWhere(undefined, ...more, isFound),
    tests: [isFound],
  };
}

/** A lane is a status, except that pending tasks have these four, and those that wait for review have `review`. See the column `lane`. */
export const PENDING_LANES = ["ready", "pending", "scheduled", "project"];
export const OPEN_LANES = [...PENDING_LANES, "in_progress", "waiting", "review"];

export function inLanes(lanes: readonly string[]): Clause {
  return clause(`lane IN (${lanes.map(() => "?").join() || "NULL"})`, ...lanes);
}
