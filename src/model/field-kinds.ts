import type { z } from "zod";
import type { Link } from "./task-fields.ts";

// The kinds of field that a task can have. task-fields.ts has the fields themselves.

/** What a field may ask of the workspace in order to read an argument. */
export interface InputContext {
  timezone: string;
  /** What is stored for an assignee: a member's id, or else a name. */
  resolveAssignee(name: string, role?: string): string;
  resolveLink(name: string): Link;
  /** As `resolveLink`, where a URL would have done too. */
  resolveReference(name: string): Link;
  linksNamed(links: Link[], name: string): Link[];
}

/** What a field may ask of the workspace in order to be shown. */
export interface Names {
  /** Returns nothing if the link's document is gone. */
  link(link: Link): string | undefined;
  assignee(stored: string): string;
}

export interface Field<Value, Input extends z.ZodType, Shown extends z.ZodType> {
  /** Its value in a row, in the log and in an export. A new field adds `.default()`, for older exports. */
  stored: z.ZodType<Value>;
  /** Its value in a new task, and after `clear`. */
  blank: NoInfer<Value>;
  /** The argument that sets it. */
  input: Input;
  /** Its value in results. History and CSV show the same, as text. */
  shown: Shown;
  /** Needed if the shown value is not the stored one. Null, false and "" are left out of results. */
  show?(value: NoInfer<Value>, names: Names): z.input<Shown>;
  /** It always has a value, so `clear` does not take it. */
  required?: true;
  /** It holds task ids, and each must be of a task that exists. */
  refersToTasks?: true;
}

export interface SingleField<
  Value = unknown,
  Input extends z.ZodType = z.ZodType,
  Shown extends z.ZodType = z.ZodType,
> extends Field<Value, Input, Shown> {
  /** Needed if the stored value is not the argument as it was sent. */
  read?(sent: z.output<Input>, context: InputContext): NoInfer<Value>;
}

/** A list is edited with `add_` and `remove_` arguments, and undone item by item. */
export interface ListField<
  Item = unknown,
  Sent extends z.ZodType = z.ZodType,
  Shown extends z.ZodType = z.ZodType,
> extends Field<Item[], z.ZodArray<Sent>, Shown> {
  most: number;
  /** Two items with one key are the same item. */
  key(item: NoInfer<Item>): string;
  /** Needed if a stored item is not the one that was sent. */
  read?(sent: z.output<Sent>, context: InputContext): NoInfer<Item>;
  /** Needed with `read`: the items that one which was sent for removal means. */
  find?(items: NoInfer<Item>[], sent: z.output<Sent>, context: InputContext): NoInfer<Item>[];
}

export type TextMap = Record<string, string>;

export interface MapField<Input extends z.ZodType = z.ZodType, Shown extends z.ZodType = z.ZodType>
  extends Field<TextMap, Input, Shown> {
  most: number;
}

export function single<Value, Input extends z.ZodType, Shown extends z.ZodType>(
  field: SingleField<Value, Input, Shown>,
) {
  return { ...field, kind: "single" as const };
}

export function list<Item, Sent extends z.ZodType, Shown extends z.ZodType>(
  field: ListField<Item, Sent, Shown>,
) {
  return { ...field, input: field.input.max(field.most), kind: "list" as const };
}

/** A map of texts. An update merges into it, an empty value removes its key, and it is undone key by key. */
export function map<Input extends z.ZodType, Shown extends z.ZodType>(
  field: MapField<Input, Shown>,
) {
  return { ...field, kind: "map" as const };
}
