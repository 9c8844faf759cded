import { personOf } from "../../model/access.ts";
import { byline } from "../../model/author.ts";
import type { Inbox, InboxItem, InboxKind } from "../../model/inbox.ts";
import { INBOX_KINDS } from "../../model/inbox-kinds.ts";
import { LIMITS } from "../../model/limits.ts";
import { clip } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import { nextLeaseExpiry } from "../claims/queue.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { notAuthoredBy } from "../review/authors.ts";
import { allOf, type Clause, clause } from "../sql.ts";
import { listing, tasksMatching } from "../tasks/list.ts";
import { loadNote, type StoredNote } from "../tasks/notes.ts";
import { isAsked } from "../tasks/questions.ts";
import { standingEntries, statusNote } from "../tasks/status-note.ts";
import { loadSummary, type TaskSummary } from "../tasks/task.ts";

// What waits for the caller, or for anyone. Only mentions are stored; the rest is how the tasks stand.

const MOST_ITEMS = LIMITS.defaultPageRows;
const NOTE_CHARACTERS = 2000;

/** The `FROM … WHERE …` of each kind. */
function sourcesOf(db: Reading): Record<InboxKind, Clause> {
  const me = personOf(db.actor) ?? "";
  // One for a stranger, or for a member who has left, would otherwise reach nobody.
  const isForMe = clause(
    "(ask IS NULL OR ask = ? OR ask NOT IN (SELECT id FROM members WHERE removed_at IS NULL))",
    me,
  );
  const waitingFor = (waiting_for: "answer" | "review") => tasksMatching(db, { waiting_for });
  return {
    question: allOf(waitingFor("answer"), clause("notes > 0"), isForMe),
    review: allOf(waitingFor("review"), notAuthoredBy(db.sql, db.actor), isForMe),
    mention: clause(
      `mentions CROSS JOIN notes ON notes.id = note CROSS JOIN tasks ON tasks.id = notes.task
       WHERE member = ? AND NOT removed AND deleted_at IS NULL`,
      me,
    ),
    stalled: tasksMatching(db, { stalled: true }),
    outdated: tasksMatching(db, { outdated: true }),
  };
}

export function inboxOf(db: Reading): Inbox {
  const sources = sourcesOf(db);
  const inbox: Inbox = {
    count: 0,
    counts: { question: 0, review: 0, mention: 0, stalled: 0, outdated: 0 },
    items: [],
    next_lease_expiry: iso(nextLeaseExpiry(db.sql, db.now)),
  };
  for (const kind of INBOX_KINDS) {
    const from = sources[kind];
    const count = Math.min(cappedCount(db, from.sql, from.values), LIMITS.exactTotal);
    inbox.counts[kind] = count;
    inbox.count += count;
    if (count > 0) inbox.items.push(...itemsOf(db, kind, from));
  }
  return inbox;
}

function itemsOf(db: Reading, kind: InboxKind, from: Clause): InboxItem[] {
  const { sql } = db;
  const [note, order] = kind === "mention" ? ["note", "note DESC"] : ["NULL", "ask IS NULL, rank"];
  const rows = sql.all<{ task: number; note: number | null }>(
    `SELECT tasks.id AS task, ${note} AS note FROM ${from.sql} ORDER BY ${order} LIMIT ${MOST_ITEMS}`,
    ...from.values,
  );
  const found = rows.flatMap((row) => {
    const task = loadSummary(sql, row.task);
    return task
      ? {
          task,
          note:
            loadNote(sql, row.note) ??
            (task.status === "waiting" ? statusNote(sql, task) : undefined),
        }
      : [];
  });
  const rowOf = listing(
    db,
    found.map(({ task }) => task),
  );
  return found.map(({ task, note }) => ({
    id: `${kind}-${task.id}-${kind === "mention" ? note?.id : occasionOf(db, task)}`,
    kind,
    task: rowOf(task),
    for_me: kind === "mention" || isAsked(db, task),
    note: note && noteView(note),
  }));
}

/** A number that tells this time that the task needs someone from the next. */
function occasionOf({ sql }: Reading, task: TaskSummary): number {
  if (task.status !== "waiting") return task.claim ?? task.completed_at ?? 0;
  return standingEntries(sql, task).find(({ detail }) => detail.asks)?.seq ?? 0;
}

function noteView({ id, author, credential, at, text }: StoredNote) {
  return { id, by: byline(author, credential), at: iso(at), text: clip(text, NOTE_CHARACTERS) };
}
