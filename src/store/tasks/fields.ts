import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Status } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import { withOffset } from "../../model/time.ts";
import type { Writing } from "../context.ts";
import { linkKey, linksNamed, resolveLink } from "./links.ts";
import { BLANK, type Fields } from "./task.ts";

export const CLEARABLE = [
  "description",
  "assignee",
  "due",
  "parent_id",
  "labels",
  "blocked_by",
  "docs",
] as const;

export interface Edit {
  title?: string;
  description?: string;
  status?: Status;
  priority?: number;
  assignee?: string;
  due?: string;
  parent_id?: number;
  add_labels?: string[];
  remove_labels?: string[];
  add_blocked_by?: number[];
  remove_blocked_by?: number[];
  add_docs?: string[];
  remove_docs?: string[];
  clear?: (typeof CLEARABLE)[number][];
}

/** The fields that a caller's edit leads to. */
export function edited(tx: Writing, current: Fields, edit: Edit): Fields {
  const base = { ...current };
  for (const name of edit.clear ?? []) {
    if (name in edit) {
      const message = `${name} is both set and named in clear. Send one or the other.`;
      throw new Refusal("invalid_argument", message);
    }
    Object.assign(base, { [name]: BLANK[name] });
  }
  const addedDocs = edit.add_docs?.map((link) => resolveLink(tx.sql, link));
  const removedDocs = edit.remove_docs?.flatMap((link) => linksNamed(tx.sql, base.docs, link));
  return {
    title: edit.title ?? base.title,
    description: edit.description ?? base.description,
    status: edit.status ?? base.status,
    priority: edit.priority ?? base.priority,
    assignee: edit.assignee === undefined ? base.assignee : assigneeName(tx, edit.assignee),
    due: edit.due === undefined ? base.due : withOffset(edit.due, tx.settings.timezone),
    parent_id: edit.parent_id ?? base.parent_id,
    labels: editedList("labels", base.labels, edit.add_labels, edit.remove_labels),
    blocked_by: editedList(
      "blocked_by",
      base.blocked_by,
      edit.add_blocked_by,
      edit.remove_blocked_by,
    ),
    docs: editedList("docs", base.docs, addedDocs, removedDocs),
  };
}

/** The words that `list_tasks` filters by mean the same when written. */
function assigneeName(tx: Writing, name: string): string | null {
  if (fold(name) === "me") return tx.actor.name;
  return fold(name) === "none" ? null : name;
}

export type ListName = "labels" | "blocked_by" | "docs";
export type ListItem = Fields[ListName][number];

export function itemKey(item: ListItem): string {
  return typeof item === "object" ? linkKey(item) : fold(`${item}`);
}

export function editedList<Item extends ListItem>(
  name: ListName,
  current: Item[],
  add: Item[] = [],
  remove: Item[] = [],
) {
  if (add.length + remove.length === 0) return current;
  const removed = new Set(remove.map(itemKey));
  if (add.some((item) => removed.has(itemKey(item)))) {
    const message = `add_${name} and remove_${name} have an item in common. Send it in only one.`;
    throw new Refusal("invalid_argument", message);
  }
  const items = new Map<string, Item>();
  for (const item of [...current, ...add]) {
    const key = itemKey(item);
    if (!removed.has(key) && !items.has(key)) items.set(key, item);
  }
  if (items.size > LIMITS[name]) {
    const message = `A task's ${name} holds at most ${LIMITS[name]}; this would make ${items.size}. Remove some first.`;
    throw new Refusal("limit_exceeded", message);
  }
  return [...items.values()];
}
