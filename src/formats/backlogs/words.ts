import { STATUSES as STATUS_NAMES, type Status } from "../../model/task.ts";
import { type Draft, keep } from "./draft.ts";
import { LANGUAGES } from "./languages.ts";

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

/** These say more than our status does, or say it in another language, so the word is kept too. */
const FINER_STATUSES = vocabulary<Status>([
  ["pending", "backlog, triage, ready, planned, next, reopened, selected for development"],
  ["in_progress", "review, in review, code review, testing, qa, hooked, working on it"],
  ["waiting", "blocked, deferred, on hold, hold, paused, stuck, someday, pinned"],
  ["waiting", "postponed, snoozed, parked, suspended, icebox, later, someday/maybe"],
  ["completed", "fixed, shipped, released, merged"],
  ["cancelled", "won't do, won't fix, not planned, duplicate, rejected, declined, dropped"],
  ["cancelled", "abandoned, obsolete, invalid, cannot reproduce, archived"],
  ...LANGUAGES.flatMap(({ statuses }) =>
    STATUS_NAMES.map((name): [Status, string] => [name, statuses[name]]),
  ),
]);

/** Such as "Waiting for customer" and "Blocked by legal". */
const WAITING_FOR =
  /^(waiting|awaiting|blocked|on hold|deferred|warten|wartet|esperando|en espera|en attente|in attesa|aguardando|wachten|wacht|oczekiwanie|oczekuje|ожидание|ожидает)[\s:]/i;

export function statusNamed(word: string): Status | undefined {
  const name = STATUSES.has(word) ? word : bare(word);
  const status = STATUSES.get(name) ?? FINER_STATUSES.get(name);
  return status ?? (WAITING_FOR.test(word) ? "waiting" : undefined);
}

/** `known` is what the rest of the row shows, which counts for more than a team's own word. */
export function setStatus(draft: Draft, word: string, known?: Status): void {
  const usual = STATUSES.get(word) ?? STATUSES.get(bare(word));
  const status = known ?? usual ?? statusNamed(word);
  draft.status = status ?? "pending";
  if (word === "") return;
  draft.statusWord = { value: word, known: status !== undefined };
  if (!usual) keep(draft, "Status", word);
}

const PRIORITIES = vocabulary([
  [5, "urgent, highest, critical, blocker, very high, immediate, showstopper, p0"],
  [4, "high, important, p1"],
  [3, "medium, med, normal, moderate, major, p2"],
  [2, "low, minor, p3"],
  [1, "lowest, very low, trivial, none, no priority, p4"],
  ...LANGUAGES.flatMap(({ priorities }) =>
    priorities.map((words, index): [number, string] => [5 - index, words]),
  ),
]);

/** The rank in a team's own priority, such as `P1-Immediate`, `2 - High` or `Low (P4)`. */
const RANK = /^p?\d\b|\bp?\d\)?$/i;

export const OUR_SCALE = vocabulary([1, 2, 3, 4, 5].map((level) => [level, `${level}`]));

/** `scale` holds the source's numbers, and any word that it ranks in its own way. */
export function setPriority(draft: Draft, value: string, scale: Map<string, number>): void {
  if (value === "") return;
  // A spreadsheet may write 3 as 3.0, but -3 and 0.3 are not 3.
  const word = /\p{L}/u.test(value) ? bare(value) : value.normalize("NFKC").replace(/[.,]0+$/, "");
  // Teams count from 0 or from 1, and in either direction, so only the word beside a rank is sure.
  const priority =
    scale.get(word) ?? PRIORITIES.get(word) ?? PRIORITIES.get(bare(value.replace(RANK, "")));
  draft.priority = priority ?? 1;
  draft.priorityWord = { value, known: priority !== undefined };
  if (!priority) keep(draft, "Priority", value);
}
