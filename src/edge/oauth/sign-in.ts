import {
  AuthorizationError,
  authorizationErrorRedirect,
  CimdFetchError,
} from "@cloudflare/workers-oauth-provider";
import { html } from "hono/html";
import { Refusal, STATUS_OF } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { parse } from "../../model/parse.ts";
import { sha256 } from "../../model/sha256.ts";
import { randomToken } from "../../model/text.ts";
import type { Account } from "../accounts/account.ts";
import {
  asMember,
  expectNewcomer,
  followDeviceLink,
  signedInAccount,
} from "../accounts/account.ts";
import { SignUp, signUp, whyNoSignUp } from "../accounts/sign-up.ts";
import { clearCookie, readCookie, sessionSecrets } from "../auth/cookie.ts";
import { readJwt } from "../auth/jwt.ts";
import { PREFIXES, readSecret } from "../auth/key.ts";
import { personAt, type SignedIn, secretIn, signIn, signInWith } from "../auth/sign-in.ts";
import { vendorCaller, vendorLogin, vendorName } from "../auth/vendor.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { retryHeaders, toFailure } from "../failure.ts";
import { CONSOLE_STATE, returnToConsole } from "../web/session.ts";
import { askConsent, type Choice } from "./consent.ts";
import {
  appName,
  type Html,
  page,
  problemPage,
  providerButtons,
  redirect,
  warning,
} from "./pages.ts";
import { asSent, oauthApi } from "./provider.ts";
import {
  type AppRequest,
  ASK_AGAIN,
  isAsked,
  NEW_WORKSPACE,
  RELOADED,
  readAppRequest,
  readForm,
} from "./request.ts";

// How a person who is connecting an app comes to the consent page: as they are, by signing in, or by signing up.

/** Shows a person what went wrong. It goes back to the app only once its address is known to be its own. */
export function asPage(step: (c: Context) => Promise<Response>) {
  return async (c: Context): Promise<Response> => {
    try {
      return await step(c);
    } catch (thrown) {
      if (thrown instanceof AuthorizationError && thrown.redirectTo)
        return redirect(thrown.redirectTo);
      return problemPage(c, inPlainWords(thrown));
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

export async function begin(c: Context): Promise<Response> {
  const request = await readAppRequest(c);
  if (isAsked(c, ASK_AGAIN)) {
    clearCookie(c, "invitation");
    return askSignIn(c, request, undefined);
  }
  const account = await signedInAccount(c);
  // Session cookies are SameSite=Strict, so a browser leaves them out of a request that another site began.
  // This page loads the same address again, and that request has them.
  if (!account && c.req.header("sec-fetch-site") === "cross-site" && !isAsked(c, RELOADED)) {
    const here = `${baseUrl(c)}${request.path}&${RELOADED}`;
    return page(
      c,
      "One moment",
      html`<meta http-equiv="refresh" content="0; url=${here}"><a href="${here}">Continue</a>`,
    );
  }
  if (isAsked(c, NEW_WORKSPACE)) return askSignIn(c, request, account);

  const { choices, refusal } = await choicesOf(c, account);
  if (choices.length === 0) return askSignIn(c, request, account, refusal);
  if (!account) await expectNewcomer(c);
  const canSignUp = account !== undefined && whyNoSignUp(c, account) === undefined;
  return askConsent(c, request, choices, { notice: refusal?.message, canSignUp });
}

/** Every workspace that this browser can reach, the likeliest first, and the first refusal that is worth telling. */
async function choicesOf(c: Context, account: Account | undefined) {
  let refusal: Refusal | undefined;
  // A way in that is refused is left out. An invitation's refusal is always told, as the person has just opened it.
  const skipInvitation = (error: unknown): undefined => {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
  };
  // A sign-in that has merely ended is not worth telling. A removal is, and its message names the workspace.
  const skipWorkspace = (error: unknown, name?: string): undefined => {
    if (!(error instanceof Refusal)) throw error;
    if (error.details?.reason === "removed") refusal ??= error;
    else if (error.code !== "unauthorized")
      refusal ??= error.reworded((text) => (name ? `${name}: ${text}` : text));
  };

  const secret = readCookie(c, "invitation");
  const invitation = secret ? await signInWith(c, secret).catch(skipInvitation) : undefined;
  if (secret && !invitation && refusal?.code === "unauthorized") clearCookie(c, "invitation");

  const user = await vendorCaller(c);
  const memberships = account?.memberships.filter(({ gone }) => !gone) ?? [];
  const found = await Promise.all([
    user && personAt(c, user).catch(skipWorkspace),
    ...memberships.map(
      (joined) =>
        account &&
        personAt(c, asMember(c, account, joined)).catch((error) =>
          skipWorkspace(error, joined.name),
        ),
    ),
    ...sessionSecrets(c).map((session) =>
      readSecret(c.env, "session", session)
        .then((caller) => personAt(c, caller))
        .catch(skipWorkspace),
    ),
  ]);
  const byWorkspace = Map.groupBy(
    found.filter((who) => who !== undefined),
    ({ workspace }) => `${workspace}`,
  );
  const choices: Choice[] = [...byWorkspace.values()].flatMap((ways) => ways.slice(0, 1));

  // A member who has opened an invitation to their own workspace was most likely only looking at it.
  if (invitation && isMemberThere(choices, invitation))
    choices.push({ ...invitation, isForSomeoneElse: true });
  else if (invitation) choices.unshift(invitation);
  return { choices, refusal };
}

function isMemberThere(choices: Choice[], { workspace }: SignedIn): boolean {
  return choices.some((choice) => choice.workspace.equals(workspace));
}

async function askSignIn(
  c: Context,
  request: AppRequest,
  account: Account | undefined,
  refused?: unknown,
): Promise<Response> {
  if (!account) await expectNewcomer(c);
  const name = appName(await oauthApi(c).describeConsent(request));
  const failure = refused === undefined ? undefined : toFailure(c, refused);
  const title = account ? `Choose a workspace for ${name}` : `Sign in to connect ${name}`;
  const content = html`${warning(failure?.message)}${account ? workspaceChoices(c, request, account) : signInChoices(c, request)}`;
  return page(
    c,
    title,
    content,
    failure && { status: STATUS_OF[failure.code], headers: retryHeaders(failure) },
  );
}

/** For someone who is not signed in. */
function signInChoices(c: Context, { path }: AppRequest): Html {
  const vendor = vendorName(c);
  const isAgain = isAsked(c, ASK_AGAIN);
  const providers = providerButtons(c, path, isAgain);
  const canSignUp = !isAgain && whyNoSignUp(c, undefined) === undefined;
  return html`${vendor && html`<form method="post"><button class="primary" name="via" value="vendor">Continue with ${vendor}</button></form>`}
${providers}
${providers.length > 0 && c.config.SIGNUP !== "closed" && html`<small>New here? You can make a workspace next.</small>`}
${canSignUp && html`<h2>New here?</h2>${signUpForm(undefined)}<div class="or"></div>`}
<a class="button" href="${baseUrl(c)}/sign-in?${new URLSearchParams({ to: path })}">Sign in with a passkey</a>
${secretForm(!vendor && providers.length === 0 && !canSignUp)}`;
}

/** For someone who is signed in, and has no workspace or wants another. */
function workspaceChoices(c: Context, { path }: AppRequest, account: Account): Html {
  const reason = whyNoSignUp(c, account);
  const { name, email } = account.view;
  return html`<p>You are signed in as <strong>${email ?? name}</strong>. <a href="${baseUrl(c)}${path}&${ASK_AGAIN}">Not you?</a></p>
${reason ? html`<p>${reason} Ask a workspace's admin for an invitation.</p>` : signUpForm(name)}
${secretForm(reason !== undefined)}`;
}

function signUpForm(name: string | undefined): Html {
  return html`<form method="post">
<input type="hidden" name="attempt" value="${randomToken(16)}">
<label>Your name<input name="member_name" value="${name}" required maxlength="${LIMITS.nameCharacters}" autocomplete="name"></label>
<label>Workspace name<input name="name" required maxlength="${LIMITS.nameCharacters}" autocomplete="organization"></label>
<button class="primary" name="via" value="sign-up">Create workspace</button>
</form>`;
}

function secretForm(isMainWay: boolean): Html {
  return html`<form method="post" class="or">
<label>A workspace key or an invitation link
<input type="password" name="secret" required autocomplete="off" placeholder="dk_…"></label>
<small>The app never sees it. Next, you choose what the app may do.</small>
<button class="${isMainWay ? "primary" : ""}">Continue</button>
</form>`;
}

export async function submitSignIn(c: Context): Promise<Response> {
  const form = await readForm(c);
  const request = await readAppRequest(c);
  if (form.get("via") === "vendor" && c.config.VENDOR_LOGIN_URL) {
    const { state, headers } = await oauthApi(c).beginUpstream(request);
    return redirect(vendorLogin(c, state), headers);
  }

  const account = await signedInAccount(c);
  const isForSomeoneElse = account !== undefined && isAsked(c, ASK_AGAIN);
  const secret = secretIn(form.get("secret") ?? "");
  try {
    if (form.get("via") === "sign-up") {
      const wanted = parse(SignUp, {
        name: form.get("name"),
        member_name: form.get("member_name"),
      });
      await signUp(c, wanted, await sha256(form.get("attempt") ?? randomToken(16)));
    } else if (secret.startsWith(PREFIXES.link)) {
      await followDeviceLink(c, secret);
    } else {
      const who = await signInWith(c, secret);
      if (!account) await expectNewcomer(c);
      return await askConsent(c, request, [{ ...who, isForSomeoneElse }]);
    }
    return redirect(baseUrl(c) + request.path);
  } catch (refused) {
    return askSignIn(c, request, isForSomeoneElse ? undefined : account, refused);
  }
}

export async function returnFromVendor(c: Context): Promise<Response> {
  if (c.req.query("state")?.startsWith(CONSOLE_STATE)) return returnToConsole(c);
  const { request, headers } = await oauthApi(c).finishUpstream(asSent(c));
  const { state, token } = c.req.query();
  if (!token) return redirect(authorizationErrorRedirect(request, "access_denied"), headers);
  const user = await signIn(c, () => readJwt(c, token, state));
  // The library hands back the record that submitSignIn gave it.
  return askConsent(c, request as AppRequest, [user], { headers });
}
