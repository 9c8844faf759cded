import { Hono, type Context as HonoContext } from "hono";
import { DEFAULT_CONFIG } from "../model/config.ts";
import { Refusal } from "../model/failure.ts";
import { isLogged, type Level, log } from "../model/log.ts";
import { requireAccount } from "./accounts/account.ts";
import { requireToken } from "./auth/bearer.ts";
import { accessOf, identify } from "./auth/identify.ts";
import type { Context, Env, Trace } from "./context.ts";
import { problem, toFailure } from "./failure.ts";
import { configOf, type Instance } from "./instance.ts";
import { releaseOnceSent } from "./large-results.ts";
import { allowOrigin, checkHostAndOrigin, preflight } from "./origin.ts";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes.ts";
import { unknownPage } from "./web/assets.ts";

type Serve = (c: Context) => Promise<Response>;

/** The HTTP side of an instance: every route, under its base path. */
export function createApp(docket: Instance) {
  const app = new Hono<{ Bindings: Env }>({ strict: false });
  for (const route of ROUTES) {
    const serve: Serve = mayChangeAccess(route)
      ? (c) => serveRoute(c, route).finally(() => docket.handshakes.clear())
      : (c) => serveRoute(c, route);
    const handler = handlerOf(docket, route.path, `${route.method} ${route.path}`, serve);
    for (const path of pathsOf(route, docket.site.basePath)) app.on(route.method, path, handler);
  }
  app.notFound(handlerOf(docket, "", "none", refuseUnknownRoute));
  return app;
}

/** After such a request, what a client was told as it connected may be out of date. */
function mayChangeAccess({ method, path }: Route): boolean {
  return method !== "GET" && path !== "/mcp" && !path.startsWith("/v1/tools/");
}

/** OAuth clients look for metadata at the host's root, with the base path after the document's name (RFC 8414). */
function pathsOf({ path }: Route, basePath: string): string[] {
  if (!basePath) return [path];
  const underBase = path === "/" ? basePath : basePath + path;
  const [, document, rest] = /^(\/\.well-known\/[^/]+)(.*)/.exec(path) ?? [];
  return document ? [underBase, document + basePath + rest] : [underBase];
}

/** The one place where a route's declared credential is enforced. */
async function serveRoute(c: Context, route: Route): Promise<Response> {
  if (route.credential === "workspace") {
    const identified = Object.assign(c, { caller: await identify(c) });
    c.checkSender = () => accessOf(identified);
    if (!route.checkedByItsCall) await accessOf(identified);
    return route.serve(identified);
  }
  if (route.credential === "account")
    return route.serve(Object.assign(c, { account: await requireAccount(c) }));
  if (route.credential === "operator") {
    await requireToken(c, "ADMIN_TOKEN");
    c.checkSender = async () => {};
  }
  if (route.credential === "metrics") await requireToken(c, "METRICS_TOKEN", "ADMIN_TOKEN");
  return route.serve(c);
}

/**
 * Adds what every request goes through: the settings, Host and Origin, failures, and the log. It wraps
 * each handler instead of being middleware, because Hono then dispatches without a chain of promises.
 */
function handlerOf(docket: Instance, route: string, loggedAs: string, serve: Serve) {
  return async ({ req, env, executionCtx }: HonoContext<{ Bindings: Env }>): Promise<Response> => {
    const started = Date.now();
    const trace: Trace = { request_id: crypto.randomUUID(), route: loggedAs };
    const c: Context = { req, env, executionCtx, docket, config: DEFAULT_CONFIG, route, trace };

    let origin: string | undefined;
    let response: Response;
    try {
      c.config = configOf(docket, env);
      origin = checkHostAndOrigin(c);
      response = origin && req.method === "OPTIONS" ? preflight() : await serve(c);
    } catch (error) {
      response = problem(c, toFailure(c, error));
    }
    if (c.shares?.size) response = releaseOnceSent(c, response);
    for (const cookie of c.cookies ?? []) response.headers.append("set-cookie", cookie);
    if (origin) allowOrigin(response.headers, origin);
    response.headers.set("x-request-id", trace.request_id);
    if (c.workspaceTripMs !== undefined)
      response.headers.set("server-timing", `workspace;dur=${c.workspaceTripMs}`);

    const now = Date.now();
    const { status } = response;
    const level = levelOf(trace, status);
    docket.metrics.countRequest(c, now);
    if (isLogged(c.config, level))
      log(c.config, level, "request", { ...trace, status, ms: now - started });
    return response;
  };
}

function levelOf(trace: Trace, status: number): Level {
  if (status >= 500) return "error";
  if (status >= 400) return "warn";
  return trace.read && !trace.code ? "debug" : "info";
}

function refuseUnknownRoute(c: Context): Promise<Response> {
  const page = unknownPage(c);
  if (page) return page;
  const message = `There is no such route, or it takes another method. MCP is served at ${c.docket.site.basePath}/mcp.`;
  throw new Refusal("not_found", message);
}
