import type { ToolArguments } from "../../client/client.ts";
import type { ShownFields } from "../../model/task-fields.ts";

/** The fields that a new task and a stored one are both edited with. */
export type Values = Omit<ShownFields, "title" | "description" | "status">;
export type Edit = Omit<ToolArguments<"update_task">, "task_id">;

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Applies an edit to a task that is not stored yet, as the server would to one that is. */
export function edited<Task extends Values>(
  task: Task,
  { clear = [], metadata, ...edit }: Edit,
): Task {
  const changes = new Map<string, unknown>();
  const before = new Map<string, unknown>(Object.entries(task));
  for (const [argument, value] of Object.entries(edit)) {
    const [, verb, name = argument] = /^(add|remove)_(.+)/.exec(argument) ?? [];
    const items = new Set(itemsOf(before.get(name)));
    const named = new Set(itemsOf(value));
    if (verb === "add") changes.set(name, [...items.union(named)]);
    else if (verb === "remove") changes.set(name, [...items.difference(named)]);
    else changes.set(name, value);
  }
  for (const name of clear) changes.set(name, undefined);
  if (metadata) {
    const merged = Object.entries({ ...task.metadata, ...metadata });
    changes.set("metadata", Object.fromEntries(merged.filter(([, value]) => value !== "")));
  }
  return { ...task, ...Object.fromEntries(changes) };
}
