import type { ImportedField } from "../../model/import.ts";
import type { Collector } from "./collector.ts";
import { addCriteria } from "./criteria.ts";
import { addLink, type Draft, keep, newDraft } from "./draft.ts";
import { type Entry, type Found, hasOnly, listOf, plain, textAt, timeAt } from "./json.ts";
import { setPriority, setStatus, statusNamed, vocabulary } from "./words.ts";

const SCALE = vocabulary([0, 1, 2, 3, 4].map((level) => [5 - level, `${level}`]));

const KEPT = Object.entries({
  design: "Design",
  notes: "Notes",
  issue_type: "Type",
  close_reason: "Close reason",
  estimated_minutes: "Estimated minutes",
});

/** What `bd ready` leaves out, though it is open. */
const NOT_WORK_TYPES = ["gate", "message", "merge-request", "agent", "role", "rig"];
const NOT_WORK_FLAGS = ["is_template", "pinned", "ephemeral"];

const FIELDS = `id title description design acceptance_criteria notes status priority assignee owner
  labels dependencies comments created_at created_by updated_at closed_at close_reason due_at
  defer_until external_ref estimated_minutes content_hash pinned is_template ephemeral`;

/** An id such as `bd-a1b2`, but not one of ours, nor a UUID. */
const ID = /^(?!T-\d+$|[\da-f]{8}-[\da-f]{4}-).+-/i;

export function isBead(entry: Entry): boolean {
  if (entry._type === "memory") return "key" in entry;
  const id = textAt(entry, "id").slice(0, 200);
  if ("issue_type" in entry || entry._type === "issue") return id !== "" && "title" in entry;
  return ID.test(id) && hasOnly(entry, FIELDS);
}

export function readBeads(found: Iterable<Found>, into: Collector): ImportedField[] {
  into.ownDefaults = { is_project: false, start: null, links: [], checks: [] };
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
      start: timeAt(entry, "defer_until"),
      created_at: timeAt(entry, "created_at"),
      updated_at: timeAt(entry, "updated_at"),
      completed_at: timeAt(entry, "closed_at"),
      notes: listOf(entry.comments).map((comment) => ({
        author: textAt(comment, "author"),
        at: timeAt(comment, "created_at"),
        text: textAt(comment, "text"),
      })),
    });
    if (/^(epic|molecule)$/.test(text("issue_type"))) draft.own = { is_project: true };
    for (const [name, label] of KEPT) keep(draft, label, text(name));
    addCriteria(draft, "Acceptance criteria", text("acceptance_criteria"));
    addLink(draft, "External reference", text("external_ref"));
    setProgress(draft, entry);
    setPriority(draft, text("priority"), SCALE);
    for (const dependency of listOf(entry.dependencies)) addDependency(draft, dependency);
    into.add(draft);
  }
  return ["docs"];
}

function setProgress(draft: Draft, entry: Entry): void {
  const word = textAt(entry, "status");
  // An issue that is deferred until a day comes back by itself, as a task with a start date does.
  const comesBack = word === "deferred" && Date.parse(draft.start) > Date.now();
  const isCustom = word !== "" && !statusNamed(word);
  setStatus(draft, word, comesBack ? "pending" : isCustom ? "waiting" : undefined);
  if (isCustom) draft.statusWord = { value: word, known: false };
  if (comesBack) draft.statusWord = undefined;

  const type = textAt(entry, "issue_type");
  const mark = NOT_WORK_TYPES.includes(type)
    ? type
    : NOT_WORK_FLAGS.find((flag) => entry[flag] === true);
  if (mark && draft.status === "pending") {
    draft.status = "waiting";
    draft.statusWord = undefined;
    draft.warnings.push(`The task is waiting, as beads offers no issue marked ${mark} as ready.`);
  }
  // These stay open as markers, and the work under them goes on.
  if (word === "pinned" || (mark && mark !== "is_template" && word === "open"))
    draft.holds = "nothing";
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
  else {
    keep(draft, `Link (${type})`, other);
    // Each of these blocks too, in a way that our blockers only come near.
    if (type === "conditional-blocks" || type === "waits-for") draft.blocked_by.push(other);
  }
}
