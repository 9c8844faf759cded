import { z } from "zod";
import { Status } from "./task.ts";

// How a file will be read: what a dry run shows, and what a caller may send to correct it.

/** What a column of a sheet can be read as. */
export const COLUMN_USES = [
  "id",
  "title",
  "description",
  "status",
  "priority",
  "labels",
  "assignee",
  "due",
  "start",
  "parent",
  "project",
  "blocked_by",
  "blocks",
  "checks",
  "links",
  "docs",
  "notes",
  "created_at",
  "updated_at",
  "completed_at",
  /** Added to the description, under the column's name. */
  "extra",
  "ignore",
] as const;
export type ColumnUse = (typeof COLUMN_USES)[number];

/** The options that correct a reading. Whatever they do not name is read as before. */
export const CORRECTIONS = {
  columns: z
    .record(z.string(), z.enum(COLUMN_USES))
    .optional()
    .describe('JSON: what to read a column as, such as {"Work package":"title"}'),
  statuses: z
    .record(z.string(), Status)
    .optional()
    .describe('JSON: what a status of the file means, such as {"Hotovo":"completed"}'),
  priorities: z
    .record(z.string(), z.int().min(1).max(5))
    .optional()
    .describe('JSON: what a priority of the file means, from 1 to 5, such as {"A":5}'),
};

const ColumnReading = z.object({
  name: z.string().describe("Its heading. Columns with one heading are listed once"),
  use: z.string().describe("A value that `columns` takes, or another field that this format has"),
  example: z.string().optional().describe("The start of its first value"),
});
export type ColumnReading = z.infer<typeof ColumnReading>;

const WORD = {
  value: z.string().describe("As the file has it"),
  rows: z.int(),
  known: z.boolean().describe("False if the value was not understood, and got the default"),
};

/** What the Worker learns by reading the file. */
export const FileReading = z.object({
  encoding: z.string().optional().describe("Of a text file"),
  date_order: z.enum(["dmy", "mdy"]).optional().describe("If any date depends on it"),
  columns: z.array(ColumnReading).describe("Empty unless the file is a table"),
  statuses: z.array(z.object({ ...WORD, status: Status })).describe("The first 100"),
  priorities: z.array(z.object({ ...WORD, priority: z.int() })).describe("The first 100"),
});
export type FileReading = z.infer<typeof FileReading>;

export const PREVIEW_LIMITS = { rows: 10, overwrites: 1000 };

export const PreviewRow = z.object({
  row: z.int(),
  action: z.enum(["create", "update", "unchanged"]),
  id: z.string().optional().describe("The task here that the row is"),
  source_id: z.string().optional(),
  title: z.string(),
  description: z.string().describe("Its start"),
  status: Status,
  priority: z.int(),
  labels: z.array(z.string()),
  assignee: z.string().nullable(),
  due: z.string().nullable(),
  start: z.string().nullable(),
  is_project: z.boolean(),
  parent: z.string().nullable().describe("Its title"),
  blocked_by: z.array(z.string()).describe("Their titles"),
  checks: z.array(z.string()),
  links: z.array(z.string()),
  notes: z.int(),
});
export type PreviewRow = z.infer<typeof PreviewRow>;

export const Overwrite = z.object({
  row: z.int(),
  id: z.string(),
  title: z.string().describe("As it is now"),
  changes: z
    .array(z.object({ field: z.string(), from: z.string(), to: z.string() }))
    .describe("Values are text, and a long one is cut"),
  new_notes: z.int(),
});
export type Overwrite = z.infer<typeof Overwrite>;

export const ImportPreview = FileReading.extend({
  source: z.string().describe("The name that the file's ids are kept under"),
  sources: z.array(z.string()).describe("The names of earlier imports of this format"),
  rows: z.array(PreviewRow).describe("The first 10, as they would be stored"),
  overwrites: z.array(Overwrite).describe("The first 1,000 of the tasks that `updated` counts"),
});
export type ImportPreview = z.infer<typeof ImportPreview>;

/** What the workspace adds to the preview with each batch of rows. */
export type BatchPreview = Pick<ImportPreview, "rows" | "overwrites">;
