import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { type Status, taskId } from "../../model/task.ts";
import { fold, quote } from "../../model/text.ts";
import { withOffset } from "../../model/time.ts";
import type { Writing } from "../context.ts";
import { addNote } from "./notes.ts";
import { insertTask, saveTask } from "./save.ts";
import { BLANK, type Fields, requireTask, type Task } from "./task.ts";
import { taskView } from "./view.ts";

export const CLEARABLE = ["description", "assignee", "due", "labels"] as const;

export interface Edit {
  title?: string;
  description?: string;
  status?: Status;
  priority?: number;
  assignee?: string;
  due?: string;
  add_labels?: string[];
  remove_labels?: string[];
  clear?: (typeof CLEARABLE)[number][];
}

export interface NewTask extends Pick<Edit, "description" | "priority" | "assignee" | "due"> {
  title: string;
  labels?: string[];
}

export interface Update extends Edit {
  note?: string;
  expected_version?: number;
}

export function createTask(tx: Writing, { labels, ...fields }: NewTask): Task {
  return insertTask(tx, edited(tx, BLANK, { ...fields, add_labels: labels }));
}

export function updateTask(tx: Writing, id: number, update: Update): Task {
  const task = requireTask(tx.sql, id);
  if (update.expected_version !== undefined && update.expected_version !== task.version) {
    throw new Refusal(
      "conflict",
      `${taskId(id)} is at version ${task.version}, not ${update.expected_version}. If your change still applies, repeat it with expected_version ${task.version}. It is now: ${JSON.stringify(taskView(task))}`,
    );
  }
  const note = update.note === undefined ? undefined : addNote(tx, id, update.note);
  const notes = task.notes + (note === undefined ? 0 : 1);
  return saveTask(tx, task, { ...edited(tx, task, update), notes }, "updated", { note });
}

function edited(tx: Writing, current: Fields, edit: Edit): Fields {
  const base = { ...current };
  for (const name of edit.clear ?? []) {
    if (name !== "labels" && edit[name] !== undefined) {
      const message = `${name} is both set and named in clear. Send one or the other.`;
      throw new Refusal("invalid_argument", message);
    }
    Object.assign(base, { [name]: BLANK[name] });
  }
  return {
    title: edit.title ?? base.title,
    description: edit.description ?? base.description,
    status: edit.status ?? base.status,
    priority: edit.priority ?? base.priority,
    assignee: edit.assignee === undefined ? base.assignee : assigneeName(tx, edit.assignee),
    due: edit.due === undefined ? base.due : withOffset(edit.due, tx.settings.timezone),
    labels: editedList("labels", base.labels, edit.add_labels, edit.remove_labels, fold),
  };
}

/** The words that `list_tasks` filters by mean the same when written. */
function assigneeName(tx: Writing, name: string): string | null {
  if (fold(name) === "me") return tx.actor.name;
  return fold(name) === "none" ? null : name;
}

function editedList<Item>(
  name: "labels",
  current: Item[],
  add: Item[] = [],
  remove: Item[] = [],
  keyOf: (item: Item) => unknown,
): Item[] {
  const removed = new Set(remove.map(keyOf));
  const both = add.find((item) => removed.has(keyOf(item)));
  if (both !== undefined) {
    const message = `${quote(both)} is in both add_${name} and remove_${name}. Send it in one.`;
    throw new Refusal("invalid_argument", message);
  }
  const items = new Map<unknown, Item>();
  for (const item of [...current, ...add]) {
    if (!removed.has(keyOf(item)) && !items.has(keyOf(item))) items.set(keyOf(item), item);
  }
  if (items.size > LIMITS[name]) {
    const message = `A task holds at most ${LIMITS[name]} ${name}; this would make ${items.size}. Remove some first.`;
    throw new Refusal("limit_exceeded", message);
  }
  return [...items.values()];
}
