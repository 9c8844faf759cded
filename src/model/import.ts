import { z } from "zod";
import { type BatchPreview, CORRECTIONS, ImportPreview } from "./import-preview.ts";
import { line, strict } from "./parse.ts";
import { type ReviewRule, type Status, taskId } from "./task.ts";
import type { ShownFields } from "./task-fields.ts";

const BACKLOG_FORMATS = [
  "beads",
  "taskmaster",
  "github",
  "linear",
  "jira",
  "todoist",
  "asana",
  "trello",
  "backlog.md",
  "csv",
  "xlsx",
] as const;
export type BacklogFormat = (typeof BACKLOG_FORMATS)[number];

export const Charset = line(40).optional().describe("The text's encoding, if it cannot be told");

export const ImportOptions = strict({
  dry_run: z.boolean().optional().describe("Only report what would happen"),
  format: z.enum([...BACKLOG_FORMATS, "docket"]).optional(),
  charset: Charset,
  date_order: z.enum(["dmy", "mdy"]).optional().describe("How to read a date such as 03/04/2026"),
  source: line().optional().describe("A name that keeps this backlog's ids apart from another's"),
  ...CORRECTIONS,
});
export type ImportOptions = z.infer<typeof ImportOptions>;

/** A link that does not lead to a row of the file. */
export interface LooseLink {
  role: "parent" | "blocker";
  /** As the file spells it, or "" if it has been dropped with a warning already. */
  name: string;
  /** The keys under which an earlier import may hold the task, likeliest first. */
  keys: string[];
}

/** Of a row without an id, the part of its key that stands for its title. */
export function titleKeyOf(key: string): string | undefined {
  return /^~[0-9a-z]+\//.exec(key)?.[0];
}

/** The source of a file that names none. */
export const DEFAULT_SOURCE = "default";

/** The formats of one family share their ids: a sheet is the same backlog however it is saved or read. */
export function familyOf(format: BacklogFormat): BacklogFormat {
  return format === "xlsx" || format === "asana" ? "csv" : format;
}

const IMPORT_KEY = new RegExp(`^(.*?):(${BACKLOG_FORMATS.join("|")}):(.*)$`, "s");

/** An imported task is stored under `source:family:key`, where the key is its row's. */
export function splitImportKey(key: string) {
  const [, source = "", family = "", rowKey = ""] = IMPORT_KEY.exec(key) ?? [];
  return { source, family, rowKey };
}

/** The id that a row's key was made from, unless the task has that same id here. */
export function sourceIdOf(rowKey: string, task: number): string | null {
  if (rowKey.startsWith("~") || rowKey === taskId(task)) return null;
  // The key of a row that repeats an id ends in its count.
  return rowKey.replace(/~\d+$/, "") || null;
}

/** A task from another tool, within all our limits. Times are milliseconds since 1970. */
export interface ImportedTask {
  /** Where a person finds it in the file, from 1. */
  row: number;
  /** Unique in the file, and the same each time the backlog is exported. */
  key: string;
  /** What it shares with other rows, if it has no id. */
  repeats?: "title" | "title and parent" | undefined;
  /** The number of its id, in a sheet with ids such as T-12. */
  number?: number | undefined;
  title: string;
  description: string;
  status: Status;
  priority: number;
  labels: string[];
  assignee: string | null;
  /** An ISO date, or a date-time with an offset. */
  due: string | null;
  /** Links are keys of tasks that come earlier. */
  parent: string | null;
  blocked_by: string[];
  loose?: LooseLink[] | undefined;
  /** Links to documents, as `create_task` takes them. */
  docs: string[];
  own?: OwnFields | undefined;
  created_at?: number | undefined;
  updated_at?: number | undefined;
  completed_at?: number | undefined;
  notes: { author: string; at?: number | undefined; text: string }[];
}

/** As much of a row as it takes to match it by its id. */
export type RowIdentity = Pick<ImportedTask, "key" | "title" | "number" | "created_at">;

/** How many rows match an earlier import by their ids, and how many of those have another title. */
export interface Retitling {
  matched: number;
  retitled: number;
  example?: { id: string; from: string; to: string };
}

/** The fields that few sources have. One is left out if the file says nothing about it. */
export interface OwnFields {
  is_project?: boolean;
  /** As `due`. */
  start?: string | null;
  repeat?: string | null;
  /** As `create_task` takes them. */
  links?: string[];
  metadata?: Record<string, string>;
  checks?: string[];
  review?: ReviewRule | null;
  paths?: string[];
  /** These four are only for a new task. */
  source_id?: string | null;
  ask?: string | null;
  evidence?: string[];
  waiting_for?: "review" | null;
}

/** The fields that a file may have no column for, and so says nothing about. */
export type ImportedField = keyof Pick<
  ImportedTask,
  | "description"
  | "status"
  | "priority"
  | "labels"
  | "assignee"
  | "due"
  | "parent"
  | "blocked_by"
  | "docs"
>;

export const ImportWarning = z.object({ row: z.int(), message: z.string() });
export type ImportWarning = z.infer<typeof ImportWarning>;

const COUNTS = { created: z.int(), updated: z.int(), unchanged: z.int() };

export const ImportResult = z.object({
  format: z.string(),
  dry_run: z.boolean().optional(),
  ...COUNTS,
  documents: z.int().optional().describe("Of a restore"),
  change: z.int().optional().describe("What undo takes; absent if nothing changed"),
  warnings: z.array(ImportWarning).describe("The first 200"),
  warning_count: z.int(),
  preview: ImportPreview.optional().describe("Of a backlog's dry run"),
});
export type ImportResult = z.infer<typeof ImportResult>;

export const JobView = z.object({
  format: z.string(),
  state: z.enum(["running", "interrupted", "finished"]),
  done: z.int().describe("Tasks; or, of a restore, lines"),
  total: z.int().optional(),
  change: z.int().optional(),
  started_at: z.string(),
  updated_at: z.string(),
});
export type JobView = z.infer<typeof JobView>;

/** What holds for a whole file that the Worker has checked. */
export interface ImportPlan {
  format: BacklogFormat;
  /** The same for the same file, read the same way. */
  fingerprint: string;
  total: number;
  /** Put before each task's key. */
  source: string;
  absent: ImportedField[];
  /** Whether a task's blockers are named in their own rows, which the file may lack. */
  addsBlockers: boolean;
  timezone: string;
}

/** The next tasks of a plan. Without a job, it is a dry run. */
export interface ImportBatch {
  plan: ImportPlan;
  job: number | undefined;
  offset: number;
  tasks: ImportedTask[];
  /** The ids of the tasks in earlier batches that these link to. */
  known: [key: string, id: number][];
  /** The ids of the tasks in earlier batches that have the titles of these, and no id either. */
  namesakes: number[];
  /** Whether the first batch showed the file to be this workspace's own sheet. */
  own: boolean | undefined;
}

export interface BatchResult extends Record<keyof typeof COUNTS, number> {
  /** For each task: its id, which is negative if only a dry run has made it. */
  ids: number[];
  own: boolean;
  warnings: ImportWarning[];
  change: number | undefined;
  preview?: BatchPreview | undefined;
}

/** A task as a row of a spreadsheet. */
export interface ExportedTask extends ShownFields {
  id: string;
  source_id: string | null;
  created_at: string;
  updated_at: string;
  completed_at: string | null;
  notes: { author: string; at: string; text: string }[];
}
