import { iso } from "../model/time.ts";
import type { InboxMessage, WebhookEvent } from "../model/webhook.ts";
import { changeRow } from "../store/history/changes.ts";
import {
  type Event,
  eventsOf,
  MAY_HAVE_EVENTS,
  nextStall,
  stallsAt,
} from "../store/inbox/events.ts";
import { type Entry, entries, lastSeq } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import type { Position, Webhook } from "../store/webhooks.ts";
import { slackMessage } from "./slack.ts";

/** A change that touched more items than this goes in several messages. */
const ROWS_PER_MESSAGE = 100;
/** An endpoint that is sent only some events looks this far ahead for one at a time. */
const ROWS_PER_SEARCH = 5000;

interface Message {
  /** The same each time that it is sent. */
  id: string;
  /** Absent if the endpoint has only to move on. */
  body: object | undefined;
  reaches: Partial<Position>;
}

export function nextMessage(sql: Sql, workspace: string, webhook: Webhook): Message | undefined {
  if (webhook.events === null) return nextChange(sql, workspace, webhook);
  const next = nextLoggedEvents(sql, webhook) ?? nextStalls(sql, webhook);
  if (!next) return undefined;

  const wanted: string[] = JSON.parse(webhook.events);
  const events = next.events
    .filter(({ kind }) => wanted.includes(kind))
    .map((event) => ({ ...event, url: `${webhook.console_url}/tasks/${event.task_id}` }));
  const message: InboxMessage = {
    type: "inbox",
    timestamp: iso(next.at),
    data: { workspace, events },
  };
  const body = webhook.format === "slack" ? slackMessage(events) : message;
  return { id: next.id, body: events.length > 0 ? body : undefined, reaches: next.reaches };
}

function nextChange(sql: Sql, workspace: string, webhook: Webhook): Message | undefined {
  const [first] = entries(sql, "seq > ? ORDER BY seq LIMIT 1", webhook.delivered_through).toArray();
  if (!first) return undefined;
  const { rows, reaches } = restOfChange(sql, first);
  const changes = rows.map((entry) => changeRow(sql, entry));
  const body: WebhookEvent = {
    type: "change",
    timestamp: iso(first.at),
    data: { workspace, changes },
  };
  return { id: `${first.seq}`, body, reaches };
}

function restOfChange(sql: Sql, first: Entry) {
  const limit = first.seq + ROWS_PER_MESSAGE;
  // Other changes come between the steps of an import, and must not be passed over.
  const other = "SELECT min(seq) FROM log WHERE seq > ? AND seq < ? AND change != ?";
  const end = sql.number(other, first.seq, limit, first.change) || limit;
  const rows = entries(sql, "seq >= ? AND seq < ? ORDER BY seq", first.seq, end).toArray();
  return { rows, reaches: { delivered_through: rows.at(-1)?.seq ?? first.seq } };
}

type Events = Omit<Message, "body"> & { at: number; events: Event[] };

function nextLoggedEvents(sql: Sql, { delivered_through }: Webhook): Events | undefined {
  const end = Math.min(lastSeq(sql), delivered_through + ROWS_PER_SEARCH);
  if (end <= delivered_through) return undefined;
  const where = `seq > ? AND seq <= ? AND ${MAY_HAVE_EVENTS} ORDER BY seq LIMIT 1`;
  const [first] = entries(sql, where, delivered_through, end).toArray();
  if (!first) return { id: `${end}`, at: 0, events: [], reaches: { delivered_through: end } };
  const { rows, reaches } = restOfChange(sql, first);
  return {
    id: `${first.seq}`,
    at: first.at,
    events: rows.flatMap((entry) => eventsOf(sql, entry)),
    reaches,
  };
}

function nextStalls(sql: Sql, { stalled_through }: Webhook): Events | undefined {
  const at = stalled_through === null ? undefined : nextStall(sql, stalled_through);
  if (at === undefined || at > Date.now()) return undefined;
  return { id: `stalled_${at}`, at, events: stallsAt(sql, at), reaches: { stalled_through: at } };
}
