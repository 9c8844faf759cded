import type { ExportedTask } from "../../model/import.ts";
import { isObject } from "../../model/parse.ts";
import { FIELD_NAMES } from "../../model/task-fields.ts";
import { guarded, listCell } from "./cells.ts";

/** Programs may read columns by their place, so the fields that follow `docs` come after `notes`. */
const FIRST_FIELDS = FIELD_NAMES.indexOf("docs") + 1;

const COLUMNS = [
  "id",
  ...FIELD_NAMES.slice(0, FIRST_FIELDS),
  "created_at",
  "updated_at",
  "completed_at",
  "notes",
  ...FIELD_NAMES.slice(FIRST_FIELDS).filter((name) => name !== "rejections"),
  "source_id",
] as const;

/** Excel takes a file for UTF-8 only if it starts with a byte order mark. */
export const CSV_HEADER: string = `\uFEFF${COLUMNS.join(",")}\r\n`;

export function csvRow(task: ExportedTask): string {
  const notes = task.notes.length > 0 ? JSON.stringify(task.notes, ["author", "at", "text"]) : "";
  const cells = COLUMNS.map((name) => {
    const value = name === "notes" ? notes : task[name];
    if (isObject(value)) return JSON.stringify(value);
    return Array.isArray(value) ? listCell(value) : `${value ?? ""}`;
  });
  return `${cells.map((cell) => quoted(guarded(cell))).join(",")}\r\n`;
}

function quoted(cell: string): string {
  return /[",;\t\r\n]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
