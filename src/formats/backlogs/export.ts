import type { Status } from "../../model/task.ts";
import { guarded, listCell } from "./cells.ts";

export interface ExportedTask {
  id: string;
  title: string;
  description: string;
  status: Status;
  priority: number;
  labels: string[];
  assignee: string | null;
  due: string | null;
  parent_id: string | null;
  blocked_by: string[];
  docs: string[];
  created_at: string;
  updated_at: string;
  completed_at: string | null;
  notes: { author: string; at: string; text: string }[];
}

const COLUMNS = [
  "id",
  "title",
  "description",
  "status",
  "priority",
  "labels",
  "assignee",
  "due",
  "parent_id",
  "blocked_by",
  "docs",
  "created_at",
  "updated_at",
  "completed_at",
  "notes",
] as const satisfies (keyof ExportedTask)[];

/** Excel takes a file for UTF-8 only if it starts with a byte order mark. */
export const CSV_HEADER: string = `\uFEFF${COLUMNS.join(",")}\r\n`;

export function csvRow(task: ExportedTask): string {
  const cells = {
    ...task,
    labels: listCell(task.labels),
    blocked_by: listCell(task.blocked_by),
    docs: listCell(task.docs),
    notes: task.notes.length > 0 ? JSON.stringify(task.notes, ["author", "at", "text"]) : "",
  };
  return `${COLUMNS.map((name) => quoted(guarded(`${cells[name] ?? ""}`))).join(",")}\r\n`;
}

function quoted(cell: string): string {
  return /[",;\t\r\n]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
