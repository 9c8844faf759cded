import type { ImportedField } from "../../model/import.ts";
import { jsonListIn, listIn, referencesIn } from "./cells.ts";
import type { Collector } from "./collector.ts";
import { type Draft, keep, newDraft, tidy } from "./draft.ts";
import { HEADINGS } from "./headings.ts";
import { entryOf, textAt } from "./json.ts";
import { ownColumns } from "./own-columns.ts";
import { absentOf } from "./source.ts";
import type { Table } from "./table.ts";
import { OUR_SCALE, setPriority, setStatus, statusNamed } from "./words.ts";

const OUR_ID = /^T-([1-9]\d{0,11})$/;
const COUNTER = /^(t-|#)?[\d.]+$/i;
/** What people write in a cell to say that it is empty. */
const NOTHING = /^(-+|–|—|n\/a|null|none|unassigned)$/i;

/** Any table with a title column, including our own export. */
export function readSheet({ columns, rows }: Table, into: Collector): ImportedField[] {
  const isOurs = columns.has("id", "title", "parent_id", "blocked_by");
  const id = columns.one(HEADINGS.id);
  const title = columns.one(HEADINGS.title);
  const description = isOurs
    ? columns.one(HEADINGS.description, (text) => text)
    : columns.one(`${HEADINGS.description}, notes, note`);
  const status = columns.one(HEADINGS.status);
  const priority = columns.one(HEADINGS.priority);
  const labels = columns.all(HEADINGS.labels);
  const assignee = columns.one(HEADINGS.assignee);
  const due = columns.one(HEADINGS.due);
  const parent = columns.one(HEADINGS.parent);
  const blockedBy = columns.all(HEADINGS.blocked_by);
  const blocks = columns.all(HEADINGS.blocks);
  const docs = columns.all(HEADINGS.docs);
  const created = columns.one(HEADINGS.created_at);
  const updated = columns.one(HEADINGS.updated_at);
  const completedAt = columns.one(HEADINGS.completed_at);
  const completed = columns.one(HEADINGS.completed);
  const notes = columns.all(HEADINGS.notes);
  const readOwn = isOurs ? ownColumns(columns) : undefined;
  const given = (cell: string) => (!isOurs && NOTHING.test(cell) ? "" : cell);
  into.linksByTitle = parent.exists || blockedBy.exists || blocks.exists;
  into.addsBlockers = blocks.exists;

  for (const { row, cells } of rows) {
    const draft = newDraft(row, {
      id: given(id(cells)),
      title: title(cells),
      description: description(cells),
      labels: labels(cells).map(given).flatMap(listIn),
      assignee: given(assignee(cells)),
      due: given(due(cells)),
      parent: given(parent(cells)),
      blocked_by: blockedBy(cells).map(given).flatMap(referencesIn),
      blocks: blocks(cells).map(given).flatMap(referencesIn),
      docs: docs(cells).map(given).flatMap(listIn),
      created_at: given(created(cells)),
      updated_at: given(updated(cells)),
      completed_at: given(completedAt(cells)),
      notes: notes(cells).flatMap(notesIn),
    });
    draft.number = Number(OUR_ID.exec(draft.id)?.[1]) || undefined;
    if (!(isOurs && draft.number && draft.created_at) && COUNTER.test(draft.id))
      into.weakIds = true;
    setProgress(draft, given(status(cells)), given(completed(cells)));
    setPriority(draft, given(priority(cells)), OUR_SCALE);
    readOwn?.(draft, cells);
    // Our own sheet comes back as it was.
    if (isOurs && draft.number) draft.holds = "nothing";
    columns.keepRest(draft, cells);
    into.add(draft);
  }
  return absentOf({
    description: description.exists,
    status: status.exists || completed.exists || completedAt.exists,
    priority: priority.exists,
    labels: labels.exists,
    assignee: assignee.exists,
    due: due.exists,
    parent: parent.exists,
    blocked_by: blockedBy.exists || blocks.exists,
    docs: docs.exists,
  });
}

function setProgress(draft: Draft, status: string, completed: string): void {
  const wordFor = (cell: string) => TICKS.get(cell) ?? cell;
  const tick = statusNamed(wordFor(completed));
  if (!tick && draft.completed_at) keep(draft, "Completed", completed);
  else if (!tick) draft.completed_at = completed;
  const isDone = tick === "completed" || /\d/.test(draft.completed_at);
  setStatus(
    draft,
    wordFor(status),
    statusNamed(wordFor(status)) ?? (isDone ? "completed" : undefined),
  );
}

const TICKS = new Map([
  ...["1", "y", "Y", "✓", "✔", "✅", "☑", "100%"].map((tick) => [tick, "done"] as const),
  ...["0", "n", "N", "☐", "0%"].map((tick) => [tick, "open"] as const),
]);

/** Our export writes a task's notes as JSON. Anything else is one note. */
function notesIn(cell: string): Draft["notes"] {
  const notes = jsonListIn(cell)?.map((value) => {
    const note = entryOf(value);
    const text = typeof note.text === "string" ? note.text : undefined;
    return text === undefined
      ? undefined
      : { author: textAt(note, "author"), at: textAt(note, "at"), text };
  });
  return notes?.every((note) => note !== undefined)
    ? notes
    : [{ author: "", at: "", text: tidy(cell) }];
}
