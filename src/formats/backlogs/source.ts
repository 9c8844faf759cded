import type { ImportedField } from "../../model/import.ts";

export interface Row {
  row: number;
  cells: string[];
}

/** The fields that a file says nothing about, given whether it has each of those in doubt. */
export function absentOf(present: Partial<Record<ImportedField, boolean>>): ImportedField[] {
  // Object.keys forgets the type of the keys.
  return (Object.keys(present) as ImportedField[]).filter((field) => !present[field]);
}
