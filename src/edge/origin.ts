import type { Config } from "../model/config.ts";
import { Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import type { Context } from "./context.ts";

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "127.0.0.1" || hostname === "[::1]";
}

/** Returns the origin of a request from a page that may read the answer. */
export function checkHostAndOrigin({ config, req }: Context): string | undefined {
  const request = req.raw;
  // Parsing the whole URL would take a twentieth of a read's time.
  const [, hostname = ""] = /^\w+:\/\/(\[[\da-f:.]*\]|[^:/]*)(?::\d*)?\//i.exec(request.url) ?? [];
  checkHost(config, hostname.toLowerCase());
  const origin = request.headers.get("origin") || undefined;
  if (origin) checkOrigin(config, new URL(request.url), origin);
  return origin;
}

/** Refuses a name that the operator did not choose, which is how DNS rebinding arrives. */
function checkHost(config: Config, hostname: string): void {
  const isAddress = /^(\[|[\d.]+$)/.test(hostname);
  if (isAddress || isLoopback(hostname) || hostname.endsWith(".workers.dev")) return;
  if (hostname && hostname === config.PUBLIC_URL?.hostname) return;
  if (config.ALLOWED_HOSTS.includes(hostname)) return;
  const message = `This server does not answer to the host ${quote(hostname)}. Its operator can set PUBLIC_URL, or add the name to ALLOWED_HOSTS.`;
  throw new Refusal("forbidden", message);
}

function checkOrigin(config: Config, url: URL, origin: string): void {
  const from = URL.parse(origin);
  if (origin === url.origin || origin === config.PUBLIC_URL?.origin) return;
  // A page on this machine, such as the MCP Inspector, may call a server on this machine.
  if (from && isLoopback(from.hostname) && isLoopback(url.hostname)) return;
  if (config.ALLOWED_ORIGINS.some((allowed) => allowed === "*" || allowed === origin)) return;
  const message = `Pages from ${quote(origin)} may not call this server. Its operator can add that origin to ALLOWED_ORIGINS.`;
  throw new Refusal("forbidden", message);
}

export function allowOrigin(headers: Headers, origin: string): void {
  headers.set("access-control-allow-origin", origin);
  headers.set("access-control-expose-headers", "*");
  headers.append("vary", "Origin");
}

export function preflight(): Response {
  const headers = {
    "access-control-allow-methods": "GET, POST, PUT, PATCH, DELETE",
    // The wildcard does not cover Authorization.
    "access-control-allow-headers": "*, Authorization",
    "access-control-max-age": "86400",
  };
  return new Response(null, { status: 204, headers });
}
