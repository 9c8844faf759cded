import { Webhook as Signer } from "standardwebhooks";
import { SECOND } from "../model/limits.ts";
import { VERSION } from "../model/version.ts";
import type { Sql } from "../store/sql.ts";
import {
  backlog,
  loadWebhook,
  markDelivered,
  markFailed,
  type Webhook,
} from "../store/webhooks.ts";
import { nextMessage } from "./messages.ts";

const TIMEOUT = 10 * SECOND;
/** A turn is short, as the object's other timed work waits for it. */
const TURN = 5 * SECOND;
const MESSAGES_PER_TURN = 50;

/** When an endpoint next needs a turn, if any does. */
export function nextDelivery(sql: Sql, now: number): number | undefined {
  const due = Math.min(...backlog(sql).map((webhook) => webhook.due));
  return due < Infinity ? Math.max(due, now) : undefined;
}

/** Gives each endpoint that is due one turn. They run side by side; each one's messages go in order. */
export async function deliver(sql: Sql, workspace: string): Promise<void> {
  const due = backlog(sql).filter((webhook) => webhook.due <= Date.now());
  await Promise.all(due.map(({ id }) => takeTurn(sql, workspace, id)));
}

async function takeTurn(sql: Sql, workspace: string, id: string): Promise<void> {
  const end = Date.now() + TURN;
  for (let sent = 0; sent < MESSAGES_PER_TURN && Date.now() < end; sent++) {
    const webhook = loadWebhook(sql, id);
    const message = webhook && nextMessage(sql, workspace, webhook);
    if (!webhook || !message) return;
    if (!message.body) {
      markDelivered(sql, webhook, message.reaches);
      continue;
    }
    const fault = await post(webhook, `${webhook.id}_${message.id}`, JSON.stringify(message.body));
    if (fault) return markFailed(sql, webhook, fault, Date.now());
    markDelivered(sql, webhook, message.reaches, Date.now());
  }
}

/** Returns what went wrong, if anything did. */
async function post(webhook: Webhook, id: string, body: string) {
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
  const timer = setTimeout(() => late.abort(), TIMEOUT);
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
    return { error: `HTTP ${response.status}${redirect}`, gone: response.status === 410 };
  } catch {
    return {
      error: late.signal.aborted
        ? `No answer within ${TIMEOUT / SECOND} seconds`
        : "The connection failed",
    };
  } finally {
    clearTimeout(timer);
  }
}
