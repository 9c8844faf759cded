import { LIMITS } from "../../model/limits.ts";
import { isOpen, type Status, taskId } from "../../model/task.ts";
import type { Mention } from "../../model/task-views.ts";
import { clip, listSome } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import { loadSummary, type TaskSummary } from "./task.ts";

const MENTIONS = 25;
const OPEN_FIRST = "status IN ('completed', 'cancelled'), rank";

type Row = { id: number; title: string; status: Status };

function mention({ id, title, status }: Row): Mention {
  return { id: taskId(id), title: clip(title, 120), status };
}

export function mentions(sql: Sql, ids: Iterable<number>): Mention[] {
  return openFirst(sql, ids).map(mention);
}

/** The first of some tasks: open ones, then the most urgent. */
function openFirst(sql: Sql, ids: Iterable<number>): Row[] {
  const list = JSON.stringify([...ids]);
  if (list === "[]") return [];
  const query = `SELECT tasks.id, title, status FROM json_each(?) CROSS JOIN tasks ON tasks.id = value
    ORDER BY ${OPEN_FIRST} LIMIT ${MENTIONS}`;
  return sql.all<Row>(query, list);
}

/** Each list is bounded, so a hub costs little more to read than a leaf. */
const BELOW = `
  SELECT * FROM (SELECT id, 1 AS subtask FROM tasks WHERE parent_id = ?1 ORDER BY status DESC LIMIT ${MENTIONS + 1})
  UNION ALL SELECT * FROM (SELECT task, 0 FROM blockers WHERE blocker = ?1 LIMIT ${LIMITS.blocked_by + 1})`;

/** The tasks around one. */
export function relationsOf(sql: Sql, task: TaskSummary) {
  const below =
    task.referenced === 0 ? [] : sql.all<{ id: number; subtask: number }>(BELOW, task.id);
  const subtasks = below.filter(({ subtask }) => subtask).map(({ id }) => id);
  const blocks = below.filter(({ subtask }) => !subtask).map(({ id }) => taskId(id));
  const cut =
    Math.max(subtasks.length, task.blocked_by.length) > MENTIONS ||
    blocks.length > LIMITS.blocked_by;
  return {
    parent: task.parent_id === null ? undefined : mentions(sql, [task.parent_id])[0],
    blockers: mentions(sql, task.blocked_by),
    blocks: blocks.slice(0, LIMITS.blocked_by),
    subtasks: mentions(sql, subtasks),
    related_cut: cut || undefined,
  };
}

/** The open statuses sort after the closed. An IN or an ORDER BY would each cost a temporary table. */
function openSubtasks(sql: Sql, id: number): number[] {
  const query = `SELECT id, rank FROM tasks WHERE parent_id = ? AND status > 'completed' LIMIT ${MENTIONS}`;
  const rows = sql.all<{ id: number; rank: number }>(query, id);
  return rows.sort((a, b) => a.rank - b.rank).map((row) => row.id);
}

/** The open tasks that hold one up: the blockers of it or of an ancestor, or else its subtasks. */
export function waitsFor(
  sql: Sql,
  task: TaskSummary,
  ancestors = 20,
): { ids: number[]; blocked?: number } {
  let at: TaskSummary | undefined = task;
  for (let climbed = 0; at?.blocked; at = loadSummary(sql, at.parent_id)) {
    const ids = openFirst(sql, at.blocked_by)
      .filter(({ status }) => isOpen(status))
      .map(({ id }) => id);
    if (ids.length > 0) return { ids, blocked: at.id };
    // A list asks this of every row, and plans can be deep.
    if (++climbed > ancestors) return { ids: [] };
  }
  return { ids: openSubtasks(sql, task.id) };
}

/** Says what a task is waiting for, given that something holds it up. */
export function holdUps(sql: Sql, task: TaskSummary): string {
  const { ids, blocked } = waitsFor(sql, task, Infinity);
  const named = listSome(ids.map(taskId), 5);
  if (blocked === undefined) return `it has open subtasks (${named})`;
  const who = blocked === task.id ? "it" : `its ancestor ${taskId(blocked)}`;
  return `${who} is blocked by ${named}`;
}
