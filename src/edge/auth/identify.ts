import type { Access } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { type Caller, type CallerContext, type Context, publicOrigin } from "../context.ts";
import { grantIn, readAccessToken } from "../oauth/provider.ts";
import { callWorkspace } from "../rpc.ts";
import { bearerToken, refusePlaceholder } from "./bearer.ts";
import { checkFromConsole, readCookie } from "./cookie.ts";
import { readJwt } from "./jwt.ts";
import { PREFIXES, readSecret } from "./key.ts";
import { vendorCaller } from "./vendor.ts";

/** Finds the workspace and the credential of a request: by the vendor's rule, a console's cookie, or a bearer token. */
export async function identify(c: Context): Promise<Caller> {
  // /mcp ignores the console's cookie.
  const mayUseCookie = c.route !== "/mcp" && !c.req.header("authorization");
  const caller =
    (c.docket.authenticate && (await vendorCaller(c))) ||
    (mayUseCookie && (await sessionCaller(c))) ||
    (await bearerCaller(c));
  c.trace.object = caller.workspace.toString().slice(0, 12);
  return caller;
}

export async function sessionCaller(c: Context): Promise<Caller | undefined> {
  const secret = readCookie(c, "session");
  if (!secret) return undefined;
  checkFromConsole(c);
  return readSecret(c.env, "session", secret);
}

/** An OAuth token is good at one origin only, so that is part of what is remembered. */
const cacheKey = (c: Context, token: string) => `${publicOrigin(c)} ${token}`;

function bearerCaller(c: Context): Promise<Caller> {
  const token = bearerToken(c.req.raw, "your dk_ key");
  return c.docket.callers.get(cacheKey(c, token), () => readToken(c, token));
}

export function forgetToken(c: Context, token: string): void {
  c.docket.callers.forget(cacheKey(c, token));
}

/** The one place where the three kinds of bearer token are told apart. */
function readToken(c: Context, token: string): Promise<Caller> {
  refusePlaceholder(token);
  if (token.startsWith(PREFIXES.key)) return readSecret(c.env, "key", token);
  if (grantIn(token)) return readAccessToken(c, token);
  if (/^[\w-]+\.[\w-]+\.[\w-]*$/.test(token)) return readJwt(c, token);
  const message = `This is not a workspace key (which starts with ${PREFIXES.key}), an OAuth token or a JWT. ADMIN_TOKEN opens only the admin API, where keys are made.`;
  throw new Refusal("unauthorized", message);
}

/** The same text for every request of one caller. */
export function callerKey({ workspace, credential }: Caller): string {
  return `${workspace} ${JSON.stringify(credential)}`;
}

/** Asks the workspace what the caller may do. The answer may lag a revocation by a few seconds, so it guards no workspace data. */
export function accessOf(c: CallerContext): Promise<Access> {
  const { workspace, credential } = c.caller;
  const ask = () => callWorkspace(c, workspace, (stub) => stub.access(credential));
  return c.docket.access.get(callerKey(c.caller), ask);
}
