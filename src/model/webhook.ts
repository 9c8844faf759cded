import { z } from "zod";
import { ChangeRow } from "./change.ts";

export const WebhookView = z.object({
  id: z.string(),
  url: z.string(),
  status: z.enum(["active", "failing", "disabled"]),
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
