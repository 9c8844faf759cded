import { html } from "hono/html";
import { z } from "zod";
import { loadSignInLibraries } from "../../lazy/load.ts";
import type { ProviderIdentity } from "../../model/account.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE, SECOND } from "../../model/limits.ts";
import { line } from "../../model/parse.ts";
import { clip, quote, storable } from "../../model/text.ts";
import { clearCookie, readCookie, setCookie } from "../auth/cookie.ts";
import { attemptSignIn, returnPath } from "../auth/sign-in.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { sha256 } from "../digest.ts";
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

// The trip to a sign-in provider and back.

/** Kept in a cookie meanwhile, so that only the browser that began a sign-in can finish it. */
const Trip = z.object({
  provider: z.string(),
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  to: z.string(),
  /** The account that the identity is to be added to, instead of signing in. */
  linkTo: z.string().optional(),
});
type Trip = z.infer<typeof Trip>;

const TRIP_LIFETIME = 15 * MINUTE;
const CALLBACK = "/sign-in/callback";

/** Each trip has its own cookie, as two tabs may each be on one. */
const cookieOf = (state: string) => `provider.${state.replace(/\W/g, "").slice(0, 12)}` as const;

function requireProvider(c: Context, id: string): Provider {
  const provider = providersOf(c).find((known) => known.id === id);
  if (provider) return provider;
  throw new Refusal("not_found", "This server has no such way to sign in.");
}

/** Signing in replaces the browser's account. Another site must not bring that about, nor a slip lose the account. */
function mustAskFirst({ req }: Context, present: Account): boolean {
  if (req.query("link") !== undefined) return false;
  if (req.header("sec-fetch-site") !== "same-origin") return true;
  return present.view.is_only_way_in && req.query("sure") === undefined;
}

function askBeforeLeaving(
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

async function leave(c: Context, id: string, to: string): Promise<Response> {
  const provider = requireProvider(c, id);
  const present = await signedInAccount(c);
  if (present && mustAskFirst(c, present)) return askBeforeLeaving(c, provider, present, to);
  const linkTo = c.req.query("link") === undefined ? undefined : `${(await requireAccount(c)).id}`;
  const { oauth } = await loadSignInLibraries();
  const server = await provider.server(oauth).catch((cause) => failed(provider, cause));
  const trip: Trip = {
    provider: id,
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
    to,
    linkTo,
  };
  const url = URL.parse(server.authorization_endpoint ?? "") ?? failed(provider);
  const query = {
    response_type: "code",
    client_id: provider.clientId,
    redirect_uri: baseUrl(c) + CALLBACK,
    scope: provider.scope,
    state: trip.state,
    nonce: trip.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(trip.verifier),
    code_challenge_method: "S256",
    // Otherwise a provider would sign the same person straight in again.
    ...(c.req.query("again") !== undefined && {
      prompt: id === "github" ? "select_account" : "login",
    }),
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  setCookie(
    c,
    cookieOf(trip.state),
    new TextEncoder().encode(JSON.stringify(trip)).toBase64(),
    TRIP_LIFETIME,
  );
  return redirect(url.href);
}

function readTrip(c: Context): Trip {
  const cookie = cookieOf(c.req.query("state") ?? "");
  try {
    const trip = Trip.parse(
      JSON.parse(new TextDecoder().decode(Uint8Array.fromBase64(readCookie(c, cookie) ?? ""))),
    );
    clearCookie(c, cookie);
    return trip;
  } catch (cause) {
    throw new Refusal(
      "invalid_argument",
      "This sign-in has expired, or began in another browser. Start again.",
      { cause },
    );
  }
}

async function identify(c: Context, trip: Trip): Promise<ProviderIdentity> {
  const provider = requireProvider(c, trip.provider);
  const { oauth } = await loadSignInLibraries();
  const client = { client_id: provider.clientId };
  try {
    const server = await provider.server(oauth);
    const code = oauth.validateAuthResponse(server, client, new URL(c.req.url), trip.state);
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    const withSecret = takesPost ? oauth.ClientSecretPost : oauth.ClientSecretBasic;
    const answer = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      provider.clientSecret ? withSecret(provider.clientSecret) : oauth.None(),
      code,
      baseUrl(c) + CALLBACK,
      trip.verifier,
      requestOptions(oauth, server),
    );
    return await identityOf(
      c,
      provider,
      server.issuer,
      await provider.profile(oauth, server, answer, trip.nonce),
    );
  } catch (cause) {
    if (cause instanceof oauth.AuthorizationResponseError)
      throw new Refusal(
        "forbidden",
        `${provider.name} did not sign you in. It said ${quote(cause.error)}.`,
      );
    return failed(provider, cause);
  }
}

function failed({ name }: Provider, cause?: unknown): never {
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

async function arrive(c: Context, trip: Trip): Promise<void> {
  const identity = await attemptSignIn(c, () => identify(c, trip));
  await (trip.linkTo ? linkIdentity(c, identity, trip.linkTo) : signInAs(c, identity));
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
        return leave(c, id, to).catch((error) => problemPage(c, error, to));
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
        const trip = readTrip(c);
        to = returnPath(trip.to);
        await arrive(c, trip);
        return redirect(baseUrl(c) + to);
      } catch (error) {
        return problemPage(c, error, to);
      }
    },
  },
];
