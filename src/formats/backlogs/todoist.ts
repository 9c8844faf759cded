import type { ImportedField } from "../../model/import.ts";
import { quote } from "../../model/text.ts";
import type { Collector } from "./collector.ts";
import type { Columns } from "./columns.ts";
import { type Draft, keep, newDraft } from "./draft.ts";
import { absentOf } from "./source.ts";
import type { Table } from "./table.ts";
import { setPriority, vocabulary } from "./words.ts";

/** Todoist's 4 is what a task has when nobody chose, as our 1 is. */
const SCALE = vocabulary([
  [5, "1, p1"],
  [4, "2, p2"],
  [3, "3, p3"],
  [1, "4, p4"],
]);

const LABEL = /(?:^|\s)@(\S+)/g;

export function isTodoist(columns: Columns): boolean {
  return columns.has("TYPE", "CONTENT") && (columns.has("INDENT") || columns.hasExactly("CONTENT"));
}

export function readTodoist({ columns, rows }: Table, into: Collector): ImportedField[] {
  const type = columns.one("TYPE");
  const content = columns.one("CONTENT");
  const description = columns.one("DESCRIPTION");
  const priority = columns.one("PRIORITY");
  const indent = columns.one("INDENT");
  const author = columns.one("AUTHOR");
  const responsible = columns.one("RESPONSIBLE");
  const date = columns.one("DATE");
  const deadline = columns.one("DEADLINE");
  columns.skip("DATE_LANG, DEADLINE_LANG, TIMEZONE, IS_COLLAPSED");

  let section = "";
  /** The latest task, which is held back until its notes have been read. */
  let latest: { draft: Draft; depth: number } | undefined;
  const above: { key: string; depth: number }[] = [];
  const addLatest = () => {
    if (latest) above.push({ key: into.add(latest.draft), depth: latest.depth });
    latest = undefined;
  };

  const taskOf = (row: number, cells: string[]) => {
    const depth = Number(indent(cells)) || 1;
    while ((above.at(-1)?.depth ?? -Infinity) >= depth && above.length > 0) above.pop();
    const draft = newDraft(row, {
      title: content(cells).replace(LABEL, ""),
      description: description(cells),
      labels: [...content(cells).matchAll(LABEL)].map(([, label = ""]) => label),
      assignee: withoutId(responsible(cells)),
      due: deadline(cells) || date(cells),
      parent: above.at(-1)?.key ?? "",
    });
    setPriority(draft, priority(cells), SCALE);
    keep(draft, "Section", section);
    if (deadline(cells)) keep(draft, "Date", date(cells));
    columns.keepRest(draft, cells);
    return { draft, depth };
  };

  for (const { row, cells } of rows) {
    const kind = type(cells).toLowerCase();
    if (kind === "note" && latest) {
      const note = { author: withoutId(author(cells)), at: date(cells), text: content(cells) };
      latest.draft.notes.push(note);
    } else if (kind === "note") {
      into.warn(row, `The note ${quote(content(cells))} is on no task, so it was left out.`);
    } else if (kind === "section") {
      addLatest();
      section = content(cells);
      above.length = 0;
    } else if (kind !== "meta") {
      addLatest();
      latest = taskOf(row, cells);
    }
  }
  addLatest();
  return absentOf({
    description: description.exists,
    status: false,
    priority: priority.exists,
    assignee: responsible.exists,
    due: date.exists || deadline.exists,
    parent: indent.exists,
    blocked_by: false,
    docs: false,
  });
}

/** A person is written as `name (12345)`. */
function withoutId(person: string): string {
  return person.replace(/ \(\d+\)$/, "");
}
