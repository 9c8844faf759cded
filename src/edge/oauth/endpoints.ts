import { forgetToken } from "../auth/identify.ts";
import { readSmallBody } from "../body.ts";
import { baseUrl, type Context, publicOrigin } from "../context.ts";
import { callWorkspace } from "../rpc.ts";
import { REGISTRATIONS, throttle } from "../throttle.ts";
import { asSent, grantIn, libraryEnv, provider, resourceOf } from "./provider.ts";

/** Hands a request to the library. */
async function delegate(c: Context, request: Request): Promise<Response> {
  // Hono's type for the context lacks members that the runtime's object has.
  const context = c.executionCtx as ExecutionContext;
  const response = await provider(c).fetch(request, libraryEnv(c), context);
  return new Response(response.body, response);
}

export function serverMetadata(c: Context): Promise<Response> {
  const url = `${publicOrigin(c)}/.well-known/oauth-authorization-server${c.docket.site.basePath}`;
  return delegate(c, new Request(url, { headers: c.req.raw.headers }));
}

export async function resourceMetadata(c: Context): Promise<Response> {
  return Response.json({
    resource: resourceOf(c),
    resource_name: c.docket.site.name,
    authorization_servers: [baseUrl(c)],
    scopes_supported: ["read", "write"],
    bearer_methods_supported: ["header"],
  });
}

export async function register(c: Context): Promise<Response> {
  await throttle(c, REGISTRATIONS);
  const body = await readSmallBody(c);
  return delegate(c, asSent(c, { method: "POST", body }));
}

/**
 * Issues and revokes tokens. The library drops a grant from KV when its app revokes it or its code is
 * used twice, and has no hook for that; the workspace must hear of it, as KV can lag.
 */
export async function token(c: Context): Promise<Response> {
  const body = await readSmallBody(c);
  const form = new URLSearchParams(new TextDecoder().decode(body));
  const presented = form.get("token") ?? form.get("code") ?? "";
  const grant = grantIn(presented);
  const isKept = async () =>
    grant &&
    (await libraryEnv(c).OAUTH_KV.get(`grant:${presented.split(":", 2).join(":")}`)) !== null;

  const wasKept = await isKept();
  const response = await delegate(c, asSent(c, { method: "POST", body }));
  forgetToken(c, presented);
  if (grant && wasKept && !(await isKept())) {
    const workspace = c.env.WORKSPACES.idFromString(grant.objectId);
    await callWorkspace(c, workspace, async (stub) => {
      const outcome = await stub.giveUpGrant(grant.id);
      // A grant whose workspace was erased is as revoked as it can be.
      return { ok: true, value: outcome.ok };
    });
  }
  return response;
}
