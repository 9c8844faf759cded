import { generateCookie } from "hono/cookie";
import { parse as parseCookies } from "hono/utils/cookie";
import { Refusal } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { CSRF_HEADER } from "../../model/web.ts";
import { type Context, publicOrigin } from "../context.ts";

type Name = "session" | "state" | "invitation";

/** Servers on one host share their cookies, so the name holds the base path and, over plain HTTP, the port. */
function cookieOf(c: Context, name: Name) {
  const { protocol, port } = new URL(publicOrigin(c));
  const secure = protocol === "https:";
  const own = `docket${c.docket.site.basePath.replaceAll("/", ".")}-${name}`;
  return { secure, name: secure ? `__Host-${own}` : `${own}-${port}` };
}

export function readCookie(c: Context, name: Name): string | undefined {
  const own = cookieOf(c, name).name;
  return parseCookies(c.req.header("cookie") ?? "", own)[own];
}

/** A Set-Cookie value. A state or an invitation must come back with a redirect from another site. */
export function writeCookie(c: Context, which: Name, value: string, lifetimeMs: number): string {
  const { name, secure } = cookieOf(c, which);
  const sameSite = which === "session" ? "Strict" : "Lax";
  const maxAge = lifetimeMs / SECOND;
  return generateCookie(name, value, { path: "/", httpOnly: true, secure, sameSite, maxAge });
}

/** A browser sends cookies whoever asks. Only our own page can add the header, and only it may read. */
export function checkFromConsole(c: Context): void {
  const site = c.req.header("sec-fetch-site");
  const origin = c.req.header("origin");
  const own = site
    ? site === "same-origin" || site === "none"
    : !origin || origin === publicOrigin(c);
  if (own && (c.req.method === "GET" || c.req.header(CSRF_HEADER))) return;
  throw new Refusal(
    "forbidden",
    `A console session works only from the console's own page, with the header ${CSRF_HEADER}. Programs send a key.`,
  );
}
