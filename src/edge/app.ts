import { Hono } from "hono";
import { Refusal } from "../model/failure.ts";
import { log } from "../model/log.ts";
import { ROUTES } from "./api/routes.ts";
import type { Context, Surroundings } from "./context.ts";
import { problem, toFailure } from "./failure.ts";
import { countRequest } from "./metrics.ts";
import { allowOrigin, checkHostAndOrigin, preflight } from "./origin.ts";
import { levelOf, type Trace } from "./trace.ts";

type Handler = (c: Context) => Promise<Response>;

/**
 * What every request goes through: Host and Origin, failures, and the log. It wraps each handler
 * instead of being middleware, because Hono then dispatches without a chain of promises.
 */
function served(route: string, handler: Handler): Handler {
  return async (c) => {
    const started = Date.now();
    const trace: Trace = { request_id: crypto.randomUUID(), route };
    c.set("trace", trace);

    let origin: string | undefined;
    let response: Response;
    try {
      origin = checkHostAndOrigin(c.env, c.req.raw);
      response = origin && c.req.method === "OPTIONS" ? preflight() : await handler(c);
    } catch (error) {
      response = problem(c, toFailure(c, error));
    }
    if (origin) allowOrigin(response.headers, origin);
    response.headers.set("x-request-id", trace.request_id);

    const [{ status }, now] = [response, Date.now()];
    countRequest(c, trace, now);
    log(c.env, levelOf(trace, status), "request", { ...trace, status, ms: now - started });
    return response;
  };
}

function noRoute(): never {
  throw new Refusal(
    "not_found",
    "There is no such route, or it takes another method. MCP is served at /mcp.",
  );
}

export const app = new Hono<Surroundings>({ strict: false });

for (const { method, path, serve } of ROUTES)
  app.on(method, path, served(`${method} ${path}`, serve));
app.notFound(served("none", noRoute));
