import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import {
  BLANK,
  type Edit,
  FIELD_NAMES,
  FIELDS,
  type FieldName,
  type Fields,
  type InputContext,
  type ListField,
  type NewTask,
} from "../../model/task-fields.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { resolveAssignee } from "./assignees.ts";
import { linksNamed, resolveLink } from "./links.ts";
import { LIST_NAMES, requireTask } from "./task.ts";

// Turns a caller's arguments into a task's fields, by the table in model/task-fields.ts.

/** The arguments of an `Edit`, by their names. */
type Sent = Record<string, unknown> & Pick<Edit, "clear">;

export function editedFields(tx: Writing, current: Fields, edit: Sent): Fields {
  const context: InputContext = {
    timezone: tx.settings.timezone,
    resolveAssignee: (name) => resolveAssignee(tx, name),
    resolveLink: (name) => resolveLink(tx.sql, name),
    linksNamed: (links, name) => linksNamed(tx.sql, links, name),
  };
  const fields: Record<string, unknown> = {};
  for (const name of FIELD_NAMES) fields[name] = editedValue(name, current[name], edit, context);
  // Each value has come from its own field's entry in the table.
  return fields as Fields;
}

/** The fields of a new task, whose lists are given whole. */
export function newFields(tx: Writing, task: NewTask): Fields {
  const edit: Sent = { ...task };
  for (const name of LIST_NAMES) edit[`add_${name}`] = task[name];
  return editedFields(tx, BLANK, edit);
}

function editedValue(name: FieldName, current: unknown, edit: Sent, context: InputContext) {
  const field = FIELDS[name];
  const isCleared = edit.clear?.includes(name);
  if (isCleared && name in edit)
    throw badArgument(name, "is both set and named in clear. Send one or the other.");
  const base = isCleared ? field.blank : current;

  if (!field.isList) {
    if (edit[name] === undefined) return base;
    return field.read ? field.read(edit[name], context) : edit[name];
  }
  const items = itemsOf(base);
  const added = itemsOf(edit[`add_${name}`]).map((sent) => field.read?.(sent, context) ?? sent);
  const removed = itemsOf(edit[`remove_${name}`]).flatMap(
    (sent) => field.find?.(items, sent, context) ?? [sent],
  );
  return editedList(name, field, items, added, removed);
}

export function itemsOf(list: unknown): unknown[] {
  return Array.isArray(list) ? list : [];
}

/** A list with some items added and others removed. No item is in it twice. */
export function editedList<Item>(
  name: FieldName,
  { key, most }: Pick<ListField<Item>, "key" | "most">,
  current: Item[],
  added: Item[],
  removed: Item[] = [],
): Item[] {
  if (added.length + removed.length === 0) return current;
  const removedKeys = new Set(removed.map(key));
  if (added.some((item) => removedKeys.has(key(item)))) {
    const message = `add_${name} and remove_${name} have an item in common. Send it in only one.`;
    const summary = "The same item cannot be both added and removed.";
    throw new Refusal("invalid_argument", message, { argument: `add_${name}`, summary });
  }
  const items = new Map<string, Item>();
  for (const item of [...current, ...added]) {
    if (!removedKeys.has(key(item)) && !items.has(key(item))) items.set(key(item), item);
  }
  if (items.size <= most) return [...items.values()];
  const problem = `holds at most ${most}; this would make ${items.size}. Remove some first.`;
  throw new Refusal("limit_exceeded", `A task's ${name} ${problem}`, {
    argument: `add_${name}`,
    summary: `That list ${problem}`,
  });
}

/** Refuses arguments that name a task which does not exist. */
export function requireNamedTasks(sql: Sql, sent: Record<string, unknown>): void {
  for (const name of FIELD_NAMES) {
    if (!FIELDS[name].refersToTasks) continue;
    const ids = [sent[name] ?? sent[`add_${name}`] ?? []].flat();
    for (const id of ids) requireTask(sql, Number(id));
  }
}
