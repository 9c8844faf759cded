import type { Status } from "../../model/task.ts";
import { addCriteria } from "./criteria.ts";
import { addLink, type Draft, keep, newDraft } from "./draft.ts";
import { setArchivedStatus } from "./holds.ts";
import { type Entry, listOf, plain, textAt } from "./json.ts";
import { setPriority, setStatus, statusNamed } from "./words.ts";

// Reads one file of a Backlog.md folder as a task.

/** The folder that a file is in. */
export type Place = "milestones" | "tasks" | "completed" | "drafts" | "archive";

export interface Project {
  config: Entry;
  /** The id of each milestone so far, by its id and by its title, in lower case. */
  milestones: Map<string, string>;
}

/** The fields that are read below, or that say nothing more. Any other goes into the description. */
const READ = new Set(
  `id title status priority assignee labels created_date updated_date due_date dependencies
  parent_task_id subtasks references documentation ordinal`.split(/\s+/),
);

const MARKER = /^<!-- (SECTION:\w+|AC|DOD|COMMENTS?):(BEGIN|END) -->\s*$/;
const CRITERIA = /^(acceptance criteria|definition of done)( \(optional\))?$/i;

/** The form in which `task-007` and `TASK-7` are one id. */
export function idOf(name: string): string {
  return name.toUpperCase().replace(/(?<=[-.])0+(?=\d)/g, "");
}

export function draftOf(
  row: number,
  { fields, body }: { fields: Entry; body: string },
  place: Place,
  { config, milestones }: Project,
): Draft {
  const text = (name: string) => textAt(fields, name);
  const list = (name: string) => listOf(fields[name]).map(plain).filter(Boolean);
  // Backlog.md rewrites an id in capitals when it next saves the task.
  const id = text("id").toUpperCase();
  // A link may be a bare number, or have the prefix that all ids had before a project chose its own.
  const prefix = /^(?!DRAFT-)([A-Z]{1,20})-/.exec(id)?.[1] ?? (plain(config.task_prefix) || "task");
  const taskNamed = (name: string) => idOf(name.replace(/^(task-)?(?=\d)/i, () => `${prefix}-`));
  const [assignee = "", ...others] = list("assignee").map((name) => name.replace(/^@/, ""));
  const milestone = milestones.get(text("milestone").toLowerCase()) ?? "";
  const draft = newDraft(row, {
    id,
    alias: idOf(id),
    title: text("title"),
    labels: list("labels"),
    assignee,
    due: inUtc(text("due_date")),
    own: {
      is_project: place === "milestones" || /^epic$/i.test(text("type")),
      links: [],
      checks: [],
    },
    parent: taskNamed(text("parent_task_id")) || milestone,
    blocked_by: list("dependencies").map(taskNamed),
    created_at: inUtc(text("created_date")),
    updated_at: inUtc(text("updated_date")),
  });
  if (place === "milestones") {
    for (const name of [id, draft.title]) milestones.set(name.toLowerCase(), id);
  }
  readBody(draft, body);
  const set = place === "archive" ? setArchivedStatus : setStatus;
  set(draft, text("status"), statusShown(text("status"), place, config));
  // Here the folder decides the status, and no correction of the word changes that.
  if (place === "drafts" || place === "completed") draft.statusWord = undefined;
  setPriority(draft, text("priority"), new Map());
  keep(draft, "Also assigned", others.join(", "));
  for (const reference of list("references")) addLink(draft, "Reference", reference);
  for (const reference of list("documentation")) addLink(draft, "Documentation", reference);
  for (const [name, value] of Object.entries(fields)) {
    if (READ.has(name) || (name === "milestone" && milestone && draft.parent === milestone))
      continue;
    const isText = listOf(value).every((item) => typeof item === "string");
    keep(draft, name, isText ? list(name).join(", ") : JSON.stringify(value));
  }
  return draft;
}

/** Backlog.md writes times in UTC, and does not say so. */
function inUtc(time: string): string {
  return /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d$/.test(time) ? `${time.replace(" ", "T")}Z` : time;
}

/** What the folder or the project's settings say of a status. A board's last column is its finished work. */
function statusShown(word: string, place: Place, config: Entry): Status | undefined {
  const named = statusNamed(word);
  if (place === "completed") return named === "cancelled" ? named : "completed";
  if (place === "drafts" || /^draft$/i.test(word)) return "waiting";
  if (named || word === "") return undefined;
  const is = (status: unknown) => plain(status).toLowerCase() === word.toLowerCase();
  if (is(config.default_status)) return "pending";
  return is(listOf(config.statuses).at(-1)) ? "completed" : undefined;
}

/** Criteria become checks and comments become notes. The other sections are the description. */
function readBody(draft: Draft, body: string): void {
  const kept: string[] = [];
  for (const { heading, lines, marker } of sectionsOf(body)) {
    const text = lines.join("\n").trim();
    if (text === "") continue;
    if (CRITERIA.test(heading)) addCriteria(draft, heading, text);
    else if (marker === "COMMENTS") addComments(draft, text);
    else kept.push(/^(description)?$/i.test(heading) ? text : `## ${heading}\n\n${text}`);
  }
  draft.description = kept.join("\n\n");
}

/** A `##` heading starts a section, unless it is in code or between two of Backlog.md's markers. */
function* sectionsOf(body: string) {
  let section = { heading: "", marker: "", lines: [] as string[] };
  let openMarker = "";
  let fence = "";
  for (const line of body.split("\n")) {
    const [, marker, edge] = MARKER.exec(line) ?? [];
    if (marker && !fence && (!openMarker || marker === openMarker)) {
      openMarker = edge === "BEGIN" ? marker : "";
      section.marker = marker;
    } else if (line.startsWith("## ") && !openMarker && !fence) {
      yield section;
      section = { heading: line.slice(3).trim(), marker: "", lines: [] };
    } else {
      section.lines.push(line);
      const run = /^(`{3,}|~{3,})/.exec(line)?.[0];
      if (run && !openMarker && run.startsWith(fence)) fence = fence ? "" : run;
    }
  }
  yield section;
}

/** Each comment is some `name: value` lines, and then its text between two lines of `---`. */
function addComments(draft: Draft, section: string): void {
  const parts = section.split(/^---$/m);
  for (let at = 0; at < parts.length; at += 2) {
    const [head = "", text] = parts.slice(at, at + 2);
    const field = (pattern: RegExp) => pattern.exec(head)?.[1]?.trim() ?? "";
    const author = field(/^author:(.*)/m).replace(/^@/, "");
    draft.notes.push({ author, at: inUtc(field(/^created:(.*)/m)), text: (text ?? head).trim() });
  }
}
