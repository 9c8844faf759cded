import type { ImportedField } from "../../model/import.ts";
import type { Collector } from "./collector.ts";
import { type Draft, keep, newDraft } from "./draft.ts";
import { type Entry, type Found, listOf, plain, textAt, timeAt } from "./json.ts";
import { setPriority, setStatus, vocabulary } from "./words.ts";

const SCALE = vocabulary([0, 1, 2, 3, 4].map((level) => [5 - level, `${level}`]));

const KEPT = Object.entries({
  design: "Design",
  acceptance_criteria: "Acceptance criteria",
  notes: "Notes",
  issue_type: "Type",
  close_reason: "Close reason",
  external_ref: "External reference",
  estimated_minutes: "Estimated minutes",
  defer_until: "Deferred until",
});

export function isBead(entry: Entry): boolean {
  return (
    "issue_type" in entry ||
    "_type" in entry ||
    /^(?!T-\d+$).+-/.test(textAt(entry, "id").slice(0, 200))
  );
}

export function readBeads(found: Iterable<Found>, into: Collector): ImportedField[] {
  for (const { row, entry } of found) {
    const text = (name: string) => textAt(entry, name);
    if (!["", "issue"].includes(text("_type")) || text("status") === "tombstone") continue;
    if (text("id") === "" && text("title") === "") {
      into.warn(row, "The row has neither an id nor a title, so it was left out.");
      continue;
    }
    const draft = newDraft(row, {
      id: text("id"),
      title: text("title"),
      description: text("description"),
      labels: listOf(entry.labels).map(plain),
      assignee: text("assignee"),
      due: timeAt(entry, "due_at"),
      created_at: timeAt(entry, "created_at"),
      updated_at: timeAt(entry, "updated_at"),
      completed_at: timeAt(entry, "closed_at"),
      notes: listOf(entry.comments).map((comment) => ({
        author: textAt(comment, "author"),
        at: timeAt(comment, "created_at"),
        text: textAt(comment, "text"),
      })),
    });
    for (const [name, label] of KEPT) keep(draft, label, text(name));
    setStatus(draft, text("status"));
    setPriority(draft, text("priority"), SCALE);
    for (const dependency of listOf(entry.dependencies)) addDependency(draft, dependency);
    into.add(draft);
  }
  return ["docs"];
}

function addDependency(draft: Draft, dependency: unknown): void {
  // `bd show --json` lists the other issue itself, where an export lists the link.
  const type = textAt(dependency, "type") || textAt(dependency, "dependency_type") || "blocks";
  const other =
    textAt(dependency, "depends_on_id") || textAt(dependency, "id") || plain(dependency);
  const waiter = textAt(dependency, "issue_id") || draft.id;
  if (other === "") return;
  if (waiter !== draft.id) {
    if (type === "blocks" && other === draft.id) draft.blocks.push(waiter);
    else keep(draft, `Link (${type})`, `${waiter} to ${other}`);
  } else if (type === "blocks") draft.blocked_by.push(other);
  else if (type === "parent-child" && draft.parent === "") draft.parent = other;
  else keep(draft, `Link (${type})`, other);
}
