import type { Named, SessionView } from "../../model/access.ts";
import type { Membership } from "../../model/account.ts";
import { SignInStatus } from "../../model/account.ts";
import { isRefusal, Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Account } from "../accounts/account.ts";
import {
  asMember,
  expectNewcomer,
  keepAccount,
  keepMembership,
  openAccount,
  recoverNewcomer,
  signedInAccount,
} from "../accounts/account.ts";
import { providersOf } from "../accounts/providers.ts";
import { whyNoSignUp } from "../accounts/sign-up.ts";
import { checkFromConsole, readCookie, sessionCookies, setCookie } from "../auth/cookie.ts";
import { namedWorkspace } from "../auth/identify.ts";
import { readSecret } from "../auth/key.ts";
import { vendorCaller, vendorName } from "../auth/vendor.ts";
import type { Caller, Context } from "../context.ts";
import { route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { startSession } from "./session.ts";

// Who is signed in to the console. Asking also brings the browser's cookies up to date: it is here that an
// account gets a session in a workspace, so that every later call goes to that workspace alone.

type Standing = Pick<SignInStatus, "session" | "refusal"> & {
  /** This browser's session was revoked, which says nothing about its member. */
  hasEnded?: boolean;
};

/** The refusals that a person is told of. Any other only means that they must sign in. */
const TOLD = ["removed", "suspended"];

async function standingOf(ask: () => Promise<SessionView>): Promise<Standing> {
  try {
    return { session: await ask() };
  } catch (error) {
    if (!isRefusal(error, "unauthorized") && !isRefusal(error, "forbidden")) throw error;
    const reason = error.details?.reason ?? "";
    return TOLD.includes(reason)
      ? { refusal: { reason, message: error.message } }
      : { hasEnded: reason === "ended" };
  }
}

function showSession(c: Context, { workspace, credential }: Caller): Promise<SessionView> {
  return callWorkspace(c, workspace, (stub) => stub.showSession(credential));
}

function standingOfSecret(c: Context, secret: string): Promise<Standing> {
  return standingOf(async () => showSession(c, await readSecret(c.env, "session", secret)));
}

/** A sign-in sets only the cookie `session`. This files it under its workspace, where a later sign-in leaves it alone. */
async function fileLatestSession(
  c: Context,
  sessions: Map<string, string>,
): Promise<Standing & { id?: string }> {
  const secret = readCookie(c, "session");
  if (!secret) return {};
  const [filed] = [...sessions].find(([, other]) => other === secret) ?? [];
  if (filed) return { id: filed };
  const { session, refusal } = await standingOfSecret(c, secret);
  if (session) fileSession(c, sessions, session.workspace.id, secret);
  return { id: session?.workspace.id, refusal };
}

function fileSession(c: Context, sessions: Map<string, string>, id: string, secret: string): void {
  sessions.set(id, secret);
  setCookie(c, `session.${id}`, secret, LIMITS.sessionMs);
}

/** Uses the browser's session in a workspace, or else starts one for its account. */
async function open(
  c: Context,
  id: string,
  sessions: Map<string, string>,
  account: Account | undefined,
): Promise<Standing> {
  const secret = sessions.get(id);
  let standing = secret ? await standingOfSecret(c, secret) : {};
  const membership = account?.memberships.find((joined) => joined.id === id);
  if (!account || !membership) return standing;

  if (!standing.session) {
    const entered = await standingOf(async () => {
      const started = await startSession(c, asMember(c, account, membership), account);
      fileSession(c, sessions, id, started);
      keepAccount(c, account.secret);
      return showSession(c, await readSecret(c.env, "session", started));
    });
    // An earlier session can say when its member was removed, also after they were erased.
    standing = entered.session || !standing.refusal ? entered : standing;
  }
  await updateMembership(c, account, membership, standing);
  return standing;
}

/** The account keeps each workspace's name for the switcher, and which was opened last. */
async function updateMembership(
  c: Context,
  account: Account,
  membership: Membership,
  { session, refusal, hasEnded }: Standing,
): Promise<void> {
  if (hasEnded || (session && !session.member_id)) return;
  const name = session?.workspace.name ?? membership.name;
  const gone = Number(!session && refusal?.reason !== "suspended");
  const isInPlace = gone === 1 || membership === account.memberships[0];
  if (name === membership.name && gone === membership.gone && isInPlace) return;
  Object.assign(membership, { name, gone });
  await keepMembership(c, account, membership);
}

/**
 * Someone who came in by invitation before there were accounts gets one, in the browser that they used. That waits until
 * the browser holds a newcomer's secret, with which a lost reply or a second tab comes to the same account.
 */
async function giveAccount(
  c: Context,
  session: SessionView,
  secret: string,
  present: Account | undefined,
) {
  const { id, name } = session.workspace;
  const { workspace, credential } = await readSecret(c.env, "session", secret);
  const account = present ?? (await openAccount(c, session.name, "invitation"));
  await keepMembership(c, account, { id, object_id: `${workspace}`, name, gone: 0 });
  const isAttached = await callWorkspace(c, workspace, (stub) =>
    stub.attachAccount(credential, account.visitor),
  );
  if (!isAttached) return present;
  keepAccount(c, account.secret);
  return account;
}

/** An account's workspaces, and those that the browser has signed in to with a key or through the vendor. */
async function listWorkspaces(
  c: Context,
  sessions: Map<string, string>,
  account: Account | undefined,
  shown: SessionView | undefined,
): Promise<Named[]> {
  const joined = account?.memberships.filter(({ gone }) => !gone) ?? [];
  const others = [...sessions].filter(([id]) => !joined.some((membership) => membership.id === id));
  const signedIn = await Promise.all(
    others.map(async ([id, secret]) =>
      id === shown?.workspace.id ? shown : (await standingOfSecret(c, secret)).session,
    ),
  );
  return [...joined, ...signedIn.flatMap((session) => session?.workspace ?? [])].map(
    ({ id, name }) => ({ id, name }),
  );
}

async function browserStatus(c: Context): Promise<SignInStatus> {
  const sessions = sessionCookies(c);
  if (sessions.size > 0 || readCookie(c, "session") || readCookie(c, "account"))
    checkFromConsole(c);
  const named = namedWorkspace(c);
  const [latest, signedIn] = await Promise.all([
    fileLatestSession(c, sessions),
    signedInAccount(c),
  ]);
  let account = signedIn;

  const known = [
    latest.id,
    ...(account?.memberships.map(({ id }) => id) ?? []),
    ...sessions.keys(),
  ];
  let session: SessionView | undefined;
  let refusal = named === undefined ? latest.refusal : undefined;
  for (const id of new Set(named === undefined ? known : [named])) {
    const standing = id === undefined ? {} : await open(c, id, sessions, account);
    refusal ??= standing.refusal;
    session = standing.session;
    if (session) break;
  }
  // Programs that name no workspace know a suspension by its status.
  if (!session && !account && named === undefined && refusal?.reason === "suspended")
    throw new Refusal("forbidden", refusal.message, { reason: refusal.reason });

  const secret = session && sessions.get(session.workspace.id);
  if (session?.needs_account && secret && (account || readCookie(c, "newcomer")))
    account = await giveAccount(c, session, secret, account);
  if (session?.member_id) account ??= await recoverNewcomer(c);
  if (!account) await expectNewcomer(c);
  const workspaces = await listWorkspaces(c, sessions, account, session);
  const providers = providersOf(c).map(({ id, name }) => ({ id, name }));
  return {
    session,
    refusal: session ? undefined : refusal,
    account: account?.view,
    workspaces: workspaces.length > 0 ? workspaces : undefined,
    providers: providers.length > 0 ? providers : undefined,
    can_sign_up: whyNoSignUp(c, account) === undefined || undefined,
    vendor: vendorName(c),
  };
}

export const statusRoute = route({
  path: "/v1/session",
  credential: "none",
  method: "GET",
  summary:
    "Who is signed in to the console: in the workspace that the request names, or else in the latest",
  output: SignInStatus,
  async handle(c) {
    const user = await vendorCaller(c);
    if (!user) return browserStatus(c);
    const { session, refusal } = await standingOf(() => showSession(c, user));
    const isMeant = (namedWorkspace(c) ?? user.workspaceId) === user.workspaceId;
    const workspaces = session && [{ id: session.workspace.id, name: session.workspace.name }];
    return { ...(isMeant && { session, refusal }), workspaces, signed_in_by_vendor: true };
  },
});
