import { z } from "zod";
import { Rotation } from "../../model/access.ts";
import { badArgument, strict } from "../../model/parse.ts";
import { NewWebhook, WebhookView } from "../../model/webhook.ts";
import { baseUrl, type Context, publicOrigin } from "../context.ts";
import { isLoopback } from "../origin.ts";
import { param, route } from "../route.ts";
import { callLocated, retryKeyIn } from "./target.ts";

const BASE = "/admin/v1/workspaces/:id/webhooks";
const WithSecret = WebhookView.extend({ secret: z.string() });

function checkUrl(c: Context, text: string): string {
  const url = URL.parse(text);
  const isDevelopment =
    url && isLoopback(url.hostname) && isLoopback(new URL(publicOrigin(c)).hostname);
  const allowed = url?.protocol === "https:" || (url?.protocol === "http:" && isDevelopment);
  if (url && allowed && !url.username && !url.password) return url.href;
  throw badArgument(
    "url",
    "must be an https URL with no user or password. Plain http is allowed only from a server on loopback to loopback.",
  );
}

export const webhookRoutes = [
  route({
    method: "POST",
    path: BASE,
    summary: "Register an endpoint for changes from now on, or for the events that need a person",
    credential: "operator",
    input: NewWebhook,
    output: WithSecret,
    status: 201,
    async handle(c, body) {
      const url = checkUrl(c, body.url);
      const { url: _, ...wanted } = body;
      const interest = { ...wanted, baseUrl: baseUrl(c) };
      const request = await retryKeyIn(c, body);
      return callLocated(
        c,
        (stub) =>
          Object.keys(wanted).length > 0
            ? stub.createEventWebhook(url, request, interest)
            : stub.createWebhook(url, request),
        { repeatable: false },
      );
    },
  }),
  route({
    method: "GET",
    path: BASE,
    summary: "List endpoints with their status",
    credential: "operator",
    output: z.object({ webhooks: z.array(WebhookView) }),
    handle: async (c) => ({ webhooks: await callLocated(c, (stub) => stub.listWebhooks()) }),
  }),
  route({
    method: "DELETE",
    path: `${BASE}/:webhook_id`,
    summary: "Remove an endpoint",
    credential: "operator",
    output: z.object({ id: z.string() }),
    async handle(c) {
      await callLocated(c, (stub) => stub.deleteWebhook(param(c, "webhook_id")));
      return { id: param(c, "webhook_id") };
    },
  }),
  route({
    method: "POST",
    path: `${BASE}/:webhook_id/replay`,
    summary: "Switch an endpoint on, and send from from_change or else from where it stopped",
    credential: "operator",
    input: strict({ from_change: z.int().min(1).optional() }),
    output: WebhookView,
    handle: (c, { from_change }) =>
      callLocated(c, (stub) => stub.replayWebhook(param(c, "webhook_id"), from_change)),
  }),
  route({
    method: "POST",
    path: `${BASE}/:webhook_id/rotate`,
    summary: "Give an endpoint a new secret; messages carry both signatures for grace_seconds",
    credential: "operator",
    input: Rotation,
    output: WithSecret,
    async handle(c, body) {
      const id = param(c, "webhook_id");
      const request = await retryKeyIn(c, body);
      return callLocated(c, (stub) => stub.rotateWebhook(id, body.grace_seconds, request), {
        repeatable: false,
      });
    },
  }),
];
