import { z } from "zod";
import {
  type Field,
  type ListField,
  list,
  type MapField,
  map,
  type Names,
  type SingleField,
  single,
} from "./field-kinds.ts";
import { LIMITS } from "./limits.ts";
import { line, text } from "./parse.ts";
import { isUrl, LinkName, Metadata } from "./references.ts";
import { Repeat } from "./repeat.ts";
import { Priority, ReviewRule, Status, TaskId, taskId } from "./task.ts";
import { byteLength, fold } from "./text.ts";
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

/** An item of `links` is a URL, or a link to a document. */
export function referenceKey(link: string | Link): string {
  return typeof link === "string" ? link : linkKey(link);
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

const Evidence = z
  .array(z.string().trim())
  .max(LIMITS.checks)
  .refine(
    (texts) => byteLength(texts.join("")) <= LIMITS.pageBytes,
    "must be at most 32 KiB in all. Store a long log as a document, and put its id in add_links",
  );

function unlessEmpty(items: string[]): string[] | undefined {
  return items.length > 0 ? items : undefined;
}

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
  is_project: single({
    stored: z.boolean().default(false),
    blank: false,
    input: z.boolean(),
    shown: z.boolean().optional(),
  }),
  start: single({
    stored: IsoTime.nullable().default(null),
    blank: null,
    input: IsoTime,
    shown: z.string().optional(),
    read: (time, { timezone }) => withOffset(time, timezone),
  }),
  repeat: single({
    stored: Repeat.nullable().default(null),
    blank: null,
    input: Repeat,
    shown: z.string().optional(),
  }),
  links: list({
    // A link to a document is stored as in `docs`, so that it follows a rename.
    stored: z.array(LinkName.refine(isUrl).or(StoredLink)).max(LIMITS.links).default([]),
    blank: [],
    input: z.array(LinkName),
    shown: z.array(z.string()).optional(),
    show(links, names) {
      const shown = links.flatMap((link) =>
        typeof link === "string" ? link : (names.link(link) ?? []),
      );
      return shown.length > 0 ? shown : undefined;
    },
    most: LIMITS.links,
    key: referenceKey,
    read: (name, context) => (isUrl(name) ? name : context.resolveReference(name)),
    find(links, name, context) {
      const toDocuments = links.filter((link): link is Link => typeof link !== "string");
      return isUrl(name) ? [name] : context.linksNamed(toDocuments, name);
    },
  }),
  metadata: map({
    stored: Metadata.default({}),
    blank: {},
    input: Metadata,
    shown: z.record(z.string(), z.string()).optional(),
    show: (metadata) => (Object.keys(metadata).length > 0 ? metadata : undefined),
    most: LIMITS.metadataKeys,
  }),
  checks: list({
    stored: z.array(StoredName).max(LIMITS.checks).default([]),
    blank: [],
    input: z.array(line(LIMITS.titleCharacters)),
    shown: z.array(z.string()).optional(),
    show: unlessEmpty,
    most: LIMITS.checks,
    key: fold,
  }),
  review: single({
    stored: ReviewRule.nullable().default(null),
    blank: null,
    input: ReviewRule,
    shown: z.string().optional(),
  }),
  paths: list({
    stored: z.array(StoredName).max(LIMITS.paths).default([]),
    blank: [],
    input: z.array(line(LIMITS.docIdCharacters)),
    shown: z.array(z.string()).optional(),
    show: unlessEmpty,
    most: LIMITS.paths,
    key: fold,
  }),

  // These say more of the status, and go with it.
  ask: single({
    stored: StoredName.nullable().default(null),
    blank: null,
    input: line().describe("With waiting: who should answer"),
    shown: z.string().optional(),
    read: (name, context) =>
      /^(none|anyone)$/i.test(name) ? null : context.resolveAssignee(name, "name"),
    show: (stored, names) => (stored === null ? undefined : names.assignee(stored)),
  }),
  evidence: single({
    // One text for each check, in order. That of a check which was added later is "".
    stored: Evidence.default([]),
    blank: [],
    input: Evidence.describe("With completed: one text for each check, in order"),
    shown: z.array(z.string()).optional(),
    show: unlessEmpty,
  }),
  waiting_for: single({
    // Any other task that is waiting waits for an answer.
    stored: z.literal("review").nullable().default(null),
    blank: null,
    input: z.never(),
    shown: z.string().optional(),
  }),
  rejections: single({
    stored: z.int().min(0).default(0),
    blank: 0,
    input: z.never(),
    shown: z.int().optional(),
    show: (count) => count || undefined,
  }),
};

/** A new task is given none of these, and an earlier version does not bring them back. */
const STATUS_FIELDS = ["status", "ask", "evidence", "waiting_for", "rejections"] as const;
/** Only a submission or a verdict sets these. */
const REVIEW_FIELDS = ["waiting_for", "rejections"] as const;

// The rest of this file is derived from the table.

type Table = typeof TABLE;
export type FieldName = keyof Table;
export type ListName = {
  [Name in FieldName]: Table[Name]["kind"] extends "list" ? Name : never;
}[FieldName];
export type Fields = { [Name in FieldName]: Table[Name]["blank"] };

/** The table as code that treats every field alike sees it. */
export const FIELDS: Record<
  FieldName,
  (SingleField & { kind: "single" }) | (ListField & { kind: "list" }) | (MapField & { kind: "map" })
> = TABLE;

// Object.keys forgets that these are the table's keys.
export const FIELD_NAMES = Object.keys(TABLE) as FieldName[];

export function isFieldName(name: string): name is FieldName {
  return Object.hasOwn(TABLE, name);
}

export function goesWithStatus(name: string): boolean {
  return STATUS_FIELDS.some((field) => field === name);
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
  return value === null || value === false || value === "" ? undefined : value;
}

type Arguments = { [Name in FieldName]: z.ZodOptional<Table[Name]["input"]> };
type ListEdits = { [Name in ListName as `add_${Name}` | `remove_${Name}`]: Arguments[Name] };

const STARTING_FIELDS = fromFields<Omit<Arguments, (typeof STATUS_FIELDS)[number]>>((name) =>
  goesWithStatus(name) ? [] : [[name, FIELDS[name].input.optional()]],
);

/** What a new task may be given. */
export const NEW_TASK_ARGUMENTS = { ...STARTING_FIELDS, title: TABLE.title.input };
export type NewTask = z.output<z.ZodObject<typeof NEW_TASK_ARGUMENTS>>;

/** The arguments that change a task's fields. */
export const EDIT_ARGUMENTS = {
  ...fromFields<Omit<Arguments, ListName | (typeof REVIEW_FIELDS)[number]> & ListEdits>((name) => {
    if (REVIEW_FIELDS.some((field) => field === name)) return [];
    const names = FIELDS[name].kind === "list" ? [`add_${name}`, `remove_${name}`] : [name];
    return names.map((argument) => [argument, FIELDS[name].input.optional()]);
  }),
  clear: z
    .array(z.enum(FIELD_NAMES.filter((name) => !FIELDS[name].required && !goesWithStatus(name))))
    .optional(),
};
export type Edit = z.output<z.ZodObject<typeof EDIT_ARGUMENTS>>;
