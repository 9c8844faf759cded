import { quote } from "../../model/text.ts";
import { jsonListIn } from "./cells.ts";
import { type ChosenUses, type Columns, type Headings, hasHeadings, type Row } from "./columns.ts";
import { type Draft, keep } from "./draft.ts";
import { entryOf, textAt } from "./json.ts";
import { OWN_HEADINGS, readOwnColumns } from "./own-columns.ts";
import { addChecksAndLinks, draftOf, setRowStatus, type TableFormat } from "./table-format.ts";
import { bare, OUR_SCALE, setPriority, statusNamed } from "./words.ts";

/**
 * What people call each field. A task is matched to an earlier import by its id, or by its title and
 * parent, so a new heading for one of those three could make a repeated import duplicate its tasks.
 */
export const HEADINGS = {
  id: "id, task id, key, issue key, issue id, ticket id, card id, item id, number, no, #, ref",
  title:
    "title, task name, task title, summary, subject, task, card name, item name, name, content, action item, to do, item, issue, ticket, story, action, activity, titel, titre, título, aufgabe, tâche, tarea",
  description:
    "description, task description, card description, details, body, desc, beschreibung, descripción, notes, note",
  status: "status, state, progress, stage, done, complete, statut, estado",
  priority: "priority, prio, importance, urgency, priorität, priorité, prioridad",
  labels: "labels, label, tags, tag, categories, category",
  assignee: "assignee, assigned to, assignees, assigned, owner, responsible, who",
  due: "due, due date, due at, due on, due by, deadline, target date, end date, fällig, échéance",
  parent: "parent id, parent, parent task, parent issue, subtask of",
  blocked_by: "blocked by, depends on, dependencies, blockers, predecessors",
  blocks: "blocks, blocking",
  docs: "docs",
  created_at: "created at, created, created on, created date, date created",
  updated_at: "updated at, updated, updated on, last updated, last modified, modified",
  completed_at:
    "completed at, completed on, completed date, date completed, completion date, closed at",
  /** Either a tick or a date. */
  completed: "completed, closed, resolved",
  notes: "notes, note, comments, comment, remarks",
} satisfies Headings;

/** These are as likely to be values as headings, so they are no help in finding the header. */
export const FURTHER_HEADINGS = {
  start: "start date, start, starts, start on, start at, not before, defer until, deferred until",
  checks: "acceptance criteria, definition of done",
  links: "links, link, url, urls",
  archived: "archived, is archived, archived at",
} satisfies Headings;

const OUR_ID = /^T-([1-9]\d{0,11})$/;
/** What people write in a cell to say that it is empty. */
const NOTHING = /^(-+|–|—|n\/a|null|none|unassigned)$/i;
const TICKS = new Map([
  ...["1", "y", "Y", "✓", "✔", "✅", "☑", "100%"].map((tick) => [tick, "done"] as const),
  ...["0", "n", "N", "☐", "0%"].map((tick) => [tick, "open"] as const),
]);

/** Any table with a title column. */
export const SHEET: TableFormat = {
  matches: () => true,
  headings: { ...HEADINGS, ...FURTHER_HEADINGS },
  doubt: doubtAboutTitle,
  read(rows, into) {
    for (const row of rows) {
      const draft = sheetDraft(row);
      addChecksAndLinks(draft, row);
      into.add(draft, row);
    }
  },
};

/** Our own export, which comes back exactly as it was. */
export const OWN_SHEET: TableFormat = {
  matches: (header) => hasHeadings(header, "id", "title", "parent_id", "blocked_by"),
  headings: {
    ...HEADINGS,
    description: HEADINGS.description.replace(", notes, note", ""),
    start: FURTHER_HEADINGS.start,
    ...OWN_HEADINGS,
  },
  read(rows, into) {
    for (const row of rows) {
      const draft = sheetDraft(row, () => true);
      draft.description = row.all("description", (cell) => cell)[0] ?? "";
      readOwnColumns(draft, row);
      if (draft.number) draft.holds = "nothing";
      into.add(draft, row);
    }
  },
};

function sheetDraft(row: Row, isValue = (cell: string) => !NOTHING.test(cell)): Draft {
  const draft = draftOf(row, isValue);
  draft.number = Number(OUR_ID.exec(draft.id)?.[1]) || undefined;
  draft.notes = row.all("notes").flatMap(notesIn);

  const status = row.all("status").find(isValue) ?? "";
  const completed = row.all("completed").find(isValue) ?? "";
  const tick = statusNamed(TICKS.get(completed) ?? completed);
  if (!tick && draft.completed_at) keep(draft, "Completed", completed);
  else if (!tick) draft.completed_at = completed;
  const isDone = tick === "completed" || /\d/.test(draft.completed_at);
  const word = TICKS.get(status) ?? status;
  setRowStatus(draft, row, word, statusNamed(word) ?? (isDone ? "completed" : undefined));
  if (draft.statusWord) draft.statusWord.value = status;

  setPriority(draft, row.all("priority").find(isValue) ?? "", OUR_SCALE);
  return draft;
}

/** Our export writes a task's notes as JSON. Anything else is one note. */
function notesIn(cell: string): Draft["notes"] {
  const notes = jsonListIn(cell)?.map((value) => {
    const note = entryOf(value);
    const text = typeof note.text === "string" ? note.text : undefined;
    return text === undefined
      ? undefined
      : { author: textAt(note, "author"), at: textAt(note, "at"), text };
  });
  return notes?.every((note) => note !== undefined) ? notes : [{ author: "", at: "", text: cell }];
}

/** Two to four words that each start with a capital, but for those such as "van" and "de". */
const FULL_NAME =
  /^\p{Lu}[\p{L}.'’-]*(,?( (van|von|de[lnr]?|d[aiou]s?|l[ae]|bin))* \p{Lu}[\p{L}.'’-]*){1,3}$/u;
const WORK = /\b(work|task|job|deliverable|activity|action|to.?do|assignment|chore)(?!.*type)/i;

/**
 * Name may head tasks or people. Returns a warning if it is the title and another column of text could
 * be: its heading speaks of work, or the names could be people's.
 */
function doubtAboutTitle(
  columns: Columns,
  firstRows: string[][],
  chosen: ChosenUses,
): string | undefined {
  const heading = columns.nameOf("title");
  if (bare(heading) !== "name" || Object.values(chosen).includes("title")) return undefined;
  const valuesAt = (index = 0) =>
    firstRows.map((cells) => cells[index]?.trim() ?? "").filter(Boolean);
  const names = valuesAt(columns.indexesOf("title")[0]);
  const couldBePeople = names.every((name) => FULL_NAME.test(name) || !name.includes(" "));
  const hasFullName = names.some((name) => FULL_NAME.test(name));

  const texts = columns
    .unmapped()
    .map(({ name, index }) => ({ name, values: valuesAt(index) }))
    .filter(({ values }) => values.some((value) => /^\p{L}{2}/u.test(value)));
  // A single word may be a first name or a title, so it is doubted only beside longer text.
  const isLonger = (values: string[]) => values.some((value) => value.includes(" "));
  const rival =
    texts.find(({ name }) => WORK.test(name)) ??
    texts.find(({ values }) => couldBePeople && (hasFullName || isLonger(values)));
  if (!rival) return undefined;
  const correction = JSON.stringify({ [rival.name.slice(0, 120)]: "title", [heading]: "assignee" });
  return `Titles are taken from the column ${quote(heading)}, such as ${quote(names[0] ?? "")}. If those are people and ${quote(rival.name)} holds the titles, set columns to ${correction}.`;
}
