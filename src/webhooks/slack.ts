import type { InboxKind } from "../model/inbox.ts";
import type { InboxEvent } from "../model/webhook.ts";

// A message for a Slack incoming webhook, or for another chat that takes the same JSON.
// https://docs.slack.dev/messaging/formatting-message-text

const MOST_EVENTS = 10;

const HEADLINES: Record<InboxKind, string> = {
  question: "Question",
  review: "Review wanted",
  mention: "Mention",
  stalled: "Stalled",
  outdated: "Outdated",
};

export function slackMessage(events: InboxEvent[]) {
  const paragraphs = events.slice(0, MOST_EVENTS).map(paragraphOf);
  if (events.length > MOST_EVENTS)
    paragraphs.push(`And ${events.length - MOST_EVENTS} more, in the inbox.`);
  return {
    text: escaped(paragraphs.join("\n\n")),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  };
}

function paragraphOf({ kind, task_id, title, url, by, to, text }: InboxEvent): string {
  const people = `${by ? ` from ${by}` : ""}${to ? ` for ${to.join(", ")}` : ""}`;
  return [`${HEADLINES[kind]}${people}: ${task_id} ${title}`, text, url].filter(Boolean).join("\n");
}

/** Slack reads `<…>` as a link or a call to everyone. Other chats read a bare `@here` so, unless a word joiner parts it. */
function escaped(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=all|channel|everyone|here)/gi, "@\u2060");
}
