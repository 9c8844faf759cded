import type { ExportedTask } from "../../model/import.ts";
import { guarded, listCell } from "./cells.ts";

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
