import { html } from "hono/html";
import { z } from "zod";
import { loadSignInLibraries } from "../../lazy/load.ts";
import type { ProviderIdentity } from "../../model/account.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE, SECOND } from "../../model/limits.ts";
import { line } from "../../model/parse.ts";
import { sha256 } from "../../model/sha256.ts";
import { clip, quote, storable } from "../../model/text.ts";
import { clearCookie, readCookie, setCookie } from "../auth/cookie.ts";
import { attemptSignIn, returnPath } from "../auth/sign-in.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { page, problemPage, redirect, warning } from "../oauth/pages.ts";
import type { Route } from "../route.ts";
import type { Account } from "./account.ts";
import { requireAccount, signedInAccount } from "./account.ts";
import { linkIdentity, signInAs } from "./identities.ts";
import {
  PROVIDER_TIMEOUT_MS,
  type Profile,
  type Provider,
  providersOf,
  requestOptions,
} from "./providers.ts";
import { isAtListedDomain } from "./sign-up.ts";

// Sends a browser to a sign-in provider, and signs it in when it comes back.

/** Kept in a cookie meanwhile, so that only the browser that began a sign-in can finish it. */
const PendingSignIn = z.object({
  provider: z.string(),
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  to: z.string(),
  /** The account that the identity is to be added to, instead of signing in. */
  linkTo: z.string().optional(),
});
type PendingSignIn = z.infer<typeof PendingSignIn>;

const PENDING_LIFETIME_MS = 15 * MINUTE;
const CALLBACK = "/sign-in/callback";

/** Each sign-in has its own cookie, as two tabs may each have begun one. */
const cookieNameFor = (state: string) =>
  `provider.${state.replace(/\W/g, "").slice(0, 12)}` as const;

function requireProvider(c: Context, id: string): Provider {
  const provider = providersOf(c).find((known) => known.id === id);
  if (provider) return provider;
  throw new Refusal("not_found", "This server has no such way to sign in.");
}

/** Signing in replaces the browser's account. So the person is asked first if another site sent them, or if they would lose the account. */
function mustAskFirst({ req }: Context, signedIn: Account): boolean {
  if (req.query("link") !== undefined) return false;
  if (req.header("sec-fetch-site") !== "same-origin") return true;
  return signedIn.view.is_only_way_in && req.query("sure") === undefined;
}

function askBeforeSwitching(
  c: Context,
  { id, name }: Provider,
  { view }: Account,
  to: string,
): Promise<Response> {
  const here = `${baseUrl(c)}/sign-in/${id}?${new URLSearchParams({ to })}`;
  const risk = view.is_only_way_in
    ? "This browser is the only way into that account. If you sign in as someone else, you will need a new link from an admin."
    : undefined;
  const content = html`<p>This browser is signed in as <strong>${view.email ?? view.name}</strong>.</p>${warning(risk)}
${!view.providers.includes(name) && html`<a class="button primary" href="${here}&link">Add ${name} to this account</a>`}
<a class="button" href="${here}&sure&again">Sign in as someone else</a>
<a class="button" href="${baseUrl(c) + to}">Stay as I am</a>`;
  return page(c, `Continue with ${name}?`, content);
}

async function redirectToProvider(c: Context, id: string, to: string): Promise<Response> {
  const provider = requireProvider(c, id);
  const signedIn = await signedInAccount(c);
  if (signedIn && mustAskFirst(c, signedIn)) return askBeforeSwitching(c, provider, signedIn, to);
  const linkTo = c.req.query("link") === undefined ? undefined : `${(await requireAccount(c)).id}`;
  const { oauth } = await loadSignInLibraries();
  const server = await provider.server(oauth).catch((cause) => throwProviderFault(provider, cause));
  const pending: PendingSignIn = {
    provider: id,
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
    to,
    linkTo,
  };
  const url = URL.parse(server.authorization_endpoint ?? "") ?? throwProviderFault(provider);
  const query = {
    response_type: "code",
    client_id: provider.clientId,
    redirect_uri: baseUrl(c) + CALLBACK,
    scope: provider.scope,
    state: pending.state,
    nonce: pending.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(pending.verifier),
    code_challenge_method: "S256",
    // Otherwise a provider would sign the same person straight in again.
    ...(c.req.query("again") !== undefined && {
      prompt: id === "github" ? "select_account" : "login",
    }),
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  setCookie(
    c,
    cookieNameFor(pending.state),
    new TextEncoder().encode(JSON.stringify(pending)).toBase64(),
    PENDING_LIFETIME_MS,
  );
  return redirect(url.href);
}

function takePendingSignIn(c: Context): PendingSignIn {
  const cookie = cookieNameFor(c.req.query("state") ?? "");
  try {
    const pending = PendingSignIn.parse(
      JSON.parse(new TextDecoder().decode(Uint8Array.fromBase64(readCookie(c, cookie) ?? ""))),
    );
    clearCookie(c, cookie);
    return pending;
  } catch (cause) {
    throw new Refusal(
      "invalid_argument",
      "This sign-in has expired, or began in another browser. Start again.",
      { cause },
    );
  }
}

/** Exchanges the code that the browser came back with for the person's identity. */
async function redeemCode(c: Context, pending: PendingSignIn): Promise<ProviderIdentity> {
  const provider = requireProvider(c, pending.provider);
  const { oauth } = await loadSignInLibraries();
  const client = { client_id: provider.clientId };
  try {
    const server = await provider.server(oauth);
    const code = oauth.validateAuthResponse(server, client, new URL(c.req.url), pending.state);
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    const withSecret = takesPost ? oauth.ClientSecretPost : oauth.ClientSecretBasic;
    const answer = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      provider.clientSecret ? withSecret(provider.clientSecret) : oauth.None(),
      code,
      baseUrl(c) + CALLBACK,
      pending.verifier,
      requestOptions(oauth, server),
    );
    return await identityOf(
      c,
      provider,
      server.issuer,
      await provider.profile(oauth, server, answer, pending.nonce),
    );
  } catch (cause) {
    if (cause instanceof oauth.AuthorizationResponseError)
      throw new Refusal(
        "forbidden",
        `${provider.name} did not sign you in. It said ${quote(cause.error)}.`,
      );
    return throwProviderFault(provider, cause);
  }
}

function throwProviderFault({ name }: Provider, cause?: unknown): never {
  const isSilent = cause instanceof Error && cause.name === "TimeoutError";
  const problem = isSilent
    ? `did not answer within ${PROVIDER_TIMEOUT_MS / SECOND} seconds`
    : "could not be reached, or gave an answer that cannot be trusted";
  throw new Refusal(
    "unavailable",
    `${name} ${problem}. Try again, and tell the operator if it goes on.`,
    { cause },
  );
}

async function identityOf(
  c: Context,
  provider: Provider,
  issuer: string,
  profile: Profile,
): Promise<ProviderIdentity> {
  const emails = profile.verifiedEmails.filter((email) => line(320).safeParse(email).success);
  const email = emails.find((address) => isAtListedDomain(c, address)) ?? emails[0] ?? null;
  const given = clip(
    storable(profile.name ?? "")
      .replace(/\p{Cc}/gu, " ")
      .trim(),
    LIMITS.nameCharacters - 1,
  );
  return {
    key: await sha256(JSON.stringify([issuer, profile.subject])),
    provider: provider.name,
    name: given || email?.split("@")[0] || `${provider.name} user`,
    email,
  };
}

async function finishSignIn(c: Context, pending: PendingSignIn): Promise<void> {
  const identity = await attemptSignIn(c, () => redeemCode(c, pending));
  await (pending.linkTo ? linkIdentity(c, identity, pending.linkTo) : signInAs(c, identity));
}

const PAGE = { method: "GET", credential: "none", status: 303 } as const;

export const providerRoutes: Route[] = [
  ...["oidc", "github"].map(
    (id): Route => ({
      ...PAGE,
      path: `/sign-in/${id}`,
      summary: "Go to the provider's login, and from there to the path in `to`",
      serve(c: Context) {
        const to = returnPath(c.req.query("to"));
        return redirectToProvider(c, id, to).catch((error) => problemPage(c, error, to));
      },
    }),
  ),
  {
    ...PAGE,
    path: CALLBACK,
    summary: "Return from a provider's login",
    async serve(c: Context) {
      let to = "/";
      try {
        const pending = takePendingSignIn(c);
        to = returnPath(pending.to);
        await finishSignIn(c, pending);
        return redirect(baseUrl(c) + to);
      } catch (error) {
        return problemPage(c, error, to);
      }
    },
  },
];
