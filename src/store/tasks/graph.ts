import { Refusal, unwrap } from "../../model/failure.ts";
import { tentatively, type Writing } from "../context.ts";
import { clause, IN_LIST, type Sql } from "../sql.ts";
import type { Task } from "./task.ts";

// A task in the trash has no parent, subtask or blocker, so these queries need not look out for one.

export function subtasksOf(sql: Sql, id: number): number[] {
  return sql.column<number>("SELECT id FROM tasks WHERE parent_id = ?", id);
}

export function dependentsOf(sql: Sql, id: number): number[] {
  return sql.column<number>("SELECT task FROM blockers WHERE blocker = ?", id);
}

export function subtasksOfAll(sql: Sql, ids: number[]): number[] {
  return relatedTo(sql, ids, `SELECT id FROM tasks WHERE parent_id ${IN_LIST}`);
}

export function dependentsOfAll(sql: Sql, ids: number[]): number[] {
  return relatedTo(sql, ids, `SELECT DISTINCT task AS id FROM blockers WHERE blocker ${IN_LIST}`);
}

export function parentsOfAll(sql: Sql, ids: number[]): number[] {
  const query = `SELECT DISTINCT parent_id AS id FROM tasks NOT INDEXED WHERE tasks.id ${IN_LIST} AND parent_id NOT NULL`;
  return relatedTo(sql, ids, query);
}

function relatedTo(sql: Sql, ids: number[], query: string): number[] {
  return ids.length === 0 ? [] : JSON.parse(sql.idList(clause(query, JSON.stringify(ids))));
}

/** Whether a task has a subtask or a dependent. */
export function isReferenced(sql: Sql, id: number): boolean {
  const query =
    "SELECT 1 FROM blockers WHERE blocker = ?1 UNION ALL SELECT 1 FROM tasks WHERE parent_id = ?1 LIMIT 1";
  return sql.first(query, id) !== undefined;
}

function parentOf(sql: Sql, id: number): number[] {
  return sql.column<number>("SELECT parent_id FROM tasks WHERE id = ? AND parent_id NOT NULL", id);
}

function blockersOf(sql: Sql, id: number): number[] {
  return sql.column<number>(
    "SELECT value FROM tasks, json_each(blocked_by) WHERE tasks.id = ?",
    id,
  );
}

// To find cycles, each task is two moments: its start (-id) and its finish (id). A start waits for the
// parent's start and each blocker's finish. A finish waits for the start and each subtask's finish.

const start = (id: number) => -id;

function awaitedBy(sql: Sql, moment: number): number[] {
  if (moment > 0) return [start(moment), ...subtasksOf(sql, moment)];
  return [...parentOf(sql, -moment).map(start), ...blockersOf(sql, -moment)];
}

function awaiting(sql: Sql, moment: number): number[] {
  if (moment < 0) return [-moment, ...subtasksOf(sql, -moment).map(start)];
  return [...parentOf(sql, moment), ...dependentsOf(sql, moment).map(start)];
}

/** A breadth-first search that pauses at each step. Ends with a path back from a goal, if one is reached. */
function* explore(from: number[], goals: number[], next: (moment: number) => number[]) {
  const wanted = new Set(goals);
  const cameFrom = new Map<number, number | undefined>(from.map((moment) => [moment, undefined]));
  for (const moment of cameFrom.keys()) {
    if (wanted.has(moment)) {
      const path = [];
      for (let at: number | undefined = moment; at !== undefined; at = cameFrom.get(at))
        path.push(at);
      return path;
    }
    for (const other of next(moment)) if (!cameFrom.has(other)) cameFrom.set(other, moment);
    yield;
  }
}

/** Searches from both ends in turn, so that adding to either end of a long chain is quick. */
function pathBetween(sql: Sql, from: number[], to: number[]): number[] | undefined {
  const forward = explore(from, to, (moment) => awaitedBy(sql, moment));
  const backward = explore(to, from, (moment) => awaiting(sql, moment));
  for (;;) {
    const ahead = forward.next();
    if (ahead.done) return ahead.value?.reverse();
    const behind = backward.next();
    if (behind.done) return behind.value;
  }
}

/** Refuses the task's new links, which are already stored, if they make any task wait for itself. */
export function refuseCycles(
  sql: Sql,
  before: Task | undefined,
  task: Task,
  nameOf: (id: number) => string,
) {
  const check = (waiter: number, awaited: number[]) => {
    const path = awaited.length > 0 && pathBetween(sql, awaited, [waiter]);
    if (path) throw cycle([waiter, ...path], nameOf);
  };
  check(
    start(task.id),
    task.blocked_by.filter((id) => !before?.blocked_by.includes(id)),
  );
  if (task.parent_id !== null && task.parent_id !== before?.parent_id) {
    check(start(task.id), [start(task.parent_id)]);
    check(task.parent_id, [task.id]);
  }
}

/** False if some tasks can all be moved under a parent without making a cycle. */
export function mayMoveInCycle(sql: Sql, ids: number[], parent: number): boolean {
  const path = pathBetween(sql, [start(parent)], ids.map(start)) ?? pathBetween(sql, ids, [parent]);
  return path !== undefined;
}

/** False if some tasks can all be given a blocker without making a cycle. */
export function mayBlockInCycle(sql: Sql, ids: number[], blocker: number): boolean {
  return pathBetween(sql, [blocker], ids.map(start)) !== undefined;
}

function cycle(moments: number[], nameOf: (id: number) => string): Refusal {
  const steps = moments.flatMap((moment, index) => {
    const name = nameOf(Math.abs(moment));
    const previous = moments[index - 1];
    if (previous === undefined) return name;
    if (previous < 0) return moment > 0 ? name : `${name} (its parent)`;
    return moment > 0 ? `${name} (its subtask)` : [];
  });
  const shown =
    steps.length > 30
      ? [...steps.slice(0, 15), `${steps.length - 30} more`, ...steps.slice(-15)]
      : steps;
  const message = `This would make a cycle, in which each task waits for the next: ${shown.join(" → ")}. Leave out or remove one of these links.`;
  return new Refusal("conflict", message, { reason: "cycle" });
}

/** Selects the ids that `seed` selects, and those of all the tasks below them. */
export function atOrBelow(seed: string): string {
  return `WITH RECURSIVE below(id) AS (${seed} UNION SELECT tasks.id FROM below CROSS JOIN tasks ON parent_id = below.id)
    SELECT id FROM below`;
}

/** At any depth, the nearest first. */
export function tasksBelow(sql: Sql, id: number): number[] {
  return sql.column<number>(atOrBelow("SELECT id FROM tasks WHERE parent_id = ?"), id);
}

/** Tries a write whose links may make a cycle. Returns nothing if they do; any other refusal is thrown on. */
export function unlessCycle(tx: Writing, save: () => Task): Task | undefined {
  const outcome = tentatively(tx, save);
  return !outcome.ok && outcome.failure.details?.reason === "cycle" ? undefined : unwrap(outcome);
}
