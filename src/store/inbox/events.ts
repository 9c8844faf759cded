import { byline } from "../../model/author.ts";
import type { InboxKind } from "../../model/inbox.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { clip } from "../../model/text.ts";
import type { InboxEvent } from "../../model/webhook.ts";
import type { Entry } from "../log.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { loadNote } from "../tasks/notes.ts";
import { statusNote } from "../tasks/status-note.ts";
import { loadSummary } from "../tasks/task.ts";
import { membersMentioned } from "./mentions.ts";

// The moments at which something comes into the inbox, for webhooks.

export type Event = Omit<InboxEvent, "url">;

const TEXT_CHARACTERS = 1000;
const MOST_TASKS = 100;

/** Tests for the entries of the log that may have events. */
export const MAY_HAVE_EVENTS =
  "(kind = 'document' OR coalesce(detail ->> 'asks', detail ->> 'mentions') NOT NULL)";

function eventOn(sql: Sql, kind: InboxKind, id: number, more: Partial<Event> = {}): Event[] {
  const task = loadSummary(sql, id);
  return task?.deleted_at === null
    ? [{ kind, task_id: taskId(id), title: task.title, ...more }]
    : [];
}

export function eventsOf(sql: Sql, entry: Entry): Event[] {
  const by = entry.agent ? byline(entry.agent, entry.actor_name) : entry.actor_name;
  if (entry.kind === "document") {
    const query = `SELECT DISTINCT task FROM drift CROSS JOIN tasks ON tasks.id = task
      WHERE seq = ? AND status = 'completed' LIMIT ${MOST_TASKS}`;
    return sql
      .column<number>(query, entry.seq)
      .flatMap((id) => eventOn(sql, "outdated", id, { by }));
  }

  const { asks, mentions, note: noteId } = entry.detail;
  const task = asks || mentions ? loadSummary(sql, entry.item) : undefined;
  if (!task) return [];
  const note = loadNote(sql, noteId) ?? statusNote(sql, task);
  const text = note && clip(note.text, TEXT_CHARACTERS);
  const [, ask = task.ask] = entry.detail.fields?.ask ?? [];
  const asked = typeof ask === "string" ? [assigneeName(sql, ask)] : undefined;
  const mentioned =
    mentions && note ? membersMentioned(sql, note.text).map(({ name }) => name) : [];
  return [
    ...(asks ? eventOn(sql, asks, task.id, { by, to: asked, text }) : []),
    ...(mentioned.length > 0 ? eventOn(sql, "mention", task.id, { by, to: mentioned, text }) : []),
  ];
}

// A task stalls when its last lease runs out, and nothing is written then.
const ON_LAST_LEASE = `lapses + 1 >= ${LIMITS.lapses}`;

/** The first time after `after` at which a task stalls, or will unless its lease is renewed. */
export function nextStall(sql: Sql, after: number): number | undefined {
  return (
    sql.number(
      `SELECT min(lease_expires_at) FROM tasks WHERE lease_expires_at > ? AND ${ON_LAST_LEASE}`,
      after,
    ) || undefined
  );
}

export function stallsAt(sql: Sql, time: number): Event[] {
  const query = `SELECT id FROM tasks WHERE lease_expires_at = ? AND ${ON_LAST_LEASE} LIMIT ${MOST_TASKS}`;
  return sql.column<number>(query, time).flatMap((id) => eventOn(sql, "stalled", id));
}
