import { generateCookie } from "hono/cookie";
import { parse as parseCookies } from "hono/utils/cookie";
import { Refusal } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { CSRF_HEADER } from "../../model/web.ts";
import { WorkspaceId } from "../../model/workspace.ts";
import { type Context, publicOrigin } from "../context.ts";

/**
 * - `session`: the workspace that was signed in to last. A request that names no workspace goes there.
 * - `session.<id>`: one for each workspace that the console has opened.
 * - `account`: this browser's place in a person's account.
 * - `newcomer`: what `account` will be, if the browser comes to need one.
 * - The rest last only for a sign-in.
 */
type Name =
  | "session"
  | `session.${string}`
  | "account"
  | "newcomer"
  | "state"
  | `provider.${string}`
  | "invitation";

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

/** The secrets of the `session.<id>` cookies, by workspace id. */
export function sessionCookies(c: Context): Map<string, string> {
  const [prefix = "", suffix = ""] = cookieOf(c, "session.*").name.split("*");
  const own = Object.entries(parseCookies(c.req.header("cookie") ?? "")).filter(
    ([name]) => name.startsWith(prefix) && name.endsWith(suffix),
  );
  const sessions = own.map(
    ([name, secret]) => [name.slice(prefix.length, name.length - suffix.length), secret] as const,
  );
  return new Map(sessions.filter(([id]) => WorkspaceId.safeParse(id).success));
}

/** The secret of each session that the browser holds, once, and the latest first. */
export function sessionSecrets(c: Context): string[] {
  const secrets = new Set([readCookie(c, "session"), ...sessionCookies(c).values()]);
  return [...secrets].filter((secret) => secret !== undefined);
}

/** All but a session must come back with a redirect from another site. */
export function setCookie(c: Context, which: Name, value: string, lifetimeMs: number): void {
  const { name, secure } = cookieOf(c, which);
  const sameSite = which.startsWith("session") ? "Strict" : "Lax";
  const maxAge = lifetimeMs / SECOND;
  c.cookies ??= [];
  c.cookies.push(
    generateCookie(name, value, { path: "/", httpOnly: true, secure, sameSite, maxAge }),
  );
}

export function clearCookie(c: Context, which: Name): void {
  setCookie(c, which, "", 0);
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
