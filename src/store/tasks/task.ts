import { Refusal } from "../../model/failure.ts";
import { type Status, taskId } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import { iso, resolveMoment } from "../../model/time.ts";
import type { Sql } from "../sql.ts";

/** The fields that callers set, and that history records. */
export interface Fields {
  title: string;
  description: string;
  status: Status;
  priority: number;
  labels: string[];
  assignee: string | null;
  due: string | null;
}

export interface Task extends Fields {
  id: number;
  version: number;
  created_at: number;
  updated_at: number;
  completed_at: number | null;
  completed_by: string | null;
  deleted_at: number | null;
  purged_at: number | null;
  last_entry: number;
  /** How many it has. Most have none, and are then read in one query. */
  notes: number;
}

export const BLANK: Fields = {
  title: "",
  description: "",
  status: "pending",
  priority: 1,
  labels: [],
  assignee: null,
  due: null,
};

/** Every column but the description, which lists leave unread. */
export const BRIEF_COLUMNS = `id, version, status, priority, title, labels, assignee, due,
  created_at, updated_at, completed_at, completed_by, deleted_at, purged_at, last_entry, notes`;

export type Brief = Omit<Task, "description">;
export type Stored<Shape> = Omit<Shape, "labels"> & { labels: string };

export function fromRow<Row extends Stored<Brief>>(row: Row) {
  return { ...row, labels: JSON.parse(row.labels) };
}

/** A task as its row, with the derived columns that the indexes need. */
export function toRow(task: Task) {
  return {
    ...task,
    labels: JSON.stringify(task.labels),
    assignee_key: task.assignee && fold(task.assignee),
    due_at: task.due === null ? null : resolveMoment(task.due, 0, "UTC"),
  };
}

/** Finds a task in the trash too. */
export function loadTask(sql: Sql, id: number): Task | undefined {
  const row = sql.first<Stored<Task>>(
    `SELECT ${BRIEF_COLUMNS}, description FROM tasks WHERE id = ?`,
    id,
  );
  return row && fromRow(row);
}

export function requireTask(sql: Sql, id: number): Task {
  const task = loadTask(sql, id);
  if (task?.deleted_at === null) return task;
  throw missingTask(id, task);
}

export function missingTask(id: number, task: Task | undefined): Refusal {
  let state = "does not exist";
  if (task?.purged_at) state = "was permanently deleted";
  else if (task) state = `was moved to the trash at ${iso(task.deleted_at)}`;
  return new Refusal("not_found", `${taskId(id)} ${state}. list_tasks shows the tasks that exist.`);
}
