import { z } from "zod";
import type { SignIn } from "../../model/access.ts";
import { ignoring, isRefusal, Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE } from "../../model/limits.ts";
import { strict, text } from "../../model/parse.ts";
import { randomToken } from "../../model/text.ts";
import { SIGN_IN_FRAGMENT } from "../../model/web.ts";
import type { Account } from "../accounts/account.ts";
import {
  followDeviceLink,
  joinWorkspace,
  newcomerId,
  openAccount,
  signedInAccount,
  signOutDevice,
} from "../accounts/account.ts";
import { deviceLabel } from "../accounts/device-label.ts";
import {
  checkFromConsole,
  clearCookie,
  readCookie,
  sessionCookies,
  sessionSecrets,
  setCookie,
} from "../auth/cookie.ts";
import { readJwt } from "../auth/jwt.ts";
import { newSecret, PREFIXES, readSecret } from "../auth/key.ts";
import { returnPath, secretIn, signIn, signInWith } from "../auth/sign-in.ts";
import { vendorLifetime, vendorLogin } from "../auth/vendor.ts";
import type { Context } from "../context.ts";
import { baseUrl, type Caller } from "../context.ts";
import { redirect } from "../oauth/pages.ts";
import { type Route, route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";

// Signing in to the console, and out. status.ts says who is signed in.

const Secret = strict({
  secret: text(1000).describe("A key, an invitation, a device link, or a URL that ends in one"),
  if_member: z
    .enum(["refuse", "replace"])
    .default("replace")
    .describe(
      "If this browser's account is in the invitation's workspace already: whether to give the browser a new account",
    ),
});

/** The vendor returns to one address for apps and for the console. The state tells them apart. */
export const CONSOLE_STATE = "console.";

/** Makes a session in one workspace, sets it as the latest, and returns its secret. */
export async function startSession(
  c: Context,
  { workspace, credential }: Caller<SignIn>,
  account?: Account,
): Promise<string> {
  const { secret, secretHash } = await newSecret("session", workspace);
  const lifetime = Math.min(LIMITS.sessionMs, vendorLifetime(c, credential) ?? Infinity);
  const browser = { label: deviceLabel(c), visitor: account?.visitor };
  await callWorkspace(
    c,
    workspace,
    (stub) => stub.createSession(credential, secretHash, lifetime, browser),
    { repeatable: false },
  );
  setCookie(c, "session", secret, lifetime);
  return secret;
}

async function signInToConsole(
  c: Context,
  { secret: typed, if_member }: z.infer<typeof Secret>,
): Promise<void> {
  const secret = secretIn(typed);
  if (secret.startsWith(PREFIXES.link)) return followDeviceLink(c, secret);
  const present = await signedInAccount(c);
  const who = await signInWith(c, secret, present ? `${present.id}` : await newcomerId(c));
  if (!who.person.admitsMember) {
    await startSession(c, who);
    return;
  }

  const join = async (known: Account | undefined) => {
    const account = known ?? (await openAccount(c, who.person.name, "invitation"));
    await joinWorkspace(c, account, who, (credential) =>
      startSession(c, { ...who, credential }, account),
    );
  };
  try {
    await join(present);
  } catch (error) {
    const isForSomeoneElse =
      isRefusal(error, "conflict") && error.details?.reason === "already_member";
    if (!present || !isForSomeoneElse || if_member === "refuse") throw error;
    await join(undefined);
    await signOutDevice(c, present, present.visitor.device);
  }
}

/** Ends every session of this browser, and its place in its account. */
async function signOut(c: Context): Promise<void> {
  const secrets = sessionSecrets(c);
  if (secrets.length > 0 || readCookie(c, "account")) checkFromConsole(c);
  const account = await signedInAccount(c);
  if (account) await signOutDevice(c, account, account.visitor.device);
  // A session or its workspace may be gone already.
  const ifGone = ignoring("unauthorized", "not_found");
  await Promise.all(secrets.map((secret) => endSession(c, secret).catch(ifGone)));
  clearCookie(c, "session");
  for (const id of sessionCookies(c).keys()) clearCookie(c, `session.${id}`);
  clearCookie(c, "account");
  clearCookie(c, "invitation");
}

async function endSession(c: Context, secret: string): Promise<void> {
  const { workspace, credential } = await readSecret(c.env, "session", secret);
  await callWorkspace(c, workspace, (stub) => stub.endSession(credential));
}

export const sessionRoutes: Route[] = [
  route({
    path: "/v1/session",
    credential: "none",
    method: "POST",
    summary: "Sign in to the console, which sets its cookies",
    input: Secret,
    output: z.object({}),
    async handle(c, secret) {
      checkFromConsole(c);
      await signInToConsole(c, secret);
      return {};
    },
  }),
  route({
    path: "/v1/session",
    credential: "none",
    method: "DELETE",
    summary: "Sign this browser out of its account and of every workspace",
    output: z.object({}),
    async handle(c) {
      await signOut(c);
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/v1/sign-in-links",
    summary: "A link that signs one browser in to the console as this key, within an hour",
    credential: "workspace",
    status: 201,
    output: z.object({ url: z.string() }),
    async handle(c) {
      const { workspace, credential } = c.caller;
      const { secret, secretHash } = await newSecret("invitation", workspace);
      await callWorkspace(c, workspace, (stub) => stub.createSignInLink(credential, secretHash), {
        repeatable: false,
      });
      return { url: `${baseUrl(c)}/${SIGN_IN_FRAGMENT}${secret}` };
    },
  }),
  {
    method: "GET",
    path: "/sign-in/vendor",
    summary: "Go to the vendor's login, and from there to the console",
    credential: "none",
    status: 303,
    async serve(c) {
      const state = `${CONSOLE_STATE}${randomToken(16)}`;
      const login = vendorLogin(c, state);
      setCookie(
        c,
        "state",
        `${state} ${returnPath(c.req.query("to")?.slice(0, 1000))}`,
        10 * MINUTE,
      );
      return redirect(login);
    },
  },
];

export async function returnToConsole(c: Context): Promise<Response> {
  const { state, token } = c.req.query();
  const [began, to] = readCookie(c, "state")?.split(" ") ?? [];
  if (began !== state) {
    const message =
      "This sign-in has expired, or began in another browser. Open the console again.";
    throw new Refusal("invalid_argument", message);
  }
  clearCookie(c, "state");
  if (token) await startSession(c, await signIn(c, () => readJwt(c, token, state)));
  return redirect(baseUrl(c) + returnPath(to));
}
