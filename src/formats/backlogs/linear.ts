import type { Status } from "../../model/task.ts";
import { hasHeadings, type Row } from "./columns.ts";
import { addChecksAndLinks, draftOf, setRowStatus, type TableFormat } from "./table-format.ts";
import { setPriority, statusNamed } from "./words.ts";

/** Exports have words. A number could be on Linear's scale or on ours, so none is guessed at. */
const SCALE = new Map<string, number>();

/** Linear also guards these, which no spreadsheet takes for a formula. */
const GUARD = /^'(?=[<>＜＞≤≥≠±÷×∑√∏|])/;

export const LINEAR: TableFormat = {
  name: "linear",
  matches: (header) =>
    ["Parent issue", "Canceled", "Cycle Number", "Triaged"].some((mark) =>
      hasHeadings(header, "ID", "Title", mark),
    ),
  linksByIdOnly: true,
  headings: {
    id: "ID",
    title: "Title",
    description: "Description",
    status: "Status",
    priority: "Priority",
    assignee: "Assignee",
    labels: "Labels",
    created_at: "Created",
    updated_at: "Updated",
    started_at: "Started",
    completed_at: "Completed",
    cancelled_at: "Canceled, Cancelled",
    archived: "Archived",
    due: "Due Date",
    parent: "Parent issue",
    blocked_by: "Blocked by",
    blocks: "Blocks, Blocking",
    ignore:
      "UUID, Project ID, Project Milestone ID, Cycle Start, Cycle End, Triaged, Time in status (minutes)",
  },
  read(rows, into) {
    for (const row of rows) {
      const draft = draftOf(row);
      draft.title = draft.title.replace(GUARD, "");
      draft.description = draft.description.replace(GUARD, "");
      // A due date is a day, though the export may write it as that day's midnight in UTC.
      draft.due = draft.due.replace(/[T ]00:00:00(\.000)?(Z| GMT\+0000.*)$/, "");
      draft.completed_at = row.one("cancelled_at") || draft.completed_at;
      setRowStatus(draft, row, row.one("status"), statusOf(row));
      setPriority(draft, row.one("priority"), SCALE);
      addChecksAndLinks(draft, row);
      into.add(draft, row);
    }
  },
};

/** Teams name their own statuses, so the dates are trusted first. */
function statusOf(row: Row): Status | undefined {
  if (row.one("cancelled_at")) return "cancelled";
  if (row.one("completed_at")) return "completed";
  const named = statusNamed(row.one("status"));
  if (row.one("started_at")) return named === "waiting" ? named : "in_progress";
  const hasDates = row.columns.has("started_at") && row.columns.has("completed_at");
  return named ?? (hasDates ? "pending" : undefined);
}
