import {
  INVALID_REQUEST,
  isLegacyRequest,
  PARSE_ERROR,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { createMcpHandler } from "agents/mcp/server";
import { Refusal, STATUS_OF } from "../../model/failure.ts";
import { isObject } from "../../model/parse.ts";
import type { Route } from "../api/route.ts";
import { accessOf, identify } from "../auth/principal.ts";
import { readJson } from "../body.ts";
import type { Context } from "../context.ts";
import { problem, toFailure } from "../failure.ts";
import { type Exchange, SESSION_HEADER } from "./exchange.ts";
import { createServer } from "./server.ts";
import { endSession, refuseEndedSession } from "./sessions.ts";
import { stream2025, stream2026 } from "./streams.ts";

const MCP = { path: "/mcp", credential: "workspace" } as const;

export const mcpRoutes: Route[] = [
  { ...MCP, method: "POST", summary: "An MCP message", produces: "application/json", serve: post },
  {
    ...MCP,
    method: "GET",
    summary: "The notifications of a 2025 MCP session",
    produces: "text/event-stream",
    serve: stream,
  },
  { ...MCP, method: "DELETE", summary: "End a 2025 MCP session", status: 204, serve: end },
];

async function stream(c: Context): Promise<Response> {
  const exchange: Exchange = { c, principal: await identify(c) };
  refuseEndedSession(exchange);
  // Hono routes HEAD as GET, and would drop the stream while it is still open.
  if (c.req.method === "GET") return stream2025(exchange);
  return new Response(null, { status: 405, headers: { allow: "GET, POST, DELETE" } });
}

async function post(c: Context): Promise<Response> {
  const exchange: Exchange = { c, principal: await identify(c) };
  let parsedBody: unknown;
  try {
    parsedBody = await readJson(c.req.raw);
    if (parsedBody === undefined) throw new Refusal("invalid_argument", "The body is empty.");
  } catch (error) {
    await accessOf(c.env, exchange.principal);
    return unreadable(c, error);
  }

  // These two ask the workspace themselves. Anything else is checked here.
  exchange.method = isObject(parsedBody) ? parsedBody.method : undefined;
  if (exchange.method !== "tools/call" && exchange.method !== "tools/list")
    await accessOf(c.env, exchange.principal);

  const serve = (await is2025(c, parsedBody)) ? serve2025 : serve2026;
  const response = await serve(exchange, parsedBody);
  return exchange.refusal ? problem(c, exchange.refusal) : response;
}

/** The SDK's test parses the whole message again, so the two usual cases are settled first. */
function is2025(c: Context, body: unknown): boolean | Promise<boolean> {
  const version = c.req.header("mcp-protocol-version");
  if (version === "2026-07-28") return false;
  const plain = isObject(body) && isObject(body.params) && body.params._meta === undefined;
  return (plain && version?.startsWith("2025-")) || isLegacyRequest(c.req.raw, body);
}

async function end(c: Context): Promise<Response> {
  await endSession({ c, principal: await identify(c) });
  return new Response(null, { status: 204 });
}

function unreadable(c: Context, thrown: unknown): Response {
  const { code, message } = toFailure(c, thrown);
  const error = {
    code: code === "invalid_argument" ? PARSE_ERROR : INVALID_REQUEST,
    message: `${code}: ${message}`,
  };
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status: STATUS_OF[code] });
}

const BOTH_TYPES = "application/json, text/event-stream";

async function serve2025(exchange: Exchange, parsedBody: unknown): Promise<Response> {
  refuseEndedSession(exchange);
  let request = exchange.c.req.raw;
  // The SDK refuses a client that does not accept streams too, though the answer is plain JSON.
  if (request.headers.get("accept") !== BOTH_TYPES) {
    request = new Request(request.url, { method: "POST", headers: request.headers });
    request.headers.set("accept", BOTH_TYPES);
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createServer(exchange).connect(transport);
  const response = await transport.handleRequest(request, { parsedBody });
  if (exchange.method === "initialize") response.headers.set(SESSION_HEADER, crypto.randomUUID());
  return response;
}

const exchanges = new WeakMap<Request, Exchange>();

const handler = createMcpHandler(
  ({ requestInfo }) => {
    const exchange = requestInfo && exchanges.get(requestInfo);
    if (!exchange) throw new Error("The SDK did not pass on the request.");
    return createServer(exchange);
  },
  // Origin and CORS are handled for every route alike, before this.
  { legacy: "reject", corsOptions: false, allowedOriginHostnames: "*" },
);

function serve2026(exchange: Exchange, parsedBody: unknown): Promise<Response> {
  if (exchange.method === "subscriptions/listen") return stream2026(exchange, parsedBody);
  exchanges.set(exchange.c.req.raw, exchange);
  return handler.fetch(exchange.c.req.raw, { parsedBody });
}
