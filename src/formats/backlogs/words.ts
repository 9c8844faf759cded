import type { Status } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { type Draft, keep } from "./draft.ts";

/** The form in which `Due Date`, `due_date` and `DueDate` are one word. */
export function bare(text: string): string {
  return text
    .slice(0, 200)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]/gu, "");
}

/** Looks up meanings by word, from a list of words for each meaning. */
export function vocabulary<Meaning>(entries: [Meaning, string][]): Map<string, Meaning> {
  return new Map(
    entries.flatMap(([meaning, words]) => words.split(", ").map((word) => [bare(word), meaning])),
  );
}

const STATUSES = vocabulary<Status>([
  ["pending", "pending, open, to do, new, not started, unstarted, incomplete, no, false"],
  ["in_progress", "in progress, doing, started, active, wip, ongoing"],
  ["waiting", "waiting"],
  ["completed", "completed, complete, done, closed, finished, resolved, yes, true, x"],
  ["cancelled", "cancelled, canceled"],
]);

/** These say more than our status does, so the word is kept too. */
const FINER_STATUSES = vocabulary<Status>([
  ["pending", "backlog, triage, ready, planned, next, reopened, selected for development"],
  ["in_progress", "review, in review, code review, testing, qa, hooked, working on it"],
  ["waiting", "blocked, deferred, on hold, hold, paused, stuck, someday, pinned"],
  ["waiting", "waiting on someone else"],
  ["completed", "fixed, shipped, released, merged"],
  ["cancelled", "won't do, won't fix, not planned, duplicate, rejected, declined, dropped"],
  ["cancelled", "abandoned, obsolete, invalid, cannot reproduce"],
]);

export function statusNamed(word: string): Status | undefined {
  const name = STATUSES.has(word) ? word : bare(word);
  return STATUSES.get(name) ?? FINER_STATUSES.get(name);
}

/** `known` is what the rest of the row shows, which counts for more than a team's own word. */
export function setStatus(draft: Draft, word: string, known?: Status): void {
  const usual = STATUSES.get(word) ?? STATUSES.get(bare(word));
  const status = known ?? usual ?? statusNamed(word);
  draft.status = status ?? "pending";
  if (word === "") return;
  if (!usual) keep(draft, "Status", word);
  if (status) return;
  draft.warnings.push(
    `The status ${quote(word)} is not known, so the task is pending. The word is in its description.`,
  );
}

const PRIORITIES = vocabulary([
  [5, "urgent, highest, critical, blocker, very high, p0"],
  [4, "high, important, p1"],
  [3, "medium, med, normal, moderate, major, p2"],
  [2, "low, minor, p3"],
  [1, "lowest, very low, trivial, none, no priority, p4"],
]);

export const OUR_SCALE = vocabulary([1, 2, 3, 4, 5].map((level) => [level, `${level}`]));

/** `scale` holds the source's numbers, and any word that it ranks in its own way. */
export function setPriority(draft: Draft, value: string, scale: Map<string, number>): void {
  if (value === "") return;
  // A spreadsheet may write 3 as 3.0, but -3 and 0.3 are not 3.
  const word = /\p{L}/u.test(value) ? bare(value) : value.normalize("NFKC").replace(/[.,]0+$/, "");
  const priority = scale.get(word) ?? PRIORITIES.get(word);
  draft.priority = priority ?? 1;
  if (priority) return;
  keep(draft, "Priority", value);
  draft.warnings.push(
    `The priority ${quote(value)} is not known, so the task has priority 1. The value is in its description.`,
  );
}
