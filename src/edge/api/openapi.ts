import type { z } from "zod";
import { VERSION } from "../../model/version.ts";
import { InboxMessage, WebhookEvent } from "../../model/webhook.ts";
import { toJsonSchema } from "../../tools/json-schema.ts";
import type { Tool } from "../../tools/tool.ts";
import { baseUrl, type Context } from "../context.ts";
import { Problem } from "../failure.ts";
import { hasBody, type Route } from "../route.ts";
import { callRoute } from "./tools.ts";

const bearer = (description: string) => ({ type: "http", scheme: "bearer", description });

const SECURITY = {
  none: [],
  operator: [{ adminToken: [] }],
  metrics: [{ metricsToken: [] }, { adminToken: [] }],
  workspace: [{ workspace: [] }],
  account: [{ account: [] }],
};

const IDEMPOTENCY_KEY = { name: "Idempotency-Key", in: "header", schema: { type: "string" } };

function json(schema: z.ZodObject, io: "input" | "output") {
  return { "application/json": { schema: toJsonSchema(schema, io) } };
}

function parametersOf(route: Route) {
  const inPath = [...route.path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  if (!route.input) return inPath;
  const inHeader = route.method === "POST" ? [IDEMPOTENCY_KEY] : [];
  if (hasBody(route)) return [...inPath, ...inHeader];
  const { properties = {}, required = [] } = toJsonSchema(route.input, "input");
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  return [...inPath, ...inQuery, ...inHeader];
}

function bodyOf(route: Route) {
  if (route.takesFile) return { required: true, content: { "application/octet-stream": {} } };
  return route.input && hasBody(route) ? { content: json(route.input, "input") } : undefined;
}

function operation(route: Route) {
  const { produces, status = 200 } = route;
  const content =
    typeof produces === "string" ? { [produces]: {} } : produces && json(produces, "output");
  return {
    operationId: `${route.method}${route.path}`.toLowerCase().replace(/\W+/g, "_"),
    summary: route.summary,
    security: SECURITY[route.credential],
    parameters: parametersOf(route),
    requestBody: bodyOf(route),
    responses: {
      [status]: { description: "Success", content },
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

/** The one route for calling tools is described once for each, with that tool's own schemas. */
function expand(route: Route, tools: Tool[]): Route[] {
  if (route !== callRoute) return [route];
  return tools.map(({ name, description, input, output }) => ({
    ...route,
    path: route.path.replace(":name", name),
    summary: description,
    input,
    produces: output,
  }));
}

export function openApiDocument(c: Context, routes: Route[]) {
  const tools = [...c.docket.tools.values()];
  const byPath = Map.groupBy(
    routes.flatMap((route) => expand(route, tools)),
    ({ path }) => path.replace(/:(\w+)(\{.*\})?/g, "{$1}"),
  );
  const item = (sharing: Route[]) =>
    Object.fromEntries(sharing.map((route) => [route.method.toLowerCase(), operation(route)]));
  const problem = { "application/problem+json": { schema: toJsonSchema(Problem, "output") } };
  return {
    openapi: "3.1.0",
    info: {
      title: c.docket.site.name,
      version: VERSION,
      license: { name: "MIT", identifier: "MIT" },
    },
    servers: [{ url: baseUrl(c) }],
    paths: Object.fromEntries([...byPath].map(([path, sharing]) => [path, item(sharing)])),
    webhooks: {
      change: {
        post: {
          summary: "A change in a workspace, signed to the Standard Webhooks specification",
          requestBody: { content: json(WebhookEvent, "output") },
          responses: { "2XX": { description: "Received" } },
        },
      },
      inbox: {
        post: {
          summary:
            "What needs a person, for an endpoint that was registered with events. It is signed likewise",
          requestBody: { content: json(InboxMessage, "output") },
          responses: { "2XX": { description: "Received" } },
        },
      },
    },
    components: {
      responses: {
        Problem: {
          description: "A failure. OAuth routes answer in OAuth's own format.",
          content: problem,
        },
      },
      securitySchemes: {
        workspace: bearer("A workspace key, an OAuth access token, or a vendor's JWT"),
        account: {
          type: "apiKey",
          in: "cookie",
          name: "__Host-docket-account",
          description: "Only from the console's own page",
        },
        adminToken: bearer("ADMIN_TOKEN"),
        metricsToken: bearer("METRICS_TOKEN"),
      },
    },
  };
}
