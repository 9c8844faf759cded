import {
  AuthorizationError,
  type AuthRequest,
  authorizationErrorRedirect,
  CimdFetchError,
} from "@cloudflare/workers-oauth-provider";
import { included, narrower, Scope, type SignIn, widest } from "../../model/access.ts";
import { Refusal, STATUS_OF } from "../../model/failure.ts";
import { DAY } from "../../model/limits.ts";
import { readCookie, writeCookie } from "../auth/cookie.ts";
import { readJwt } from "../auth/jwt.ts";
import { readSecret } from "../auth/key.ts";
import { signIn, signInWith } from "../auth/sign-in.ts";
import { vendorCaller, vendorLifetime, vendorLogin, vendorName } from "../auth/vendor.ts";
import { readBytes } from "../body.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { retryHeaders, toFailure } from "../failure.ts";
import { callWorkspace } from "../rpc.ts";
import { CONSOLE_STATE, returnToConsole } from "../web/session.ts";
import { FORM_BYTES } from "./endpoints.ts";
import { appName, consentForm, invitationText, page, problemText, signInForm } from "./pages.ts";
import { asSent, libraryEnv, provider, userIdOf } from "./provider.ts";

// The pages that a person goes through: sign in, which tells us the workspace, and then consent.

/** Stored with the app's request, out of the browser's reach, while the consent page is open. */
interface Pending extends AuthRequest {
  signedIn: { objectId: string; proof: SignIn; client: string };
}

const oauth = (c: Context) => provider(c).getOAuthApi(libraryEnv(c));

function redirect(location: string, headers = new Headers()): Response {
  headers.set("location", location);
  return new Response(null, { status: 303, headers });
}

async function readForm(c: Context): Promise<URLSearchParams> {
  return new URLSearchParams(new TextDecoder().decode(await readBytes(c, FORM_BYTES)));
}

/** Shows a person what went wrong. It goes back to the app only once its address is known to be its own. */
export function asPage(step: (c: Context) => Promise<Response>) {
  return async (c: Context): Promise<Response> => {
    try {
      return await step(c);
    } catch (thrown) {
      if (thrown instanceof AuthorizationError && thrown.redirectTo)
        return redirect(thrown.redirectTo);
      const failure = toFailure(c, inPlainWords(thrown));
      const init = { status: STATUS_OF[failure.code], headers: retryHeaders(failure) };
      return page(c, "That did not work", problemText(failure.message), init);
    }
  };
}

function inPlainWords(error: unknown): unknown {
  if (error instanceof CimdFetchError) {
    return new Refusal(
      "invalid_argument",
      "The app's description could not be fetched, so it cannot be connected.",
    );
  }
  if (!(error instanceof AuthorizationError)) return error;
  return new Refusal(
    "invalid_argument",
    `${error.description.replace(/\.$/, "")}. Start again from the app.`,
  );
}

async function askConsent(
  c: Context,
  request: AuthRequest,
  who: Awaited<ReturnType<typeof signIn>>,
  cookies?: Headers,
) {
  const app = await oauth(c).describeConsent(request);
  const client = `${appName(app)} (${app.clientDomain ?? app.redirectHost})`;
  const pending: Pending = {
    ...request,
    signedIn: { objectId: `${who.workspace}`, proof: who.credential, client },
  };
  const { handle, headers } = await oauth(c).beginConsent(pending);
  for (const cookie of cookies?.getSetCookie() ?? []) headers.append("set-cookie", cookie);
  const scopes = included(narrower(who.person.scope, widest(request.scope) ?? "write"));
  return page(
    c,
    `Connect ${appName(app)}?`,
    consentForm(c.docket.site.basePath, { app, person: who.person, scopes, handle }),
    { headers },
  );
}

async function askSignIn(c: Context, request: AuthRequest, refused?: unknown): Promise<Response> {
  const vendor = vendorName(c);
  const title = `Sign in to connect ${appName(await oauth(c).describeConsent(request))}`;
  if (!refused) return page(c, title, signInForm(vendor));
  const failure = toFailure(c, refused);
  const headers = retryHeaders(failure);
  if (failure.code === "unauthorized")
    headers.append("set-cookie", writeCookie(c, "invitation", "", 0));
  return page(c, title, signInForm(vendor, failure.message), {
    status: STATUS_OF[failure.code],
    headers,
  });
}

async function trySecret(c: Context, request: AuthRequest, secret: string): Promise<Response> {
  return signInWith(c, secret).then(
    (who) => askConsent(c, request, who),
    (refused) => askSignIn(c, request, refused),
  );
}

/** Opening a link does not use it up: mail scanners open links too. */
export async function openInvitation(c: Context): Promise<Response> {
  const secret = c.req.param("secret") ?? "";
  const { person } = await signIn(c, () => readSecret(c.env, "invitation", secret));
  const headers = new Headers({
    "set-cookie": writeCookie(c, "invitation", secret, DAY),
  });
  return page(
    c,
    `You are invited to ${person.workspace}`,
    invitationText(baseUrl(c), person.name, secret),
    { headers },
  );
}

export async function begin(c: Context): Promise<Response> {
  const request = await oauth(c).parseAuthRequest(asSent(c));
  const invitation = readCookie(c, "invitation");
  if (invitation) return trySecret(c, request, invitation);
  const user = await vendorCaller(c);
  return user ? askConsent(c, request, await signIn(c, async () => user)) : askSignIn(c, request);
}

export async function submitSignIn(c: Context): Promise<Response> {
  const form = await readForm(c);
  const request = await oauth(c).parseAuthRequest(asSent(c));
  if (form.get("via") !== "vendor" || !c.config.VENDOR_LOGIN_URL)
    return trySecret(c, request, form.get("secret") ?? "");

  const { state, headers } = await oauth(c).beginUpstream(request);
  return redirect(vendorLogin(c, state), headers);
}

export async function returnFromVendor(c: Context): Promise<Response> {
  if (c.req.query("state")?.startsWith(CONSOLE_STATE)) return returnToConsole(c);
  const { request, headers } = await oauth(c).finishUpstream(asSent(c));
  const { state, token } = c.req.query();
  if (!token) return redirect(authorizationErrorRedirect(request, "access_denied"), headers);
  return askConsent(c, request, await signIn(c, () => readJwt(c, token, state)), headers);
}

export async function submitConsent(c: Context): Promise<Response> {
  const form = await readForm(c);
  const handle = form.get("handle") ?? "";
  if (form.get("decision") !== "allow") {
    const { redirectTo, headers } = await oauth(c).denyConsent(asSent(c), handle);
    return redirect(redirectTo, headers);
  }

  const approved = await oauth(c).approveConsent(asSent(c), handle);
  // The library hands back the record that askConsent gave it.
  const { signedIn, ...request } = approved.request as Pending;
  const { proof: credential, client } = signedIn;
  const chosen = narrower(
    Scope.catch("read").parse(form.get("scope")),
    widest(request.scope) ?? "write",
  );
  const lifetime = vendorLifetime(c, credential);

  const workspace = c.env.WORKSPACES.idFromString(signedIn.objectId);
  const grant = await callWorkspace(
    c,
    workspace,
    (stub) => stub.createGrant(credential, { client, scope: chosen, lifetime }),
    {
      repeatable: false,
    },
  );
  const { redirectTo } = await oauth(c).completeAuthorization({
    request,
    userId: userIdOf(workspace, grant.id),
    scope: included(grant.scope),
    metadata: {},
    props: {},
    revokeExistingGrants: false,
  });
  if (credential.kind === "invitation")
    approved.headers.append("set-cookie", writeCookie(c, "invitation", "", 0));
  return redirect(redirectTo, approved.headers);
}
