import {
  INVALID_REQUEST,
  isInitializeRequest,
  isLegacyRequest,
  PARSE_ERROR,
  specTypeSchemas,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { createMcpHandler } from "agents/mcp/server";
import { isRefusal, Refusal, STATUS_OF } from "../../model/failure.ts";
import { isObject } from "../../model/parse.ts";
import { clip } from "../../model/text.ts";
import { accessOf } from "../auth/identify.ts";
import { readJson } from "../body.ts";
import type { CallerContext, Context } from "../context.ts";
import { problem, toFailure } from "../failure.ts";
import type { Route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { answerWatchingCaller } from "../wait.ts";
import { answerDirectly, directCallIn } from "./direct.ts";
import { type Exchange, handle } from "./exchange.ts";
import { beginHandshake } from "./handshake.ts";
import { createServer, REVISION_2026 } from "./server.ts";
import { endSession, refuseEndedSession, SESSION_HEADER, sessionOf } from "./sessions.ts";
import { stream2025, stream2026 } from "./streams.ts";

const MCP = { path: "/mcp", credential: "workspace", checkedByItsCall: true } as const;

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

async function post(c: CallerContext): Promise<Response> {
  let message: unknown;
  try {
    message = await readJson(c);
    if (message === undefined) throw new Refusal("invalid_argument", "The body is empty.");
  } catch (error) {
    // Such a refusal is not of the message, and its headers tell the client what to do.
    if (!isRefusal(error, "invalid_argument") && !isRefusal(error, "limit_exceeded")) throw error;
    await accessOf(c);
    return unreadable(c, error);
  }

  const exchange: Exchange = { c, method: isObject(message) ? message.method : undefined };
  if (exchange.method === "notifications/cancelled") await cancelWait(c, message);
  const answer = async () => {
    const call = directCallIn(c, message);
    const response = await (call
      ? answerDirectly(exchange, call)
      : answerWithSdk(exchange, message));
    return exchange.refusal ? problem(c, exchange.refusal) : response;
  };
  if (!mayWait(c, message)) return answer();
  return answerWatchingCaller(
    c,
    isObject(message) ? requestName(c, message.id) : undefined,
    answer,
  );
}

/** Whether a message, or any of a batch, calls a tool that can wait for work. */
function mayWait(c: Context, message: unknown): boolean {
  if (Array.isArray(message)) return message.some((one) => mayWait(c, one));
  const name = isObject(message) && isObject(message.params) && message.params.name;
  return typeof name === "string" && c.docket.tools.get(name)?.idle !== undefined;
}

function requestName(c: Context, id: unknown): string {
  return clip(JSON.stringify([sessionOf(c), id]), 200);
}

/** A 2025 client cancels with a request of its own, which may reach another isolate, so the workspace passes it on. */
async function cancelWait(c: CallerContext, message: unknown): Promise<void> {
  if (!isObject(message) || !isObject(message.params)) return;
  const request = requestName(c, message.params.requestId);
  await callWorkspace(c, c.caller.workspace, (stub) =>
    stub.cancelWait(c.caller.credential, request),
  );
}

async function stream(c: CallerContext): Promise<Response> {
  refuseEndedSession(c);
  if (c.req.method === "GET") return stream2025({ c });
  // Hono routes HEAD as GET, and would drop the stream while it is still open.
  return new Response(null, { status: 405, headers: { allow: "GET, POST, DELETE" } });
}

async function end(c: CallerContext): Promise<Response> {
  await endSession(c);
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

async function answerWithSdk(exchange: Exchange, message: unknown): Promise<Response> {
  const { c, method } = exchange;
  if (method === "initialize") exchange.newSession = crypto.randomUUID();
  // The workspace checks the credential. The two methods for tools call it anyway.
  if (method === "initialize" || method === "server/discover")
    exchange.instructions = (await beginHandshake(c, exchange.newSession)).instructions;
  else if (method !== "tools/call" && method !== "tools/list") await accessOf(c);
  const saysItIs2026 = c.req.header("mcp-protocol-version") === REVISION_2026;
  const is2025 = !saysItIs2026 && (await isLegacyRequest(c.req.raw, message));
  return is2025 ? serve2025(exchange, message) : serve2026(exchange, message);
}

const BOTH_TYPES = "application/json, text/event-stream";

async function serve2025(exchange: Exchange, parsedBody: unknown): Promise<Response> {
  const { c, method } = exchange;
  if (method !== "initialize") refuseEndedSession(c);
  const server = createServer(exchange);
  // The SDK's own handler would report malformed params as an internal error.
  if (method === "initialize" && !isInitializeRequest(parsedBody))
    handle({ server, exchange }, method, specTypeSchemas.InitializeRequestParams, async () => ({}));

  // The SDK refuses a client that does not accept streams too, though the answer is plain JSON.
  const request = new Request(c.req.url, { method: "POST", headers: c.req.raw.headers });
  request.headers.set("accept", BOTH_TYPES);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const response = await transport.handleRequest(request, { parsedBody });
  if (exchange.newSession) response.headers.set(SESSION_HEADER, exchange.newSession);
  return response;
}

function serve2026(exchange: Exchange, parsedBody: unknown): Promise<Response> {
  if (exchange.method === "subscriptions/listen") return stream2026(exchange, parsedBody);
  const { req } = exchange.c;
  // The route, Origin and CORS have been dealt with before this, as for any other request.
  const handler = createMcpHandler(() => createServer(exchange), {
    route: new URL(req.url).pathname,
    legacy: "reject",
    corsOptions: false,
    allowedOriginHostnames: "*",
  });
  return handler.fetch(req.raw, { parsedBody });
}
