import { passkeyRoutes } from "./accounts/passkeys.ts";
import { providerRoutes } from "./accounts/provider-sign-in.ts";
import { accountRoutes } from "./accounts/routes.ts";
import { signUpRoute } from "./accounts/sign-up.ts";
import { accessRoutes } from "./api/access.ts";
import { backupRoutes } from "./api/backups.ts";
import { health } from "./api/health.ts";
import { inboxRoutes } from "./api/inbox.ts";
import { instructionRoutes } from "./api/instructions.ts";
import { memberRoutes } from "./api/members.ts";
import { openApiDocument } from "./api/openapi.ts";
import { operationRoutes } from "./api/operations.ts";
import { callRoute, manifestRoute } from "./api/tools.ts";
import { usageRoutes } from "./api/usage.ts";
import { webhookRoutes } from "./api/webhooks.ts";
import { workspaceRoutes } from "./api/workspaces.ts";
import { mcpRoutes } from "./mcp/endpoint.ts";
import { exposition } from "./metrics.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import type { Route } from "./route.ts";
import { exportRoutes } from "./transfer/export.ts";
import { fileRoutes } from "./transfer/files.ts";
import { importRoutes } from "./transfer/import.ts";
import { assetRoutes } from "./web/assets.ts";
import { embedRoutes } from "./web/embed.ts";
import { eventsRoute } from "./web/events.ts";
import { sessionRoutes } from "./web/session.ts";
import { statusRoute } from "./web/status.ts";

const metrics: Route = {
  method: "GET",
  path: "/metrics",
  summary: "Counts and times, for Prometheus",
  credential: "metrics",
  produces: "text/plain",
  async serve(c) {
    return new Response(await exposition(c), {
      headers: { "content-type": "text/plain; version=0.0.4" },
    });
  },
};

const openApi: Route = {
  method: "GET",
  path: "/v1/openapi.json",
  summary: "This document",
  credential: "none",
  produces: "application/json",
  serve: async (c) => Response.json(openApiDocument(c, ROUTES)),
};

/** Every route. Each instance mounts these under its base path. */
export const ROUTES: Route[] = [
  ...mcpRoutes,
  manifestRoute,
  callRoute,
  ...fileRoutes,
  ...importRoutes,
  ...exportRoutes,
  ...workspaceRoutes,
  ...backupRoutes,
  ...operationRoutes,
  ...accessRoutes,
  ...memberRoutes,
  ...webhookRoutes,
  ...usageRoutes,
  ...instructionRoutes,
  ...inboxRoutes,
  ...oauthRoutes,
  statusRoute,
  ...sessionRoutes,
  ...accountRoutes,
  ...passkeyRoutes,
  ...providerRoutes,
  signUpRoute,
  eventsRoute,
  ...embedRoutes,
  ...assetRoutes,
  health,
  metrics,
  openApi,
];
