import type { SignIn, Visitor } from "../../model/access.ts";
import type { AccountAction, AccountView, Membership, NewDevice } from "../../model/account.ts";
import { ignoring, type Outcome, Refusal } from "../../model/failure.ts";
import { DAY } from "../../model/limits.ts";
import { checkFromConsole, clearCookie, readCookie, setCookie } from "../auth/cookie.ts";
import { newSecret, readAccountSecret } from "../auth/key.ts";
import { attemptSignIn, redeemedBy, type SignedIn, unlessSignedOut } from "../auth/sign-in.ts";
import type { Caller, Context } from "../context.ts";
import { type AccountStub, callAccount, callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { deviceLabel } from "./device-label.ts";

// A browser's account, as the Worker sees it.

/** The longest that a browser keeps a cookie. The account decides how long it holds. */
const COOKIE_LIFETIME = 400 * DAY;

export interface Account {
  id: DurableObjectId;
  /** This browser's secret. */
  secret: string;
  secretHash: string;
  view: AccountView;
  visitor: Visitor;
  memberships: Membership[];
  /** Those that a provider has verified. */
  emails: string[];
}

export async function signedInAccount(c: Context): Promise<Account | undefined> {
  const secret = readCookie(c, "account");
  return secret ? showAccount(c, secret).catch(unlessSignedOut) : undefined;
}

async function showAccount(c: Context, secret: string): Promise<Account> {
  const device = await readAccountSecret(c.env, "device", secret);
  return {
    ...device,
    ...(await callAccount(c, device.id, (stub) => stub.show(device.secretHash))),
  };
}

export async function requireAccount(c: Context): Promise<Account> {
  if (readCookie(c, "account")) checkFromConsole(c);
  const account = await signedInAccount(c);
  if (account) return account;
  throw new Refusal("unauthorized", "This takes a browser that is signed in to an account.");
}

/**
 * Gives a browser the secret of an account that does not exist yet. A double click or a lost reply then
 * opens the same account twice, instead of leaving the browser with one account and its workspace with another.
 */
export async function expectNewcomer(c: Context): Promise<void> {
  if (!readCookie(c, "newcomer")) setCookie(c, "newcomer", await unopenedSecret(c), DAY);
}

async function unopenedSecret(c: Context): Promise<string> {
  return (await newSecret("device", c.env.ACCOUNTS.newUniqueId())).secret;
}

export async function newcomerId(c: Context): Promise<string | undefined> {
  const secret = readCookie(c, "newcomer");
  const device = secret
    ? await readAccountSecret(c.env, "device", secret).catch(unlessSignedOut)
    : undefined;
  return device?.id.toString();
}

/** The account that was opened for this browser, if the reply that held its cookie was lost. */
export async function recoverNewcomer(c: Context): Promise<Account | undefined> {
  const secret = readCookie(c, "newcomer");
  const account = secret ? await showAccount(c, secret).catch(unlessSignedOut) : undefined;
  if (account) keepAccount(c, account.secret);
  return account;
}

/** Makes an account. The browser has it only after `keepAccount`. */
export async function openAccount(c: Context, name: string, method: string): Promise<Account> {
  const open = async (secret: string) => {
    const device = await readAccountSecret(c.env, "device", secret);
    const first = { secretHash: device.secretHash, label: deviceLabel(c) };
    return {
      ...device,
      ...(await callAccount(c, device.id, (stub) => stub.open(name, first, method))),
    };
  };
  const expected = readCookie(c, "newcomer");
  const account = expected ? await open(expected).catch(unlessSignedOut) : undefined;
  return account ?? open(await unopenedSecret(c));
}

export function keepAccount(c: Context, secret: string): void {
  setCookie(c, "account", secret, COOKIE_LIFETIME);
  clearCookie(c, "newcomer");
}

/** Signs the browser in to an account, and out of any that it was in. `add` registers the browser with the account. */
export async function switchAccount(
  c: Context,
  id: DurableObjectId,
  add: (stub: AccountStub, device: NewDevice) => Promise<Outcome<void>>,
): Promise<void> {
  const earlier = await signedInAccount(c);
  const { secret, secretHash } = await newSecret("device", id);
  await callAccount(c, id, (stub) => add(stub, { secretHash, label: deviceLabel(c) }));
  keepAccount(c, secret);
  if (earlier) await signOutDevice(c, earlier, earlier.visitor.device);
}

export function followDeviceLink(c: Context, secret: string): Promise<void> {
  return attemptSignIn(c, async () => {
    const link = await readAccountSecret(c.env, "link", secret);
    await switchAccount(c, link.id, (stub, device) => stub.signInWithLink(link.secretHash, device));
  });
}

/** The workspaces hear first, so that a failure half way can be mended by asking again. */
export async function signOutDevice(c: Context, account: Account, device: string): Promise<void> {
  await tellWorkspaces(c, account, (stub) => stub.endDevice(`${account.id}`, device));
  await callAccount(c, account.id, (stub) => stub.removeDevice(account.secretHash, device));
}

export function auditAccount(c: Context, account: Account, action: AccountAction): Promise<void> {
  return tellWorkspaces(c, account, (stub) => stub.auditAccount(account.visitor, action));
}

async function tellWorkspaces(
  c: Context,
  account: Account,
  send: (stub: WorkspaceStub) => Promise<Outcome<void>>,
): Promise<void> {
  // A workspace that was erased is not found.
  const tell = ({ object_id }: Membership) =>
    callWorkspace(c, c.env.WORKSPACES.idFromString(object_id), send).catch(ignoring("not_found"));
  await Promise.all(account.memberships.map(tell));
}

export function keepMembership(
  c: Context,
  account: Account,
  membership: Membership,
): Promise<void> {
  return callAccount(c, account.id, (stub) => stub.keepMembership(account.secretHash, membership));
}

/**
 * Spends an invitation for an account. The account lists the workspace first, so that no member
 * is ever made whom their own account does not know of.
 */
export async function joinWorkspace<Value>(
  c: Context,
  account: Account,
  { workspace, credential, person }: SignedIn,
  spend: (invitation: SignIn) => Promise<Value>,
): Promise<Value> {
  await keepMembership(c, account, {
    id: person.workspaceId,
    object_id: `${workspace}`,
    name: person.workspace,
    gone: 0,
  });
  const value = await spend(redeemedBy(credential, `${account.id}`));
  keepAccount(c, account.secret);
  clearCookie(c, "invitation");
  return value;
}

/** The credential that an account presents to one of its workspaces. */
export function asMember(
  c: Context,
  { visitor }: Account,
  { object_id }: Membership,
): Caller<SignIn> {
  return {
    workspace: c.env.WORKSPACES.idFromString(object_id),
    credential: { kind: "member", visitor },
  };
}
