import { generateCookie, getCookie } from "hono/cookie";
import { CSRF_HEADER } from "../../model/console.ts";
import { Refusal } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { type Context, publicOrigin } from "../context.ts";

type Name = "session" | "state" | "invitation";

/** Over plain HTTP the port is in the name, as servers on one host share their cookies. */
function cookieOf(c: Context, name: Name) {
  const { protocol, port } = new URL(publicOrigin(c));
  const secure = protocol === "https:";
  return { secure, name: secure ? `__Host-docket-${name}` : `docket-${name}-${port}` };
}

export function readCookie(c: Context, name: Name): string | undefined {
  return getCookie(c, cookieOf(c, name).name);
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
  const [site, origin] = [c.req.header("sec-fetch-site"), c.req.header("origin")];
  const own = site
    ? site === "same-origin" || site === "none"
    : !origin || origin === publicOrigin(c);
  if (own && (c.req.method === "GET" || c.req.header(CSRF_HEADER))) return;
  throw new Refusal(
    "forbidden",
    `A console session works only from the console's own page, with the header ${CSRF_HEADER}. Programs send a key.`,
  );
}
