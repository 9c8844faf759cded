import { requireToken } from "../auth/operator.ts";
import { publicOrigin } from "../context.ts";
import { mcpRoutes } from "../mcp/endpoint.ts";
import { exposition } from "../metrics.ts";
import { oauthRoutes } from "../oauth/routes.ts";
import { exportRoute } from "../transfer/export.ts";
import { fileRoutes } from "../transfer/files.ts";
import { importRoutes } from "../transfer/import.ts";
import { assetRoutes } from "../web/assets.ts";
import { eventsRoute } from "../web/events.ts";
import { sessionRoutes } from "../web/session.ts";
import { accessRoutes } from "./access.ts";
import { health } from "./health.ts";
import { openApiDocument } from "./openapi.ts";
import type { Route } from "./route.ts";
import { callRoute, manifestRoute } from "./tools.ts";
import { usageRoutes } from "./usage.ts";
import { webhookRoutes } from "./webhooks.ts";
import { workspaceRoutes } from "./workspaces.ts";

const metrics: Route = {
  method: "GET",
  path: "/metrics",
  summary: "Counts and times, for Prometheus",
  credential: "metrics",
  produces: "text/plain",
  async serve(c) {
    await requireToken(c, "METRICS_TOKEN", "ADMIN_TOKEN");
    return new Response(await exposition(c.env), {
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
  serve: async (c) => Response.json(openApiDocument(ROUTES, publicOrigin(c))),
};

export const ROUTES: Route[] = [
  ...mcpRoutes,
  manifestRoute,
  callRoute,
  ...fileRoutes,
  ...importRoutes,
  exportRoute,
  ...workspaceRoutes,
  ...accessRoutes,
  ...webhookRoutes,
  ...usageRoutes,
  ...oauthRoutes,
  ...sessionRoutes,
  eventsRoute,
  ...assetRoutes,
  health,
  metrics,
  openApi,
];
