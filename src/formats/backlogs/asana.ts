import { referencesIn } from "./cells.ts";
import { hasHeadings, type Row } from "./columns.ts";
import { type Draft, keep } from "./draft.ts";
import { FURTHER_HEADINGS, HEADINGS } from "./sheet.ts";
import { addChecksAndLinks, draftOf, setRowStatus, type TableFormat } from "./table-format.ts";
import { OUR_SCALE, setPriority, statusNamed } from "./words.ts";

/** A project's own fields follow Asana's, under any headings that a sheet might have. */
export const ASANA: TableFormat = {
  name: "asana",
  matches: (header) =>
    hasHeadings(header, "Task ID", "Name") &&
    ["Section/Column", "Blocked By (Dependencies)", "Assignee Email"].some((mark) =>
      hasHeadings(header, mark),
    ),
  headings: {
    ...FURTHER_HEADINGS,
    // A column called ID is the project's own, but earlier imports took their keys from it.
    id: HEADINGS.id,
    alias: "Task ID",
    title: "Name",
    description: "Notes",
    status: "Task Progress, Status, Progress, Stage, State",
    section: "Section/Column, Section, Column",
    priority: HEADINGS.priority,
    labels: HEADINGS.labels,
    assignee: "Assignee",
    due: "Due Date",
    parent: "Parent task",
    blocked_by: "Blocked By (Dependencies), Blocked By",
    blocks: "Blocking (Dependencies), Blocking",
    created_at: "Created At",
    updated_at: "Last Modified",
    completed_at: "Completed At",
    notes: HEADINGS.notes,
  },
  read(rows, into) {
    /** The last task and its ancestors, outermost first. */
    const above: { title: string; key: string }[] = [];
    for (const row of rows) {
      const draft = draftOf(row);
      draft.alias = row.one("alias");
      draft.blocked_by = row.all("blocked_by").flatMap(dependenciesIn);
      draft.blocks = row.all("blocks").flatMap(dependenciesIn);
      setProgress(draft, row);
      setPriority(draft, row.one("priority"), OUR_SCALE);
      addChecksAndLinks(draft, row);

      // A parent is given by its name, which others may share, and its subtasks follow it.
      above.length = above.findLastIndex(({ title }) => title === draft.parent) + 1;
      if (draft.id) draft.parent = above.at(-1)?.key ?? draft.parent;
      above.push({ title: draft.title, key: into.add(draft, row) });
    }
  },
};

/** A dependency is an id, a name, or a name followed by `(ID: 123)`. */
function dependenciesIn(cell: string): string[] {
  const ids = [...cell.matchAll(/\(ID: ?(\d+)\)/g)].map(([, id = ""]) => id);
  return ids.length > 0 ? ids : referencesIn(cell);
}

/** A date of completion decides. Otherwise a status field or the section does, if it is past "to do". */
function setProgress(draft: Draft, row: Row): void {
  const field = row.one("status");
  const section = row.one("section");
  const isUnderWay = (word: string) => (statusNamed(word) ?? "pending") !== "pending";
  const word = [field, section].find(isUnderWay) ?? (field || section);

  if (draft.completed_at) {
    setRowStatus(draft, row, "", statusNamed(word) === "cancelled" ? "cancelled" : "completed");
  } else {
    // Most sections are topics, so one that is not a status needs no warning.
    setRowStatus(draft, row, "", statusNamed(word));
    if (word) draft.statusWord = { value: word, known: word !== field || !!statusNamed(word) };
  }
  keep(draft, row.columns.nameOf("section"), section);
  keep(draft, row.columns.nameOf("status"), field);
}
