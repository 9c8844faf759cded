import { Webhook as Signer } from "standardwebhooks";
import { SECOND } from "../model/limits.ts";
import { retryAfterMs } from "../model/retry-after.ts";
import { VERSION } from "../model/version.ts";
import type { Sql } from "../store/sql.ts";
import {
  backlog,
  type DeliveryFault,
  loadWebhook,
  markDelivered,
  markFailed,
  type Webhook,
} from "../store/webhooks.ts";
import { nextMessage } from "./messages.ts";

/** The Standard Webhooks specification asks for 15 to 30 seconds. */
const TIMEOUT_MS = 15 * SECOND;
/** A run starts no message after this long, as the object's other timed work waits for its end. */
const RUN_MS = 15 * SECOND;
/** Cloudflare's free plan allows an invocation 50 outside requests. The alarm comes again at once for more. */
const MESSAGES_PER_RUN = 50;
/** Cloudflare holds back a seventh request until one of six is answered, and its time-out would run meanwhile. */
const MOST_AT_ONCE = 6;
/** Endpoints that are failing may well hang, so some places are kept for the others. */
const MOST_FAILING_AT_ONCE = 4;
/** How often a run that waits for a slow endpoint looks for new changes to send to the others. */
const POLL_MS = SECOND / 2;

/** When an endpoint next needs a turn, if any does. */
export function nextDelivery(sql: Sql, now: number): number | undefined {
  const due = Math.min(...backlog(sql).map((webhook) => webhook.due));
  return due < Infinity ? Math.max(due, now) : undefined;
}

/** Sends what is due. Endpoints take turns, side by side, and each one's messages go in order. */
export async function deliver(sql: Sql, workspace: string): Promise<void> {
  const end = Date.now() + RUN_MS;
  const sending = new Map<string, { isFailing: boolean; done: Promise<void> }>();
  const turns = new Map<string, number>();
  const turnsOf = (id: string) => turns.get(id) ?? 0;
  let started = 0;

  const hasRoom = (isFailing: boolean) => {
    if (sending.size >= MOST_AT_ONCE || started >= MESSAGES_PER_RUN) return false;
    const failing = [...sending.values()].filter((message) => message.isFailing);
    return !isFailing || failing.length < MOST_FAILING_AT_ONCE;
  };

  for (;;) {
    const now = Date.now();
    const waiting = now < end ? backlog(sql) : [];
    const line = waiting
      .filter(({ id, due }) => due <= now && !sending.has(id))
      .sort((a, b) => turnsOf(a.id) - turnsOf(b.id) || a.due - b.due);
    for (const { id, isFailing } of line) {
      if (!hasRoom(isFailing)) continue;
      started++;
      turns.set(id, turnsOf(id) + 1);
      const done = sendNext(sql, workspace, id).finally(() => sending.delete(id));
      sending.set(id, { isFailing, done });
    }
    if (sending.size === 0) return;
    await untilOneEnds([...sending.values()].map(({ done }) => done));
  }
}

/** Waits for one of the messages, but no longer than `POLL_MS`. It leaves no timer to keep the object awake. */
async function untilOneEnds(messages: Promise<void>[]): Promise<void> {
  const poll = Promise.withResolvers<void>();
  const timer = setTimeout(() => poll.resolve(), POLL_MS);
  await Promise.race([...messages, poll.promise]).finally(() => clearTimeout(timer));
}

async function sendNext(sql: Sql, workspace: string, id: string): Promise<void> {
  const webhook = loadWebhook(sql, id);
  const message = webhook && nextMessage(sql, workspace, webhook);
  if (!webhook || !message) return;
  if (!message.body) return markDelivered(sql, webhook, message.reaches);
  const fault = await post(webhook, `${webhook.id}_${message.id}`, JSON.stringify(message.body));
  if (fault) markFailed(sql, webhook, fault, Date.now());
  else markDelivered(sql, webhook, message.reaches, Date.now());
}

/** Returns what went wrong, if anything did. */
async function post(
  webhook: Webhook,
  id: string,
  body: string,
): Promise<DeliveryFault | undefined> {
  const now = Date.now();
  const old = (webhook.old_secret_until ?? 0) > now ? webhook.old_secret : null;
  const secrets = old ? [webhook.secret, old] : [webhook.secret];
  const headers = {
    "content-type": "application/json",
    "user-agent": `Docket/${VERSION}`,
    "webhook-id": id,
    "webhook-timestamp": `${Math.floor(now / SECOND)}`,
    "webhook-signature": secrets
      .map((secret) => new Signer(secret).sign(id, new Date(now), body))
      .join(" "),
  };
  // Not AbortSignal.timeout, whose timer would keep the object awake after a quick answer.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(webhook.url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: late.signal,
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const redirect =
      response.status >= 300 && response.status < 400 ? "; redirects are not followed" : "";
    return {
      error: `HTTP ${response.status}${redirect}`,
      gone: response.status === 410,
      retryAfterMs: retryAfterMs(response.headers.get("retry-after")),
    };
  } catch {
    return {
      error: late.signal.aborted
        ? `No answer within ${TIMEOUT_MS / SECOND} seconds`
        : "The connection failed",
    };
  } finally {
    clearTimeout(timer);
  }
}
