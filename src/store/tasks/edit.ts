import { Refusal } from "../../model/failure.ts";
import type { InputContext, ListField, MapField, TextMap } from "../../model/field-kinds.ts";
import { badArgument } from "../../model/parse.ts";
import {
  BLANK,
  type Edit,
  FIELD_NAMES,
  FIELDS,
  type FieldName,
  type Fields,
  type NewTask,
} from "../../model/task-fields.ts";
import { quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { resolveAssignee } from "./assignees.ts";
import { type LinkResolver, linkResolver, linksNamed, resolveReference } from "./links.ts";
import { LIST_NAMES, requireTask } from "./task.ts";

// Turns a caller's arguments into a task's fields, by the table in model/task-fields.ts.

/** The arguments of an `Edit`, by their names. */
type Sent = Record<string, unknown> & Pick<Edit, "clear">;

export function editedFields(
  tx: Writing,
  current: Fields,
  edit: Sent,
  resolveLink = linkResolver(tx.sql),
): Fields {
  const context: InputContext = {
    timezone: tx.settings.timezone,
    resolveAssignee: (name, role) => resolveAssignee(tx, name, role),
    resolveLink,
    resolveReference: (name) => resolveReference(tx.sql, name, resolveLink),
    linksNamed: (links, name) => linksNamed(tx.sql, links, name),
  };
  const fields: Record<string, unknown> = {};
  for (const name of FIELD_NAMES) fields[name] = editedValue(name, current[name], edit, context);
  noticeJoinedLabels(tx, itemsOf(edit.add_labels));
  // Each value has come from its own field's entry in the table.
  return fields as Fields;
}

function noticeJoinedLabels({ change: { notices } }: Writing, labels: unknown[]): void {
  const joined = labels.map(String).find((label) => label.includes(","));
  if (joined === undefined) return;
  const parts = joined.split(",").map((part) => part.trim());
  const notice = `${quote(joined)} was stored as one label. For several, send a list: ${quote(parts)}.`;
  if (notices.length < 3 && !notices.includes(notice)) notices.push(notice);
}

/** The fields of a new task, whose lists are given whole. */
export function newFields(tx: Writing, task: NewTask, resolveLink?: LinkResolver): Fields {
  const edit: Sent = { ...task };
  for (const name of LIST_NAMES) edit[`add_${name}`] = task[name];
  return editedFields(tx, BLANK, edit, resolveLink);
}

function editedValue(name: FieldName, current: unknown, edit: Sent, context: InputContext) {
  const field = FIELDS[name];
  const isCleared = edit.clear?.includes(name);
  if (isCleared && name in edit)
    throw badArgument(name, "is both set and named in clear. Send one or the other.");
  const base = isCleared ? field.blank : current;

  if (field.kind === "map") return editedMap(name, field, entriesOf(base), entriesOf(edit[name]));
  if (field.kind === "single") {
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

export function entriesOf(map: unknown): Map<string, string> {
  return new Map(Object.entries(map ?? {}));
}

/** A map with some keys set. A key whose new value is "" is removed. */
export function editedMap(
  name: FieldName,
  { most }: MapField,
  current: Map<string, string>,
  changes: Map<string, string>,
): TextMap {
  const entries = [...new Map([...current, ...changes])].filter(([, value]) => value !== "");
  if (entries.length <= most) return Object.fromEntries(entries);
  const problem = `holds at most ${most} keys; this would make ${entries.length}. Send a key with an empty value to remove it.`;
  throw new Refusal("limit_exceeded", `A task's ${name} ${problem}`, { argument: name });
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
