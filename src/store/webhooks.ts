import type { RetryKey } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { INBOX_KINDS } from "../model/inbox-kinds.ts";
import { DAY, LIMITS, MINUTE, SECOND } from "../model/limits.ts";
import { badArgument } from "../model/parse.ts";
import { quote, randomToken } from "../model/text.ts";
import { iso } from "../model/time.ts";
import { workspacePath } from "../model/web.ts";
import type { NewWebhook, WebhookView } from "../model/webhook.ts";
import type { Reading } from "./context.ts";
import { nextStall } from "./inbox/events.ts";
import { lastSeq, prunedThrough } from "./log.ts";
import { earlierReply, keepReply } from "./replies.ts";
import type { Sql } from "./sql.ts";

/** An endpoint is only a position in the log, so a change costs it no row until it is delivered. */
export interface Webhook {
  id: string;
  url: string;
  secret: string;
  old_secret: string | null;
  old_secret_until: number | null;
  created_at: number;
  delivered_through: number;
  delivered_at: number | null;
  failures: number;
  failing_since: number | null;
  last_error: string | null;
  retry_at: number | null;
  disabled_at: number | null;
  /** A JSON list of the only events that it is sent. Without it, it is sent every change. */
  events: string | null;
  format: string | null;
  /** Where the links in its events start. */
  console_url: string | null;
  /** The time up to which it has been told of stalled tasks. Null if it is not sent those. */
  stalled_through: number | null;
}

/** How far an endpoint has come. */
export type Position = Pick<Webhook, "delivered_through" | "stalled_through">;

/** What an endpoint is sent, if not every change. */
export type Interest = Omit<NewWebhook, "url"> & { baseUrl: string };

const LONGEST_PAUSE_MS = 60 * MINUTE;
/** The longest that an endpoint can ask to be left alone for. */
const LONGEST_RETRY_AFTER_MS = DAY;
/** This share of each pause is random, so that messages which failed together are not all tried again together. */
const JITTER = 0.2;
const GIVE_UP_AFTER_MS = 3 * DAY;
const HEALTHY =
  "failures = 0, failing_since = NULL, last_error = NULL, retry_at = NULL, disabled_at = NULL";

export function loadWebhook(sql: Sql, id: string): Webhook | undefined {
  return sql.first<Webhook>("SELECT * FROM webhooks WHERE id = ?", id);
}

function requireWebhook(sql: Sql, id: string): Webhook {
  const webhook = loadWebhook(sql, id);
  if (webhook) return webhook;
  throw new Refusal(
    "not_found",
    `There is no webhook ${quote(id)}. List the webhooks to see their ids.`,
  );
}

function view(sql: Sql, webhook: Webhook): WebhookView {
  const { delivered_through, failures, disabled_at } = webhook;
  return {
    id: webhook.id,
    url: webhook.url,
    status: disabled_at !== null ? "disabled" : failures > 0 ? "failing" : "active",
    events: webhook.events === null ? undefined : JSON.parse(webhook.events),
    format: webhook.format ?? undefined,
    created_at: iso(webhook.created_at),
    pending: lastSeq(sql) - Math.max(delivered_through, prunedThrough(sql)),
    expired: delivered_through < prunedThrough(sql) || undefined,
    last_delivered_at: iso(webhook.delivered_at),
    failures,
    last_error: webhook.last_error ?? undefined,
    retry_at: iso(webhook.retry_at),
    disabled_at: iso(disabled_at),
  };
}

export function listWebhooks({ sql }: Reading): WebhookView[] {
  return sql
    .all<Webhook>("SELECT * FROM webhooks ORDER BY created_at, id")
    .map((webhook) => view(sql, webhook));
}

function newSecret(): string {
  return `whsec_${crypto.getRandomValues(new Uint8Array(32)).toBase64()}`;
}

/** Does the work unless the request is a repeat, and shows the endpoint with its secret. */
function once(db: Reading, request: RetryKey | undefined, work: () => string) {
  const id = (request && earlierReply<string>(db, request)) ?? work();
  if (request) keepReply(db, request, id);
  const webhook = requireWebhook(db.sql, id);
  return { ...view(db.sql, webhook), secret: webhook.secret };
}

export function createWebhook(db: Reading, url: string, request?: RetryKey, interest?: Interest) {
  return once(db, request, () => {
    if (db.sql.number("SELECT count(*) FROM webhooks") >= LIMITS.webhooks) {
      throw new Refusal(
        "limit_exceeded",
        `A workspace has at most ${LIMITS.webhooks} webhooks. Delete one first.`,
      );
    }
    const id = `wh_${randomToken(6)}`;
    const isSlack = interest?.format === "slack";
    const events: readonly string[] | undefined =
      interest?.events ?? (isSlack ? INBOX_KINDS : undefined);
    db.sql.put("webhooks", {
      id,
      url,
      secret: newSecret(),
      created_at: db.now,
      delivered_through: lastSeq(db.sql),
      events: events ? JSON.stringify([...new Set(events)]) : null,
      format: isSlack ? "slack" : null,
      console_url: interest && events ? interest.baseUrl + workspacePath(db.settings.id) : null,
      stalled_through: events?.includes("stalled") ? db.now : null,
    });
    return id;
  });
}

export function rotateWebhook(db: Reading, id: string, graceSeconds: number, request?: RetryKey) {
  return once(db, request, () => {
    const query =
      "UPDATE webhooks SET old_secret = secret, old_secret_until = ?, secret = ? WHERE id = ?";
    db.sql.run(query, db.now + graceSeconds * SECOND, newSecret(), id);
    return id;
  });
}

/** Switches an endpoint on, and sends again from a change, or else from where it stopped. */
export function replayWebhook(
  { sql }: Reading,
  id: string,
  fromChange: number | undefined,
): WebhookView {
  const first = prunedThrough(sql) + 1;
  const last = lastSeq(sql);
  if (fromChange !== undefined && (fromChange < first || fromChange > last)) {
    throw badArgument(
      "from_change",
      `must be a change that is kept, ${first} to ${last}; got ${fromChange}.`,
    );
  }
  const through =
    fromChange === undefined ? requireWebhook(sql, id).delivered_through : fromChange - 1;
  sql.run(`UPDATE webhooks SET delivered_through = ?, ${HEALTHY} WHERE id = ?`, through, id);
  return view(sql, requireWebhook(sql, id));
}

export function deleteWebhook({ sql }: Reading, id: string): WebhookView {
  const deleted = view(sql, requireWebhook(sql, id));
  sql.run("DELETE FROM webhooks WHERE id = ?", id);
  return deleted;
}

export function hasWebhooks(sql: Sql): boolean {
  return sql.first("SELECT 1 FROM webhooks LIMIT 1") !== undefined;
}

/** The endpoints with something to be sent, and from when. */
export function backlog(sql: Sql): { id: string; due: number; isFailing: boolean }[] {
  const endpoints = sql.all<
    Pick<Webhook, "id" | "retry_at" | "stalled_through"> & { is_behind: number }
  >(
    `SELECT id, retry_at, stalled_through, EXISTS (SELECT 1 FROM log WHERE seq > delivered_through) AS is_behind
     FROM webhooks WHERE disabled_at IS NULL`,
  );
  return endpoints.flatMap(({ id, retry_at, stalled_through, is_behind }) => {
    const stall = stalled_through === null ? undefined : nextStall(sql, stalled_through);
    const from = is_behind ? 0 : stall;
    return from === undefined
      ? []
      : { id, due: Math.max(from, retry_at ?? 0), isFailing: retry_at !== null };
  });
}

/** How far the log may be pruned without an endpoint that is on missing anything. */
export function deliveredEverywhere(sql: Sql): number {
  const query = "SELECT min(delivered_through) FROM webhooks WHERE disabled_at IS NULL";
  return sql.column<number | null>(query)[0] ?? Infinity;
}

// A replay may have moved the position while a message was on its way; then its outcome is moot.
const UNMOVED = "id = ? AND delivered_through = ?";

/** `at` is left out if there was nothing in that stretch to send. */
export function markDelivered(
  sql: Sql,
  webhook: Webhook,
  reached: Partial<Position>,
  at?: number,
): void {
  const { delivered_through, stalled_through } = { ...webhook, ...reached };
  const query = `UPDATE webhooks SET delivered_through = ?, stalled_through = ?, delivered_at = ?, ${HEALTHY} WHERE ${UNMOVED}`;
  sql.run(
    query,
    delivered_through,
    stalled_through,
    at ?? webhook.delivered_at,
    webhook.id,
    webhook.delivered_through,
  );
}

export interface DeliveryFault {
  error: string;
  /** The endpoint wants no more messages. */
  gone?: boolean;
  retryAfterMs?: number;
}

function pauseAfter({ failures }: Webhook, { retryAfterMs = 0 }: DeliveryFault): number {
  const jitter = Math.random() * JITTER;
  const backoff = Math.min(2 ** failures * SECOND, LONGEST_PAUSE_MS) * (1 - jitter);
  const asked = Math.min(retryAfterMs * (1 + jitter), LONGEST_RETRY_AFTER_MS);
  return Math.round(Math.max(backoff, asked));
}

export function markFailed(sql: Sql, webhook: Webhook, fault: DeliveryFault, now: number): void {
  const since = webhook.failing_since ?? now;
  const givingUp = fault.gone || now - since >= GIVE_UP_AFTER_MS;
  sql.run(
    `UPDATE webhooks SET failures = failures + 1, failing_since = ?, last_error = ?, retry_at = ?, disabled_at = ?
     WHERE ${UNMOVED}`,
    since,
    fault.error,
    givingUp ? null : now + pauseAfter(webhook, fault),
    givingUp ? now : null,
    webhook.id,
    webhook.delivered_through,
  );
}
