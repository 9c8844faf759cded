import { z } from "zod";
import { type Credential, Scope, type SignIn, Subject } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { DAY, LIMITS, MINUTE } from "../../model/limits.ts";
import { clip, quote } from "../../model/text.ts";
import { DEFAULT_SITE } from "../../model/web.ts";
import { WorkspaceId } from "../../model/workspace.ts";
import { baseUrl, type Context, publicOrigin } from "../context.ts";
import { findWorkspace } from "../find-workspace.ts";

// A vendor's own login: its `authenticate` function, and its login page.

const Identity = z.object({
  workspace: WorkspaceId,
  subject: Subject,
  name: Subject.optional().catch(undefined),
  scope: Scope,
});

/** A stream ends after this long, so that `authenticate` is asked again. */
const IDENTITY_LIFETIME_MS = 60 * MINUTE;

/** The caller that the vendor's `authenticate` sees in a request, if any. */
export async function vendorCaller(c: Context) {
  const answer = await c.docket.authenticate?.(c.req.raw, c.env);
  if (!answer) return undefined;
  const { data: identity, error } = Identity.safeParse(answer);
  if (!identity) {
    const [{ path = [], message = "" } = {}] = error.issues;
    throw new Error(
      `authenticate returned a bad ${z.core.toDotPath(path) || "value"}: ${message.replaceAll('"', "")}`,
    );
  }
  refuseForgedRequest(c);

  const { subject, name = subject, scope } = identity;
  const { objectId } = await findWorkspace(c, identity.workspace, c.docket.createWorkspaces);
  // Whole minutes keep the credential the same from one request to the next, for the caches.
  const until = Math.floor(Date.now() / MINUTE) * MINUTE + IDENTITY_LIFETIME_MS;
  const credential = {
    kind: "jwt",
    subject,
    name: clip(name, LIMITS.nameCharacters),
    scope,
    until,
  } satisfies Credential;
  return {
    workspace: c.env.WORKSPACES.idFromString(objectId),
    workspaceId: identity.workspace,
    credential,
  };
}

/** The vendor may have read a cookie, which a browser sends for any page. `*` does not let such a page in. */
function refuseForgedRequest(c: Context): void {
  const origin = c.req.header("origin");
  if (!origin || !c.req.header("cookie") || c.req.header("authorization")) return;
  if (origin === publicOrigin(c) || c.config.ALLOWED_ORIGINS.includes(origin)) return;
  const message = `Pages from ${quote(origin)} may not call this server with cookies. Its operator can name that origin in ALLOWED_ORIGINS.`;
  throw new Refusal("forbidden", message);
}

/** Whose login page can be used, if there is one. */
export function vendorName({ config, docket }: Context): string | undefined {
  const { VENDOR_LOGIN_URL, VENDOR_NAME } = config;
  if (!VENDOR_LOGIN_URL) return undefined;
  const isBranded = docket.site.name !== DEFAULT_SITE.name;
  return VENDOR_NAME ?? (isBranded ? docket.site.name : new URL(VENDOR_LOGIN_URL).host);
}

export function vendorLogin(c: Context, state: string): string {
  if (!c.config.VENDOR_LOGIN_URL)
    throw new Refusal("not_found", "This server has no vendor's login. Sign in with a key.");
  const login = new URL(c.config.VENDOR_LOGIN_URL);
  login.searchParams.set("state", state);
  login.searchParams.set("redirect_uri", `${baseUrl(c)}/oauth/callback`);
  return login.href;
}

/** A grant from the vendor's login has no key to end with, so it has a lifetime. */
export function vendorLifetime({ config }: Context, credential: SignIn): number | undefined {
  return credential.kind === "jwt" ? config.VENDOR_GRANT_DAYS * DAY : undefined;
}
