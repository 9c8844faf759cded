import { z } from "zod";
import { requestIdentity } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { badArgument, line, strict } from "../../model/parse.ts";
import { randomToken } from "../../model/text.ts";
import { TimeZone } from "../../model/time.ts";
import type { NewWorkspace } from "../../model/workspace.ts";
import { retryKeyIn } from "../api/target.ts";
import { checkFromConsole } from "../auth/cookie.ts";
import type { Context } from "../context.ts";
import { route } from "../route.ts";
import { callAccount, callWorkspace } from "../rpc.ts";
import { SIGN_UPS, throttle } from "../throttle.ts";
import { provision } from "../workspaces.ts";
import type { Account } from "./account.ts";
import { keepAccount, keepMembership, openAccount, signedInAccount } from "./account.ts";
import { providersOf } from "./providers.ts";

// A person makes a workspace of their own, where SIGNUP lets them.

export const SignUp = strict({
  name: line().describe("Of the workspace"),
  member_name: line()
    .optional()
    .describe("The person's name in it. Needed if they have no account yet"),
  timezone: TimeZone.optional(),
});

export function isAtListedDomain({ config: { SIGNUP } }: Context, email: string): boolean {
  return (
    Array.isArray(SIGNUP) && SIGNUP.includes(email.slice(email.lastIndexOf("@") + 1).toLowerCase())
  );
}

/** Why someone may not make a workspace, if they may not. */
export function whyNoSignUp(c: Context, account: Account | undefined): string | undefined {
  const { SIGNUP } = c.config;
  if (SIGNUP === "closed") return "On this server, only the operator makes workspaces.";
  if (!account && providersOf(c).length > 0) return "Sign in first, to make a workspace.";
  if (SIGNUP === "open" || account?.emails.some((email) => isAtListedDomain(c, email)))
    return undefined;
  return `Making a workspace here takes a verified e-mail address at ${SIGNUP.join(" or ")}.`;
}

/** `request` names the attempt, so that repeating it makes no second workspace. Returns the workspace's id. */
export async function signUp(
  c: Context,
  wanted: z.infer<typeof SignUp>,
  request: string,
): Promise<string> {
  const signedIn = await signedInAccount(c);
  const reason = whyNoSignUp(c, signedIn);
  if (reason) throw new Refusal("forbidden", reason);
  const memberName = wanted.member_name ?? signedIn?.view.name;
  if (memberName === undefined)
    throw badArgument("member_name", "is needed, as you have no account yet.");
  await throttle(c, SIGN_UPS);

  const account = signedIn ?? (await openAccount(c, memberName, "sign-up"));
  keepAccount(c, account.secret);
  const { name, timezone = TimeZone.safeParse(c.req.raw.cf?.timezone).data } = wanted;
  const id = await callAccount(c, account.id, (stub) =>
    stub.reserveWorkspace(account.secretHash, request, newId(name)),
  );
  const workspace = await provision(
    c,
    { id, name, location_hint: nearestRegion(c), ...(timezone && { timezone }) },
    { request: { key: request, fingerprint: `${account.id}` }, mayRevive: false },
    null,
  );
  await keepMembership(c, account, { id, object_id: `${workspace}`, name, gone: 0 });
  await callWorkspace(c, workspace, (stub) => stub.admitFounder(memberName, account.visitor));
  return id;
}

/** The random end keeps a stranger from taking an id that the operator or a vendor will use. */
function newId(name: string): string {
  const words = name
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[a-z\d]+/g) ?? ["workspace"];
  return `${words.join("-").slice(0, 30).replace(/-$/, "")}-${randomToken(4)}`;
}

/** The region nearest to where Cloudflare says that the request came from. Off Cloudflare there is none. */
function nearestRegion({ req }: Context): NewWorkspace["location_hint"] {
  const { continent, longitude } = req.raw.cf ?? {};
  const east = Number(longitude);
  if (continent === "NA") return east < -100 ? "wnam" : "enam";
  if (continent === "EU") return east > 15 ? "eeur" : "weur";
  if (continent === "AS") return east < 60 ? "me" : "apac";
  if (continent === "SA") return "sam";
  if (continent === "AF") return "afr";
  return continent === "OC" ? "oc" : undefined;
}

export const signUpRoute = route({
  method: "POST",
  path: "/v1/workspaces",
  summary: "Make a workspace from the console, where SIGNUP allows it, and become its admin",
  credential: "none",
  input: SignUp,
  output: z.object({ id: z.string() }),
  status: 201,
  async handle(c, wanted) {
    checkFromConsole(c);
    const request = requestIdentity(await retryKeyIn(c, wanted)) ?? randomToken(16);
    return { id: await signUp(c, wanted, request) };
  },
});
