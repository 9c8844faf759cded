import { OAuthAuthorizationServer, OAuthError } from "@cloudflare/workers-oauth-provider";
import { type Credential, SCOPES, widest } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS, SECOND } from "../../model/limits.ts";
import { log } from "../../model/log.ts";
import { baseUrl, type Context, publicOrigin } from "../context.ts";
import { isLoopback } from "../origin.ts";
import { callWorkspace } from "../rpc.ts";
import { oauthStore } from "./kv.ts";

// The library's "user" is one of our grants: `<object id>.<grant id>`. Its tokens start with that.

export function userIdOf(workspace: DurableObjectId, grant: string): string {
  return `${workspace}.${grant}`;
}

/** The grant that a token, code or user id claims to belong to. It proves nothing. */
export function grantIn(token: string) {
  const [, objectId, id] = /^([\da-f]{64})\.(grant_[\da-f]+)(?::|$)/.exec(token) ?? [];
  return objectId && id ? { objectId, id } : undefined;
}

export function resourceOf(c: Context): string {
  return `${baseUrl(c)}/mcp`;
}

/** What the library is given as its environment, and hands back to our callbacks. */
export interface LibraryEnv {
  OAUTH_KV: KVNamespace;
  context: Context;
}

export function libraryEnv(c: Context, { keepsRecords = false } = {}): LibraryEnv {
  return { OAUTH_KV: oauthStore(c, keepsRecords), context: c };
}

export function oauthApi(c: Context, options?: { keepsRecords: boolean }) {
  return provider(c).getOAuthApi(libraryEnv(c, options));
}

/** The issuer has the origin that the client used, which `checkHost` has vetted. */
export function provider(c: Context): OAuthAuthorizationServer<LibraryEnv> {
  const { config } = c;
  const servers = c.docket.oauthServers;
  const issuer = baseUrl(c);
  const documents = config.OAUTH_CLIENT_DOCUMENTS;
  const key = `${issuer} ${documents}`;
  const known = servers.get(key);
  if (known) return known;
  if (!issuer.startsWith("https:") && !isLoopback(new URL(issuer).hostname)) {
    throw new Refusal(
      "forbidden",
      "OAuth needs HTTPS. The operator can set PUBLIC_URL to this server's https address.",
    );
  }
  const server = new OAuthAuthorizationServer<LibraryEnv>({
    issuer,
    resources: [resourceOf(c)],
    scopesSupported: [...SCOPES],
    clientRegistrationEndpoint: `${c.docket.site.basePath}/oauth/register`,
    clientIdMetadataDocumentEnabled: documents,
    // Cursor returns through cursor://.
    allowPrivateUseRedirectUris: true,
    refreshTokenIdleTTL: LIMITS.grantIdleMs / SECOND,
    tokenExchangeCallback: (exchange) => extendGrant(exchange.env.context, exchange.userId),
    onError: ({ code, internal }) =>
      log(config, "warn", "oauth", { code, reason: internal.reason }),
  });
  // The port in a Host header is the client's to choose, so there could be many.
  if (servers.size >= 100) servers.clear();
  servers.set(key, server);
  return server;
}

/** No token is issued without the workspace's word that the grant still holds. */
async function extendGrant(c: Context, userId: string): Promise<void> {
  const { objectId = "", id = "" } = grantIn(userId) ?? {};
  const credential: Credential = {
    kind: "grant",
    id,
    scope: "read",
    until: Number.MAX_SAFE_INTEGER,
  };
  try {
    await callWorkspace(c, c.env.WORKSPACES.idFromString(objectId), (stub) =>
      stub.extendGrant(credential),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // invalid_grant makes the library delete its own record too, which a suspension must not.
    if (error.code === "unauthorized")
      throw new OAuthError("invalid_grant", { description: error.message });
    throw new OAuthError("temporarily_unavailable", {
      description: error.message,
      statusCode: 503,
    });
  }
}

export async function readAccessToken(c: Context, token: string) {
  const valid = await provider(c).validateToken(resourceOf(c), token, libraryEnv(c));
  const grant = grantIn(valid?.userId ?? "");
  const scope = widest(valid?.scope ?? []);
  if (!valid || !grant || !scope) {
    const message = `This OAuth token is expired, revoked, or not for ${resourceOf(c)}. Refresh it, or sign in again.`;
    throw new Refusal("unauthorized", message);
  }
  const credential: Credential = {
    kind: "grant",
    id: grant.id,
    scope,
    until: valid.expiresAt * SECOND,
  };
  return { workspace: c.env.WORKSPACES.idFromString(grant.objectId), credential };
}

/** The request as the client made it. Behind a TLS proxy, it arrives under another URL. */
export function asSent(c: Context, init: RequestInit = {}): Request {
  const { pathname, search } = new URL(c.req.url);
  return new Request(publicOrigin(c) + pathname + search, { headers: c.req.raw.headers, ...init });
}
