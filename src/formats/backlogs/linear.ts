import type { ImportedField } from "../../model/import.ts";
import { listIn, referencesIn } from "./cells.ts";
import type { Collector } from "./collector.ts";
import type { Columns } from "./columns.ts";
import { newDraft } from "./draft.ts";
import { absentOf } from "./source.ts";
import type { Table } from "./table.ts";
import { setPriority, setStatus, statusNamed } from "./words.ts";

/** Exports have words. A number could be on Linear's scale or on ours, so none is guessed at. */
const SCALE = new Map<string, number>();

/** Linear also guards these, which no spreadsheet takes for a formula. */
const GUARD = /^'(?=[<>＜＞≤≥≠±÷×∑√∏|])/;

export function isLinear(columns: Columns): boolean {
  const marks = ["Parent issue", "Canceled", "Cycle Number", "Triaged"];
  return columns.has("ID", "Title") && marks.some((name) => columns.has(name));
}

export function readLinear({ columns, rows }: Table, into: Collector): ImportedField[] {
  const id = columns.one("ID");
  const title = columns.one("Title");
  const description = columns.one("Description");
  const status = columns.one("Status");
  const priority = columns.one("Priority");
  const assignee = columns.one("Assignee");
  const labels = columns.one("Labels");
  const created = columns.one("Created");
  const updated = columns.one("Updated");
  const started = columns.one("Started");
  const completed = columns.one("Completed");
  const canceled = columns.one("Canceled, Cancelled");
  const due = columns.one("Due Date");
  const parent = columns.one("Parent issue");
  const blockedBy = columns.one("Blocked by");
  const blocks = columns.one("Blocks, Blocking");
  columns.skip("UUID, Project ID, Project Milestone ID, Cycle Start, Cycle End, Triaged");
  columns.skip("Time in status (minutes)");

  const statusShown = (cells: string[]) => {
    if (canceled(cells)) return "cancelled";
    if (completed(cells)) return "completed";
    const named = statusNamed(status(cells));
    if (started(cells)) return named === "waiting" ? named : "in_progress";
    return named ?? (started.exists && completed.exists ? "pending" : undefined);
  };

  for (const { row, cells } of rows) {
    const draft = newDraft(row, {
      id: id(cells),
      title: title(cells).replace(GUARD, ""),
      description: description(cells).replace(GUARD, ""),
      labels: listIn(labels(cells)),
      assignee: assignee(cells),
      // A due date is a day, though the export may write it as that day's midnight in UTC.
      due: due(cells).replace(/[T ]00:00:00(\.000)?(Z| GMT\+0000.*)$/, ""),
      parent: parent(cells),
      blocked_by: referencesIn(blockedBy(cells)),
      blocks: referencesIn(blocks(cells)),
      created_at: created(cells),
      updated_at: updated(cells),
      completed_at: canceled(cells) || completed(cells),
    });
    setStatus(draft, status(cells), statusShown(cells));
    setPriority(draft, priority(cells), SCALE);
    columns.keepRest(draft, cells);
    into.add(draft);
  }
  into.addsBlockers = blocks.exists && !blockedBy.exists;
  return absentOf({
    description: description.exists,
    status: status.exists || completed.exists,
    priority: priority.exists,
    labels: labels.exists,
    assignee: assignee.exists,
    due: due.exists,
    parent: parent.exists,
    blocked_by: blockedBy.exists || blocks.exists,
    docs: false,
  });
}
