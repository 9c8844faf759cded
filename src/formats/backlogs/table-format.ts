import type { BacklogFormat } from "../../model/import.ts";
import type { Status } from "../../model/task.ts";
import { listIn, referencesIn } from "./cells.ts";
import type { ChosenUses, Columns, Layout, Row, Use } from "./columns.ts";
import { addCriteria } from "./criteria.ts";
import { addLink, type Draft, keep, newDraft } from "./draft.ts";
import { setArchivedStatus } from "./holds.ts";
import { setStatus, statusNamed } from "./words.ts";

/** One kind of table: its headings, and what is particular to its rows. */
export interface TableFormat extends Layout {
  /** The tool that exports it. A plain sheet has none. */
  name?: BacklogFormat;
  matches(header: string[]): boolean;
  /** Whether links name a task only by its id, and never by its title. */
  linksByIdOnly?: boolean;
  /** A warning, if the mapping may well be wrong. */
  doubt?(columns: Columns, firstRows: string[][], chosen: ChosenUses): string | undefined;
  read(rows: Iterable<Row>, into: TaskSink): void;
}

export interface TaskSink {
  /** Takes a row's task, with its other cells in its description, and returns the task's key. */
  add(draft: Draft, row: Row): string;
  warn(row: number, message: string): void;
}

/** The fields that every table has in the same form. `isValue` is false of a cell that means "none". */
export function draftOf(row: Row, isValue: (cell: string) => boolean = () => true): Draft {
  const all = (use: Use) => row.all(use).filter(isValue);
  const one = (use: Use) => all(use)[0] ?? "";
  const draft = newDraft(row.number, {
    id: one("id"),
    title: row.one("title"),
    description: row.one("description"),
    labels: all("labels").flatMap(listIn),
    assignee: one("assignee"),
    due: one("due"),
    start: one("start"),
    parent: one("parent"),
    blocked_by: all("blocked_by").flatMap(referencesIn),
    blocks: all("blocks").flatMap(referencesIn),
    docs: all("docs").flatMap(listIn),
    created_at: one("created_at"),
    updated_at: one("updated_at"),
    completed_at: one("completed_at"),
    notes: row.all("notes").map((text) => ({ author: "", at: "", text })),
  });
  // An empty cell clears the field of a task that was imported before.
  if (row.columns.has("start") && draft.start === "") draft.own = { start: null };
  return draft;
}

/** Reads acceptance criteria and links as people write them. */
export function addChecksAndLinks(draft: Draft, row: Row): void {
  const { columns } = row;
  if (columns.has("checks")) draft.own = { ...draft.own, checks: [] };
  for (const cell of row.all("checks")) addCriteria(draft, columns.nameOf("checks"), cell);

  if (columns.has("links")) draft.own = { ...draft.own, links: [] };
  for (const cell of row.all("links")) {
    for (const link of cell.split(/[\s,;|]+(?=https?:\/\/)/))
      addLink(draft, columns.nameOf("links"), link);
  }
}

/** As `setStatus`, but a row that is archived unfinished is cancelled. */
export function setRowStatus(draft: Draft, row: Row, word: string, known?: Status): void {
  const mark = row.one("archived");
  // The column holds a tick, or the date of the archiving.
  const isArchived =
    statusNamed(mark) === "completed" || /^(y|1|archived)$|\d\D+\d|\d{5}/i.test(mark);
  if (isArchived) setArchivedStatus(draft, word, known);
  else {
    setStatus(draft, word, known);
    keep(draft, row.columns.nameOf("archived"), mark);
  }
}
