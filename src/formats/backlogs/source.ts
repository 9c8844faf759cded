import { Refusal } from "../../model/failure.ts";
import type { BacklogFormat, ImportedField } from "../../model/import.ts";
import type { ColumnReading } from "../../model/import-preview.ts";

/** The fields that a file says nothing about, given whether it has each of those in doubt. */
export function absentOf(present: Partial<Record<ImportedField, boolean>>): ImportedField[] {
  // Object.keys forgets the type of the keys.
  return (Object.keys(present) as ImportedField[]).filter((field) => !present[field]);
}

/** What a reader finds out about a file, beside its tasks. */
export interface Reading {
  format: BacklogFormat;
  /** The fields that the file has no column for. */
  absent: ImportedField[];
  /** Of a table. */
  columns?: ColumnReading[];
}

export function mismatch(format: BacklogFormat, found: string): Refusal {
  return new Refusal(
    "invalid_argument",
    `format is ${format}, but the file is ${found}. Leave out format, or send another file.`,
  );
}
