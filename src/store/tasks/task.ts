import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { isOpen, type ReviewRule, taskId } from "../../model/task.ts";
import { FIELD_NAMES, FIELDS, type Fields, type ListName } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import { iso, resolveMoment } from "../../model/time.ts";
import { anyOf, type Clause, clause, type Sql } from "../sql.ts";
import { signaturesOf } from "./signatures.ts";

export interface Task extends Fields {
  id: number;
  version: number;
  created_at: number;
  updated_at: number;
  completed_at: number | null;
  /** Who completed or submitted it: the agent's name, or else the credential's. */
  completed_by: string | null;
  completed_by_id: string | null;
  /** The credential's name, if `completed_by` is an agent's. */
  completed_by_credential: string | null;
  deleted_at: number | null;
  purged_at: number | null;
  last_entry: number;
  /** Its id in the tool that it was imported from. */
  source_id: string | null;
  /** How many it has. Most have none, which saves a query. */
  notes: number;
  /** 1 while it or an ancestor has an open blocker. readiness.ts keeps this and the next. */
  blocked: number;
  has_open_subtask: number;
  /** The claim that has not ended, though its lease may have run out. */
  claim: number | null;
  holder: string | null;
  /** The credential's name, if `holder` is an agent's. */
  holder_credential: string | null;
  lease_expires_at: number | null;
  /** How many earlier leases in a row ran out. */
  lapses: number;
  /** The task that completing this one made. repeat.ts keeps this and the next. */
  next_occurrence: number | null;
  /** The clock time at which its series began. */
  repeat_origin: string | null;
  /** The nearest project above it. inheritance.ts keeps this and the next two. */
  project: number | null;
  /** The strictest `review` of it and its ancestors. */
  review_rule: ReviewRule | null;
  /** The latest start of it and its ancestors. It may have passed, until a claim clears it. */
  not_before: number | null;
  /** The highest priority that is lent to it, or 0. lending.ts keeps it. */
  lent: number;
  /** How many tasks are under it, at any depth. progress.ts keeps this and the next two. */
  below: number;
  below_done: number;
  below_cancelled: number;
  /** Who may not approve it, and since when. See authors.ts. */
  authors: Record<string, number>;
  /** The agent that it goes back to first, and until when others take other work. See returns.ts. */
  first_for: string | null;
  first_until: number | null;
  /** 0 if it had no subtask or dependent when it was loaded, which saves a query. It is not stored. */
  referenced?: number;
}

export type Completion = Pick<
  Task,
  "completed_at" | "completed_by" | "completed_by_id" | "completed_by_credential"
>;
export const UNFINISHED: Completion = {
  completed_at: null,
  completed_by: null,
  completed_by_id: null,
  completed_by_credential: null,
};
export const UNCLAIMED = {
  claim: null,
  holder: null,
  holder_credential: null,
  lease_expires_at: null,
  lapses: 0,
};

/** What is worked out from other tasks, as it is until then. An export leaves these out. */
export const UNSETTLED = {
  blocked: 0,
  has_open_subtask: 0,
  project: null,
  review_rule: null,
  first_for: null,
  first_until: null,
  not_before: null,
  lent: 0,
  below: 0,
  below_done: 0,
  below_cancelled: 0,
};

/** Lists leave these unread. */
const LONG_NAMES = ["description", "checks", "evidence"] as const;
export type TaskSummary = Omit<Task, (typeof LONG_NAMES)[number]>;

export const SUMMARY_COLUMNS = `id, version, ${FIELD_NAMES.filter((name) => !LONG_NAMES.some((long) => long === name))},
  created_at, updated_at, completed_at, completed_by, completed_by_id, completed_by_credential, deleted_at, purged_at,
  last_entry, source_id, notes, claim, holder, holder_credential, lease_expires_at, lapses, next_occurrence, repeat_origin, authors,
  ${Object.keys(UNSETTLED)}`;

export const LIST_NAMES = FIELD_NAMES.filter(
  (name): name is ListName => FIELDS[name].kind === "list",
);

/** A row holds the lists and maps as JSON, and `is_project` as a number. */
export const JSON_NAMES = [...LIST_NAMES, ...(["metadata", "evidence", "authors"] as const)];
type JsonName = (typeof JSON_NAMES)[number];
export type Stored<Shape> = Omit<Shape, JsonName | "is_project"> &
  Record<JsonName, string> & { is_project: number };

/** Takes over the row, which is cheaper than copying it. */
export function fromRow<Shape extends TaskSummary>(row: Stored<Shape>): Shape {
  const task: Record<JsonName | "is_project", unknown> = row;
  for (const name of JSON_NAMES) {
    if (name in row) task[name] = row[name] === "[]" ? [] : JSON.parse(row[name]);
  }
  task.is_project = row.is_project === 1;
  // Those were all that differed.
  return task as Shape;
}

/** A task as its row, with the derived columns that the indexes need. */
export function toRow({ referenced: _, ...task }: Task) {
  const json = {} as Record<JsonName, string>; // The next line fills it.
  for (const name of JSON_NAMES) json[name] = JSON.stringify(task[name]);
  const due_at = task.due === null ? null : resolveMoment(task.due, 0, "UTC");
  return {
    ...task,
    ...json,
    ...signaturesOf(task),
    is_project: Number(task.is_project),
    has_docs: Number(task.docs.length > 0),
    open_title: isActive(task) ? titleKey(task.title) : null,
    assignee_key: task.assignee && fold(task.assignee),
    completed_by_key: task.completed_by && fold(task.completed_by),
    due_at,
    open_due_at: isActive(task) ? due_at : null,
  };
}

/** What search knows a task by. */
export function wordsOf({ title, source_id, description, labels }: Task) {
  return {
    title: source_id ? `${source_id} ${title}` : title,
    body: [description, ...labels].join("\n"),
  };
}

export function titleKey(title: string): string {
  return fold(title).replace(/\s+/g, " ");
}

export function isActive(task: TaskSummary | undefined): boolean {
  return task?.deleted_at === null && isOpen(task.status);
}

export function isSubmitted(task: Pick<Task, "waiting_for">): boolean {
  return task.waiting_for === "review";
}

/** It has been rejected so often that it waits for a person. */
export function isEscalated(task: TaskSummary): boolean {
  return task.status === "waiting" && !isSubmitted(task) && task.rejections >= LIMITS.rejections;
}

/** Someone has said that the work is done, and it has not been sent back. */
export function isHandedIn(task: TaskSummary): boolean {
  return task.status === "completed" || isSubmitted(task) || isEscalated(task);
}

export function hasLapsed(task: TaskSummary, now: number): boolean {
  return task.lease_expires_at !== null && task.lease_expires_at <= now;
}

export function isStalled(task: TaskSummary, now: number): boolean {
  return hasLapsed(task, now) && task.lapses + 1 >= LIMITS.lapses;
}

/** Whether its own start, or an ancestor's, is still to come. */
export function isScheduled(task: Pick<Task, "not_before">, now: number): boolean {
  return task.not_before !== null && task.not_before > now;
}

export function isReady(task: TaskSummary, now: number): boolean {
  const isAbandoned =
    task.status === "in_progress" && hasLapsed(task, now) && !isStalled(task, now);
  const free = task.status === "pending" || isAbandoned;
  const heldUp = task.blocked || task.has_open_subtask || isScheduled(task, now);
  return free && !heldUp && !task.is_project && task.deleted_at === null;
}

// Nothing is written when a time passes, so two kinds of ready task are not in the lane `ready`.

/** Tests for a task that is ready because its lease has run out. */
export function readyAgain(now: number): Clause {
  const test = `lease_expires_at <= ? AND lapses + 1 < ${LIMITS.lapses} AND ifnull(not_before, 0) <= ?
    AND status = 'in_progress' AND NOT blocked AND NOT has_open_subtask AND NOT is_project`;
  return clause(test, now, now);
}

/** Tests for a task that is ready because its start has come. */
export function readyByNow(now: number): Clause {
  return clause("not_before <= ? AND lane = 'scheduled'", now);
}

/** `isReady`, in SQL. */
export function readyAt(now: number): Clause {
  return anyOf(clause("lane = 'ready'"), readyByNow(now), readyAgain(now));
}

/** `isStalled`, in SQL. */
export function stalledBy(now: number): Clause {
  return clause(`lease_expires_at <= ? AND lapses + 1 >= ${LIMITS.lapses}`, now);
}

export const IS_OPEN = "status IN ('pending', 'in_progress', 'waiting')";

const LOAD = `SELECT ${SUMMARY_COLUMNS}, ${LONG_NAMES},
    EXISTS (SELECT 1 FROM blockers WHERE blocker = ?1) OR EXISTS (SELECT 1 FROM tasks WHERE parent_id = ?1) AS referenced
  FROM tasks WHERE id = ?1`;

/** Finds a task in the trash too. */
export function loadTask(sql: Sql, id: number): Task | undefined {
  const row = sql.first<Stored<Task>>(LOAD, id);
  return row && fromRow<Task>(row);
}

export function loadSummary(sql: Sql, id: number | null): TaskSummary | undefined {
  if (id === null) return undefined;
  const row = sql.first<Stored<TaskSummary>>(
    `SELECT ${SUMMARY_COLUMNS} FROM tasks WHERE id = ?`,
    id,
  );
  return row && fromRow<TaskSummary>(row);
}

/** In the order of the ids. */
export function loadSummaries(sql: Sql, ids: number[]): TaskSummary[] {
  const query = `SELECT ${SUMMARY_COLUMNS} FROM (SELECT value AS wanted FROM json_each(?))
    CROSS JOIN tasks ON id = wanted`;
  return sql.all<Stored<TaskSummary>>(query, JSON.stringify(ids)).map(fromRow<TaskSummary>);
}

/** Those of some tasks that pass a test, in the order given. */
export function tasksPassing(sql: Sql, ids: number[], test: Clause): number[] {
  if (ids.length === 0) return [];
  const query = `SELECT id FROM (SELECT value AS wanted FROM json_each(?))
    CROSS JOIN tasks NOT INDEXED ON id = wanted WHERE ${test.sql}`;
  return JSON.parse(sql.idList(clause(query, JSON.stringify(ids), ...test.values)));
}

export function requireTask(sql: Sql, id: number): Task {
  const task = loadTask(sql, id);
  if (task?.deleted_at === null) return task;
  throw missingTask(id, task);
}

export function missingTask(id: number, task: Task | undefined): Refusal {
  const task_id = taskId(id);
  const advice = "list_tasks shows the tasks that exist.";
  if (!task || task.purged_at) {
    const state = task ? "was permanently deleted" : "does not exist";
    return new Refusal("not_found", `${task_id} ${state}.`, {
      advice,
      reason: "no_such_task",
      task_id,
    });
  }
  const deleted_at = iso(task.deleted_at);
  return new Refusal("not_found", `${task_id} was moved to the trash at ${deleted_at}.`, {
    advice: `restore brings it back, as does undo. ${advice}`,
    reason: "in_trash",
    task_id,
    deleted_at,
  });
}

export function newTask(id: number, fields: Fields, now: number): Task {
  return {
    ...fields,
    ...UNCLAIMED,
    ...UNFINISHED,
    ...UNSETTLED,
    id,
    version: 1,
    created_at: now,
    updated_at: now,
    deleted_at: null,
    purged_at: null,
    last_entry: 0,
    source_id: null,
    notes: 0,
    authors: {},
    next_occurrence: null,
    repeat_origin: null,
  };
}
