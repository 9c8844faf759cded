import type { Access } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { quote } from "../../model/text.ts";
import { WORKSPACE_HEADER, WORKSPACE_PARAMETER } from "../../model/web.ts";
import { WorkspaceId } from "../../model/workspace.ts";
import { type Caller, type CallerContext, type Context, publicOrigin } from "../context.ts";
import { grantIn, readAccessToken } from "../oauth/provider.ts";
import { callWorkspace } from "../rpc.ts";
import { bearerToken, refusePlaceholder } from "./bearer.ts";
import { checkFromConsole, readCookie, sessionCookies } from "./cookie.ts";
import { readJwt } from "./jwt.ts";
import { PREFIXES, readSecret } from "./key.ts";
import { vendorCaller } from "./vendor.ts";

/** Finds the workspace and the credential of a request: by the vendor's rule, a console's cookie, or a bearer token. */
export async function identify(c: Context): Promise<Caller> {
  // /mcp ignores the console's cookie.
  const mayUseCookie = c.route !== "/mcp" && !c.req.header("authorization");
  const caller =
    (c.docket.authenticate && (await vendorCallerHere(c))) ||
    (mayUseCookie && (await sessionCaller(c))) ||
    (await bearerCaller(c));
  const objectId = caller.workspace.toString();
  c.trace.workspace ??= c.docket.workspaceIds.get(objectId);
  c.trace.object = objectId.slice(0, 12);
  return caller;
}

/** The workspace that a request from the console says that it means. */
export function namedWorkspace({ req }: Context): string | undefined {
  const named = req.header(WORKSPACE_HEADER) ?? req.query(WORKSPACE_PARAMETER);
  if (named === undefined || WorkspaceId.safeParse(named).success) return named;
  throw new Refusal("not_found", `There is no workspace ${quote(named)}.`);
}

/** A person may have gone on to another workspace on the vendor's site, while a tab still shows this one. */
async function vendorCallerHere(c: Context): Promise<Caller | undefined> {
  const user = await vendorCaller(c);
  const named = user && namedWorkspace(c);
  if (!user || named === undefined || named === user.workspaceId) return user;
  throw new Refusal(
    "unauthorized",
    `You are no longer signed in to the workspace ${quote(named)}.`,
    { reason: "other_workspace" },
  );
}

async function sessionCaller(c: Context): Promise<Caller | undefined> {
  const named = namedWorkspace(c);
  const secret = readCookie(c, named === undefined ? "session" : `session.${named}`);
  if (!secret) return undefined;
  checkFromConsole(c);
  // Only a browser sends this header. It has tabs, and one of them may be from before the latest sign-in.
  const isInDoubt =
    named === undefined && c.req.header("sec-fetch-site") && sessionCookies(c).size > 1;
  if (isInDoubt) {
    const message = `This browser is signed in to several workspaces, and the request names none. Reload the page, or add ?${WORKSPACE_PARAMETER}=<id>.`;
    throw new Refusal("conflict", message, { reason: "other_workspace" });
  }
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
  return c.docket.access.get(callerKey(c.caller), () => freshAccessOf(c));
}

/** As `accessOf`, and never from a cache. */
export function freshAccessOf(c: CallerContext): Promise<Access> {
  const { workspace, credential } = c.caller;
  return callWorkspace(c, workspace, (stub) => stub.access(credential));
}
