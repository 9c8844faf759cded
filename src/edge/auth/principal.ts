import type { Access, Proof } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { BriefCache } from "../cache.ts";
import { type Context, publicOrigin } from "../context.ts";
import { grantIn, readAccessToken } from "../oauth/provider.ts";
import { askWorkspace } from "../rpc.ts";
import { bearerToken, refusePlaceholder } from "./bearer.ts";
import { checkFromConsole, readCookie } from "./cookie.ts";
import { readJwt } from "./jwt.ts";
import { PREFIXES, readSecret } from "./key.ts";

/** Where a credential leads, and what to show there. Only the workspace can say that it is good. */
export interface Principal {
  workspace: DurableObjectId;
  proof: Proof;
}

const recentPrincipals = new BriefCache<Principal>(15 * SECOND);

/** An OAuth token is good at one origin only, so that is part of what is remembered. */
const cacheKey = (c: Context, token: string) => `${publicOrigin(c)} ${token}`;

export async function identify(c: Context): Promise<Principal> {
  // /mcp ignores cookies.
  const byCookie = !c.req.header("authorization") && c.req.path.startsWith("/v1/");
  const principal = (byCookie && (await sessionOf(c))) || (await bearerOf(c));
  c.get("trace").object = principal.workspace.toString().slice(0, 12);
  return principal;
}

function bearerOf(c: Context): Promise<Principal> {
  const token = bearerToken(c.req.raw, "your dk_ key");
  return recentPrincipals.get(cacheKey(c, token), () => resolve(c, token));
}

export async function sessionOf(c: Context): Promise<Principal | undefined> {
  const secret = readCookie(c, "session");
  if (!secret) return undefined;
  checkFromConsole(c);
  return readSecret(c.env, "session", secret);
}

export function forgetToken(c: Context, token: string): void {
  recentPrincipals.forget(cacheKey(c, token));
}

/** The one place where the three kinds of bearer token are told apart. */
function resolve(c: Context, token: string): Promise<Principal> {
  refusePlaceholder(token);
  if (token.startsWith(PREFIXES.key)) return readSecret(c.env, "key", token);
  if (grantIn(token)) return readAccessToken(c, token);
  if (/^[\w-]+\.[\w-]+\.[\w-]*$/.test(token)) return readJwt(c.env, token);
  const message = `This is not a workspace key (which starts with ${PREFIXES.key}), an OAuth token or a JWT. ADMIN_TOKEN opens only the admin API, where keys are made.`;
  throw new Refusal("unauthorized", message);
}

const recentAccess = new BriefCache<Access>(5 * SECOND);

/** For what shows no workspace data, such as the list of prompts, and so may lag a revocation by a few seconds. */
export function accessOf(env: Env, { workspace, proof }: Principal): Promise<Access> {
  return recentAccess.get(`${workspace} ${JSON.stringify(proof)}`, () =>
    askWorkspace(env, workspace, (stub) => stub.access(proof)),
  );
}
