import { z } from "zod";
import { ChangeRow } from "./change.ts";
import { InboxKind } from "./inbox.ts";
import { line, strict } from "./parse.ts";

export const NewWebhook = strict({
  url: line(2000),
  events: z
    .array(InboxKind)
    .min(1)
    .optional()
    .describe("Send only these, in place of every change"),
  format: z
    .enum(["json", "slack"])
    .optional()
    .describe("slack sends those events as a chat message"),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const WebhookView = z.object({
  id: z.string(),
  url: z.string(),
  status: z.enum(["active", "failing", "disabled"]),
  events: z.array(z.string()).optional(),
  format: z.string().optional(),
  created_at: z.string(),
  pending: z.int().describe("At most this many rows of history are still to be delivered"),
  expired: z.boolean().optional().describe("Some expired undelivered while it was disabled"),
  last_delivered_at: z.string().optional(),
  failures: z.int(),
  last_error: z.string().optional(),
  retry_at: z.string().optional(),
  disabled_at: z.string().optional(),
});
export type WebhookView = z.infer<typeof WebhookView>;

export const WebhookEvent = z.object({
  type: z.literal("change"),
  timestamp: z.string(),
  data: z.object({ workspace: z.string(), changes: z.array(ChangeRow) }),
});
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const InboxEvent = z.object({
  kind: InboxKind,
  task_id: z.string(),
  title: z.string(),
  url: z.string(),
  by: z.string().optional(),
  to: z.array(z.string()).optional().describe("Who was asked or mentioned"),
  text: z.string().optional(),
});
export type InboxEvent = z.infer<typeof InboxEvent>;

/** What an endpoint with `events` is sent. */
export const InboxMessage = z.object({
  type: z.literal("inbox"),
  timestamp: z.string(),
  data: z.object({ workspace: z.string(), events: z.array(InboxEvent) }),
});
export type InboxMessage = z.infer<typeof InboxMessage>;
