import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { line, text } from "./parse.ts";
import { Priority, Status, TaskId, taskId } from "./task.ts";
import { fold } from "./text.ts";
import { IsoTime, withOffset } from "./time.ts";

/**
 * A link as it was made: to a document by its row, and to a section by its name and the headings above it.
 * It never changes, and its anchor says where that text is now. `version` is set only to tell the link
 * from an earlier one to a section that had the same name.
 */
export type Link = [
  document: number,
  section?: string | undefined,
  trail?: string[] | undefined,
  version?: number | undefined,
];

export function linkKey([document, section, , version]: Link): string {
  const prefix = version === undefined ? `${document}` : `${document}@${version}`;
  return section === undefined ? prefix : `${prefix}#${fold(section)}`;
}

/** What a field may ask of the workspace in order to read an argument. */
export interface InputContext {
  timezone: string;
  /** What is stored for an assignee: a member's id, or else a name. */
  resolveAssignee(name: string): string;
  resolveLink(name: string): Link;
  linksNamed(links: Link[], name: string): Link[];
}

/** What a field may ask of the workspace in order to be shown. */
export interface Names {
  /** Returns nothing if the link's document is gone. */
  link(link: Link): string | undefined;
  assignee(stored: string): string;
}

interface Field<Value, Input extends z.ZodType, Shown extends z.ZodType> {
  /** Its value in a row, in the log and in an export. A new field adds `.default()`, for older exports. */
  stored: z.ZodType<Value>;
  /** Its value in a new task, and after `clear`. */
  blank: NoInfer<Value>;
  /** The argument that sets it. */
  input: Input;
  /** Its value in results. History and CSV show the same, as text. */
  shown: Shown;
  /** Needed if the shown value is not the stored one. Null and "" are left out of results. */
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

function single<Value, Input extends z.ZodType, Shown extends z.ZodType>(
  field: SingleField<Value, Input, Shown>,
) {
  return { ...field, isList: false as const };
}

function list<Item, Sent extends z.ZodType, Shown extends z.ZodType>(
  field: ListField<Item, Sent, Shown>,
) {
  return { ...field, input: field.input.max(field.most), isList: true as const };
}

/** A row's id, and a title or a name, as an export may hold them. */
export const StoredId = z.int().min(1).max(999_999_999_999);
export const StoredName = z.string().max(4 * LIMITS.titleCharacters);

export const StoredLink: z.ZodType<Link> = z.tuple([
  StoredId,
  z.string().optional(),
  z.array(z.string()).optional(),
  StoredId.optional(),
]);

/**
 * Every field that callers set on a task. An entry here and a column of the same name are enough for
 * a field to be taken by the task tools, stored, shown, logged, undone, exported and restored.
 */
const TABLE = {
  title: single({
    stored: StoredName,
    blank: "",
    input: line(LIMITS.titleCharacters),
    shown: z.string(),
    required: true,
  }),
  description: single({
    stored: text(),
    blank: "",
    input: text(),
    shown: z.string().optional(),
  }),
  status: single({
    stored: Status,
    blank: "pending",
    input: Status,
    shown: Status,
    required: true,
  }),
  priority: single({
    stored: z.int().min(1).max(5),
    blank: 1,
    input: Priority,
    shown: z.int(),
    required: true,
  }),
  labels: list({
    stored: z.array(StoredName).max(LIMITS.labels),
    blank: [],
    input: z.array(line()),
    shown: z.array(z.string()),
    most: LIMITS.labels,
    key: fold,
  }),
  assignee: single({
    stored: StoredName.nullable(),
    blank: null,
    input: line(),
    shown: z.string().optional(),
    // The words that `list_tasks` filters by mean the same when written.
    read: (name, context) => (fold(name) === "none" ? null : context.resolveAssignee(name)),
    show: (stored, names) => (stored === null ? undefined : names.assignee(stored)),
  }),
  due: single({
    stored: IsoTime.nullable(),
    blank: null,
    input: IsoTime,
    shown: z.string().optional(),
    read: (time, { timezone }) => withOffset(time, timezone),
  }),
  parent_id: single({
    stored: StoredId.nullable(),
    blank: null,
    input: TaskId,
    shown: z.string().optional(),
    show: (id) => (id === null ? undefined : taskId(id)),
    refersToTasks: true,
  }),
  blocked_by: list({
    stored: z.array(StoredId).max(LIMITS.blocked_by),
    blank: [],
    input: z.array(TaskId),
    shown: z.array(z.string()),
    show: (ids) => ids.map(taskId),
    most: LIMITS.blocked_by,
    key: String,
    refersToTasks: true,
  }),
  docs: list({
    stored: z.array(StoredLink),
    blank: [],
    // Each is `spec.md` or `spec.md#Heading`.
    input: z.array(line(2 * LIMITS.docIdCharacters)),
    shown: z.array(z.string()),
    show: (links, names) => links.flatMap((link) => names.link(link) ?? []),
    most: LIMITS.docs,
    key: linkKey,
    read: (name, context) => context.resolveLink(name),
    find: (links, name, context) => context.linksNamed(links, name),
  }),
};

// The rest of this file is derived from the table.

type Table = typeof TABLE;
export type FieldName = keyof Table;
export type ListName = {
  [Name in FieldName]: Table[Name]["isList"] extends true ? Name : never;
}[FieldName];
export type Fields = { [Name in FieldName]: Table[Name]["blank"] };

/** The table as code that treats every field alike sees it. */
export const FIELDS: Record<
  FieldName,
  (SingleField & { isList: false }) | (ListField & { isList: true })
> = TABLE;

// Object.keys forgets that these are the table's keys.
export const FIELD_NAMES = Object.keys(TABLE) as FieldName[];

export function isFieldName(name: string): name is FieldName {
  return Object.hasOwn(TABLE, name);
}

/** An object with the entries that each field gives. The compiler cannot follow that, so the caller states its type. */
function fromFields<Shape>(entriesOf: (name: FieldName) => [string, unknown][]): Shape {
  return Object.fromEntries(FIELD_NAMES.flatMap(entriesOf)) as Shape;
}

export const BLANK = fromFields<Fields>((name) => [[name, FIELDS[name].blank]]);

export const STORED_FIELDS = fromFields<{ [Name in FieldName]: Table[Name]["stored"] }>((name) => [
  [name, FIELDS[name].stored],
]);

export const SHOWN_FIELDS = fromFields<{ [Name in FieldName]: Table[Name]["shown"] }>((name) => [
  [name, FIELDS[name].shown],
]);
export type ShownFields = z.input<z.ZodObject<typeof SHOWN_FIELDS>>;

/** A field's value as results show it. */
export function showField(name: FieldName, value: unknown, names: Names): unknown {
  const { show }: Field<unknown, z.ZodType, z.ZodType> = FIELDS[name];
  if (show) return show(value, names);
  return value === null || value === "" ? undefined : value;
}

type Arguments = { [Name in FieldName]: z.ZodOptional<Table[Name]["input"]> };
type ListEdits = { [Name in ListName as `add_${Name}` | `remove_${Name}`]: Arguments[Name] };

const { status: _, ...STARTING_FIELDS } = fromFields<Arguments>((name) => [
  [name, FIELDS[name].input.optional()],
]);

/** What a new task may be given. */
export const NEW_TASK_ARGUMENTS = { ...STARTING_FIELDS, title: TABLE.title.input };
export type NewTask = z.output<z.ZodObject<typeof NEW_TASK_ARGUMENTS>>;

/** The arguments that change a task's fields. */
export const EDIT_ARGUMENTS = {
  ...fromFields<Omit<Arguments, ListName> & ListEdits>((name) => {
    const names = FIELDS[name].isList ? [`add_${name}`, `remove_${name}`] : [name];
    return names.map((argument) => [argument, FIELDS[name].input.optional()]);
  }),
  clear: z.array(z.enum(FIELD_NAMES.filter((name) => !FIELDS[name].required))).optional(),
};
export type Edit = z.output<z.ZodObject<typeof EDIT_ARGUMENTS>>;
