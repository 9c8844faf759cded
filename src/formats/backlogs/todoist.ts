import { quote } from "../../model/text.ts";
import { hasHeadings, type Row } from "./columns.ts";
import { type Draft, keep } from "./draft.ts";
import { addChecksAndLinks, draftOf, type TableFormat } from "./table-format.ts";
import { setPriority, setStatus, vocabulary } from "./words.ts";

/** Todoist's 4 is what a task has when nobody chose, as our 1 is. */
const SCALE = vocabulary([
  [5, "1, p1"],
  [4, "2, p2"],
  [3, "3, p3"],
  [1, "4, p4"],
]);

const LABEL = /(?:^|\s)@(\S+)/g;

export const TODOIST: TableFormat = {
  name: "todoist",
  matches: (header) =>
    hasHeadings(header, "TYPE", "CONTENT") &&
    (hasHeadings(header, "INDENT") || header.some((heading) => heading.trim() === "CONTENT")),
  headings: {
    type: "TYPE",
    title: "CONTENT",
    description: "DESCRIPTION",
    priority: "PRIORITY",
    indent: "INDENT",
    author: "AUTHOR",
    assignee: "RESPONSIBLE",
    date: "DATE",
    due: "DEADLINE",
    ignore: "DATE_LANG, DEADLINE_LANG, TIMEZONE, IS_COLLAPSED",
  },
  read(rows, into) {
    let section = "";
    /** The latest task, which is held back until its notes have been read. */
    let latest: { draft: Draft; row: Row; depth: number } | undefined;
    const above: { key: string; depth: number }[] = [];
    const addLatest = () => {
      if (latest) above.push({ key: into.add(latest.draft, latest.row), depth: latest.depth });
      latest = undefined;
    };

    for (const row of rows) {
      const type = row.one("type").toLowerCase();
      const text = row.one("title");
      if (type === "note" && latest) {
        latest.draft.notes.push({
          author: withoutId(row.one("author")),
          at: row.one("date"),
          text,
        });
      } else if (type === "note") {
        into.warn(row.number, `The note ${quote(text)} is on no task, so it was left out.`);
      } else if (type === "section") {
        addLatest();
        section = text;
        above.length = 0;
      } else if (type !== "meta") {
        addLatest();
        const depth = Number(row.one("indent")) || 1;
        above.length = above.findLastIndex((task) => task.depth < depth) + 1;
        latest = { draft: taskOf(row, section, above.at(-1)?.key), row, depth };
      }
    }
    addLatest();
  },
};

function taskOf(row: Row, section: string, parent = ""): Draft {
  const draft = draftOf(row);
  for (const [, label = ""] of draft.title.matchAll(LABEL)) draft.labels.push(label);
  draft.title = draft.title.replace(LABEL, "");
  draft.assignee = withoutId(draft.assignee);
  draft.parent ||= parent;
  setStatus(draft, row.one("status"));
  setPriority(draft, row.one("priority"), SCALE);
  keep(draft, "Section", section);
  if (draft.due) keep(draft, "Date", row.one("date"));
  else draft.due = row.one("date");
  addChecksAndLinks(draft, row);
  return draft;
}

/** A person is written as `name (12345)`. */
function withoutId(person: string): string {
  return person.replace(/ \(\d+\)$/, "");
}
