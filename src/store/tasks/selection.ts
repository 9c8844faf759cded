import { LIMITS } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { type Clause, clause } from "../sql.ts";
import { type Filter, inLanes, planOf, tasksWhere } from "./planner.ts";

/** What a list asks for: the tasks of some lanes that pass some filters. */
export interface Criteria {
  lanes: string[];
  filters: Filter[];
}

/** A task and its place in an order. */
export interface Placed {
  id: number;
  key: number;
  rank: number;
}

/** How a count goes through the tasks. */
export interface Pass {
  /** The expression whose value it keeps for each task that it meets. */
  key: string;
  /** The key needs more of a task than its lane and rank. */
  readsColumns?: boolean;
  /** It starts at the end of the index, where the open lanes and the newest tasks are. */
  isBackwards?: boolean;
}

/** What counting some tasks has found out about them. */
export interface Selection {
  lanes: string[];
  /** It may stop just past the limit of exact totals. */
  count: number;
  /** The tasks that were met while counting, in no order. */
  met: Placed[];
  /** Tests of lane and rank that between them cover what was not reached. There are none if all were met. */
  rest: Clause[];
  /** What each task passes, beside the test of its lane. */
  tests: Clause[];
  /** Makes the `FROM … WHERE …` of those that pass more tests, of which one must name the lanes. */
  matching(...more: Clause[]): Clause;
}

/** Counts some tasks, and keeps those that it meets. So however rare they are, no later query has to go over the same ground. */
export function select(
  db: Pick<Reading, "sql">,
  { lanes, filters }: Criteria,
  { key, readsColumns = false, isBackwards = false }: Pass,
): Selection {
  const { index, tests } = planOf(db, filters, readsColumns);
  const matching = (...more: Clause[]) => tasksWhere(index, ...more, ...tests);
  const all = matching(inLanes(lanes));
  const unknown = { lanes, tests, matching, met: [], rest: [inLanes(lanes)] };
  if (filters.length === 0 && !readsColumns)
    return { ...unknown, count: cappedCount(db, all.sql, all.values) };

  // A filter's candidates are few enough to be read to the end.
  const most = index === undefined ? -1 : LIMITS.exactTotal + 1;
  const direction = isBackwards ? "DESC" : "ASC";
  const order = index === "tasks_by_lane" ? `ORDER BY lane ${direction}, rank ${direction}` : "";
  const [json = "[]"] = db.sql.column<string>(
    `SELECT json_group_array(json_array(id, key, rank, lane))
     FROM (SELECT id, ${key} AS key, rank, lane FROM ${all.sql} ${order} LIMIT ${most})`,
    ...all.values,
  );
  const rows: [id: number, key: number, rank: number, lane: string][] = JSON.parse(json);
  const met = rows.map(([id, key, rank]) => ({ id, key, rank }));
  const count = rows.length;
  const last = count === most ? rows.at(-1) : undefined;
  if (!last) return { ...unknown, count, met, rest: [] };
  if (!order) return { ...unknown, count };

  const [, , rank, lane] = last;
  const restOfLane = clause(`lane = ? AND rank ${isBackwards ? "<" : ">"} ?`, lane, rank);
  const laterLanes = lanes.filter((other) => (isBackwards ? other < lane : other > lane));
  const rest = [restOfLane, inLanes(laterLanes)];
  return { ...unknown, count, met, rest };
}

export function inOrder(tasks: Placed[]): Placed[] {
  return tasks.sort((a, b) => a.key - b.key || a.rank - b.rank);
}
