import { byline } from "../../model/author.ts";
import { taskId } from "../../model/task.ts";
import { goesWithStatus } from "../../model/task-fields.ts";
import type { Submission } from "../../model/task-views.ts";
import { loadDocument } from "../documents/document.ts";
import { shownChanges } from "../history/values.ts";
import { type Entry, entries } from "../log.ts";
import type { Sql } from "../sql.ts";
import { standingEntries, statusNoteText } from "../tasks/status-note.ts";
import type { TaskSummary } from "../tasks/task.ts";

// What a reviewer is shown of how the work was done.

const MOST_CHANGES = 30;
/** How far back a task's history is read for its claims, and how much of the log for each. */
const MOST_ENTRIES = 200;
const MOST_ATTEMPTS = 5;
const LONGEST_STRETCH = 5000;

/** A claim's first entry, and the `seq` of the entry that ended it. */
interface Attempt {
  claimed: Entry;
  end: number;
}

export function submissionOf(sql: Sql, task: TaskSummary): Submission {
  const history = standingEntries(sql, task, MOST_ENTRIES).toArray();
  const completion = history.findIndex(({ detail }) => detail.fields?.status?.[1] === "completed");
  const recent = completion < 0 ? history : history.slice(0, completion);
  const attempts = attemptsIn(recent);
  // An author may have edited the task itself before it claimed it.
  const ownEdits = recent.filter(({ actor_id }) => Object.hasOwn(task.authors, actor_id));
  const all = [
    ...ownEdits,
    ...attempts.slice(0, MOST_ATTEMPTS).flatMap((attempt) => entriesDuring(sql, attempt)),
  ];
  const found = [...new Map(all.map((entry) => [entry.seq, entry])).values()]
    .filter((entry) => !isBookkeeping(entry, task))
    .sort((a, b) => b.seq - a.seq);
  const isCut =
    found.length > MOST_CHANGES ||
    attempts.length > MOST_ATTEMPTS ||
    attempts.some(({ claimed, end }) => end - claimed.seq > LONGEST_STRETCH);
  const changes = found.slice(0, MOST_CHANGES).map((entry) => {
    const isTask = entry.kind === "task";
    const isSameTask = isTask && entry.item === task.id;
    return {
      id: entry.change,
      target: isTask ? taskId(entry.item) : (loadDocument(sql, entry.item)?.path ?? ""),
      action: entry.action,
      fields: shownChanges(sql, entry.detail.fields).filter(
        ({ name }) => !(isSameTask && goesWithStatus(name)),
      ),
      without_claim: entry.claim === null || undefined,
    };
  });
  return {
    note: statusNoteText(sql, task),
    changes: changes.reverse(),
    changes_cut: isCut || undefined,
  };
}

/** The claims in a task's history, newest first, without those of reviewers. */
function attemptsIn(history: Entry[]): Attempt[] {
  const attempts: Attempt[] = [];
  let end = history[0]?.seq ?? 0;
  for (const entry of history) {
    if (entry.action === "claimed" && !entry.detail.for_review)
      attempts.push({ claimed: entry, end });
    if (entry.detail.ended_claim) end = entry.seq;
  }
  return attempts;
}

/** Newest first. An agent that leaves its token out is still known by its credential. */
function entriesDuring(sql: Sql, { claimed, end }: Attempt): Entry[] {
  const where = `seq > ?1 AND seq <= ?2 AND undone_by IS NULL AND (
    claim = ?3 OR (claim IS NULL AND actor_id = ?4 AND (agent IS NULL OR agent = ?5))
  ) ORDER BY seq DESC LIMIT ${MOST_ENTRIES}`;
  const from = Math.max(claimed.seq, end - LONGEST_STRETCH);
  return entries(sql, where, from, end, claimed.seq, claimed.actor_id, claimed.agent).toArray();
}

/** The task's own notes and status are shown with it. */
function isBookkeeping({ kind, item, detail }: Entry, task: TaskSummary): boolean {
  return (
    kind === "task" && item === task.id && Object.keys(detail.fields ?? {}).every(goesWithStatus)
  );
}

/** Who approved a completed task, as far as its history tells. */
export function approverOf(sql: Sql, task: TaskSummary): string | undefined {
  if (task.status !== "completed" || !task.review_rule) return undefined;
  const entry = standingEntries(sql, task).find(({ detail }) => detail.fields?.status);
  if (entry?.detail.verdict !== "approve") return undefined;
  return entry.agent ? byline(entry.agent, entry.actor_name) : entry.actor_name;
}
