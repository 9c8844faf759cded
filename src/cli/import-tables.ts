import type { ColumnReading, ImportPreview, PreviewRow } from "../model/import-preview.ts";
import { wrappedTable } from "./wrapped-table.ts";

// The tables of an import's dry run. Each function returns the lines of one.

export function columnTable(columns: ColumnReading[], stream?: NodeJS.WriteStream): string[] {
  return wrappedTable(
    columns,
    {
      column: ({ name }) => name,
      "read as": ({ use }) => use,
      example: ({ example }) => example,
    },
    stream,
  );
}

const marked = (meaning: string | number, known: boolean) =>
  known ? meaning : `${meaning} (not understood)`;

export function statusTable(statuses: ImportPreview["statuses"]): string[] {
  return wrappedTable(statuses, {
    status: ({ value }) => value,
    rows: ({ rows }) => rows,
    "read as": ({ status, known }) => marked(status, known),
  });
}

export function priorityTable(priorities: ImportPreview["priorities"]): string[] {
  return wrappedTable(priorities, {
    priority: ({ value }) => value,
    rows: ({ rows }) => rows,
    "read as": ({ priority, known }) => marked(priority, known),
  });
}

/** The fields that a row has, beyond those with a column of their own. */
function detailsOf(row: PreviewRow): string {
  const details = {
    "source id": row.source_id,
    kind: row.is_project && "project",
    assignee: row.assignee,
    start: row.start,
    due: row.due,
    labels: row.labels.join(", "),
    parent: row.parent,
    "blocked by": row.blocked_by.join(", "),
    checks: row.checks.join(", "),
    links: row.links.join(" "),
    notes: row.notes,
    description: row.description,
  };
  return Object.entries(details)
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}: ${value}`)
    .join("; ");
}

export function rowTable(rows: PreviewRow[]): string[] {
  return wrappedTable(rows, {
    row: ({ row }) => row,
    action: ({ action, id }) => (id ? `${action} ${id}` : action),
    status: ({ status }) => status,
    pri: ({ priority }) => priority,
    title: ({ title }) => title,
    details: detailsOf,
  });
}

const NO_CHANGE = { field: "", from: "", to: "" };

/** A line for each change. Only the first line of a task names it. */
export function overwriteTable(overwrites: ImportPreview["overwrites"]): string[] {
  const lines = overwrites.flatMap(({ row, id, title, changes, new_notes }) => {
    const notes = new_notes > 0 ? [{ field: "notes", from: "", to: `${new_notes} more` }] : [];
    const [first = NO_CHANGE, ...others] = [...changes, ...notes];
    const named = { row: `${row}`, task: `${id} ${title}`, ...first };
    return [named, ...others.map((change) => ({ row: "", task: "", ...change }))];
  });
  return wrappedTable(lines, {
    row: ({ row }) => row,
    task: ({ task }) => task,
    field: ({ field }) => field,
    now: ({ from }) => from,
    "would be": ({ to }) => to,
  });
}
