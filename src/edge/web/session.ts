import { z } from "zod";
import { SessionView, type SignIn } from "../../model/access.ts";
import { isRefusal, Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE } from "../../model/limits.ts";
import { strict, text } from "../../model/parse.ts";
import { randomToken } from "../../model/text.ts";
import { SIGN_IN_FRAGMENT } from "../../model/web.ts";
import { checkFromConsole, readCookie, writeCookie } from "../auth/cookie.ts";
import { sessionCaller } from "../auth/identify.ts";
import { readJwt } from "../auth/jwt.ts";
import { newSecret } from "../auth/key.ts";
import { signIn, signInWith } from "../auth/sign-in.ts";
import { vendorCaller, vendorLifetime, vendorLogin, vendorName } from "../auth/vendor.ts";
import { baseUrl, type Caller, type Context } from "../context.ts";
import { type Route, readInput, route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";

const SessionStatus = z.object({
  session: SessionView.optional().describe("Absent if nobody is signed in"),
  vendor: z.string().optional().describe("Whose login can be used"),
  signed_in_by_vendor: z
    .boolean()
    .optional()
    .describe("Only the vendor's own site can sign this person out"),
});
const Secret = strict({ secret: text(1000).describe("A key, or an invitation or its link") });
const NO_STORE = { "cache-control": "no-store" };

/** Returns the cookie. */
async function startSession(c: Context, who: Caller<SignIn>) {
  const { secret, secretHash } = await newSecret("session", who.workspace);
  const lifetime = Math.min(LIMITS.sessionMs, vendorLifetime(c, who.credential) ?? Infinity);
  await callWorkspace(
    c,
    who.workspace,
    (stub) => stub.createSession(who.credential, secretHash, lifetime),
    { repeatable: false },
  );
  return writeCookie(c, "session", secret, lifetime);
}

/** Does some work in the request's console session. Returns nothing if it has none that still holds. */
async function inSession<Value>(c: Context, work: (session: Caller) => Promise<Value>) {
  try {
    const session = await sessionCaller(c);
    return session && (await work(session));
  } catch (error) {
    if (isRefusal(error, "unauthorized")) return undefined;
    throw error;
  }
}

export const sessionRoutes: Route[] = [
  route({
    path: "/v1/session",
    credential: "none",
    method: "GET",
    summary: "Who is signed in to the console",
    output: SessionStatus,
    async handle(c) {
      const show = ({ workspace, credential }: Caller) =>
        callWorkspace(c, workspace, (stub) => stub.showSession(credential));
      const user = await vendorCaller(c);
      if (user) return { session: await show(user), signed_in_by_vendor: true };
      return { session: await inSession(c, show), vendor: vendorName(c) };
    },
  }),
  {
    path: "/v1/session",
    credential: "none",
    method: "POST",
    summary: "Sign in to the console, which sets its cookie",
    input: Secret,
    produces: z.object({}),
    async serve(c) {
      checkFromConsole(c);
      const cookie = await startSession(
        c,
        await signInWith(c, (await readInput(c, Secret)).secret),
      );
      return Response.json({}, { headers: { ...NO_STORE, "set-cookie": cookie } });
    },
  },
  {
    path: "/v1/session",
    credential: "none",
    method: "DELETE",
    summary: "Sign out of the console, which revokes its grant",
    produces: z.object({}),
    async serve(c) {
      await inSession(c, ({ workspace, credential }) =>
        callWorkspace(c, workspace, (stub) => stub.endSession(credential)),
      );
      return Response.json({}, { headers: { "set-cookie": writeCookie(c, "session", "", 0) } });
    },
  },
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
      const remembered = `${state} ${c.req.query("to")?.slice(0, 1000) ?? "/"}`;
      const cookie = writeCookie(c, "state", remembered, 10 * MINUTE);
      const headers = { ...NO_STORE, location: vendorLogin(c, state), "set-cookie": cookie };
      return new Response(null, { status: 303, headers });
    },
  },
];

/** The vendor returns to one address for apps and for the console. The state tells them apart. */
export const CONSOLE_STATE = "console.";

export async function returnToConsole(c: Context): Promise<Response> {
  const { state, token } = c.req.query();
  const [began, to = "/"] = readCookie(c, "state")?.split(" ") ?? [];
  if (began !== state) {
    const message =
      "This sign-in has expired, or began in another browser. Open the console again.";
    throw new Refusal("invalid_argument", message);
  }
  const location = baseUrl(c) + (/^\/[!-~]*$/.test(to) ? to : "/");
  const headers = new Headers({
    ...NO_STORE,
    location,
    "set-cookie": writeCookie(c, "state", "", 0),
  });
  if (token)
    headers.append(
      "set-cookie",
      await startSession(c, await signIn(c, () => readJwt(c, token, state))),
    );
  return new Response(null, { status: 303, headers });
}
