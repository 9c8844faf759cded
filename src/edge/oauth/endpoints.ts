import { forgetToken } from "../auth/principal.ts";
import { readBytes } from "../body.ts";
import { type Context, publicOrigin } from "../context.ts";
import { askWorkspace } from "../rpc.ts";
import { REGISTRATIONS, throttle } from "../throttle.ts";
import { asSent, grantIn, libraryEnv, provider, resourceOf } from "./provider.ts";

export const FORM_BYTES = 64 * 1024;

/** Hands a request to the library. */
export async function delegate(c: Context, body?: ArrayBuffer): Promise<Response> {
  // Hono's type for the context lacks members that the runtime's object has.
  const context = c.executionCtx as ExecutionContext;
  const response = await provider(c).fetch(
    asSent(c, body && { method: "POST", body }),
    libraryEnv(c),
    context,
  );
  return new Response(response.body, response);
}

export async function resourceMetadata(c: Context): Promise<Response> {
  return Response.json({
    resource: resourceOf(c),
    resource_name: "Docket",
    authorization_servers: [publicOrigin(c)],
    scopes_supported: ["read", "write"],
    bearer_methods_supported: ["header"],
  });
}

export async function register(c: Context): Promise<Response> {
  await throttle(c, REGISTRATIONS);
  return delegate(c, await readBytes(c.req.raw, FORM_BYTES));
}

/**
 * Issues and revokes tokens. The library drops a grant from KV when its app revokes it or its code is
 * used twice, and has no hook for that; the workspace must hear of it, as KV can lag.
 */
export async function token(c: Context): Promise<Response> {
  const body = await readBytes(c.req.raw, FORM_BYTES);
  const form = new URLSearchParams(new TextDecoder().decode(body));
  const presented = form.get("token") ?? form.get("code") ?? "";
  const grant = grantIn(presented);
  const isKept = async () =>
    grant &&
    (await libraryEnv(c).OAUTH_KV.get(`grant:${presented.split(":", 2).join(":")}`)) !== null;

  const wasKept = await isKept();
  const response = await delegate(c, body);
  forgetToken(c, presented);
  if (grant && wasKept && !(await isKept())) {
    const workspace = c.env.WORKSPACES.idFromString(grant.objectId);
    await askWorkspace(c.env, workspace, async (stub) => {
      const outcome = await stub.revokeCredential("operator", "grant", grant.id);
      // A grant whose workspace was erased is as revoked as it can be.
      return { ok: true, value: outcome.ok };
    });
  }
  return response;
}
