import type { SignIn } from "../../model/access.ts";
import { ignoring, isRefusal } from "../../model/failure.ts";
import type { Caller, Context } from "../context.ts";
import { callWorkspace } from "../rpc.ts";
import { FAILED_SIGN_INS, throttle } from "../throttle.ts";
import { PREFIXES, readSecret } from "./key.ts";

// How a person shows who they are, whether to connect an app or to open the console.

/** Runs an attempt to sign in. It counts against the caller's address only if it may have been a guess. */
export async function attemptSignIn<Value>(
  c: Context,
  attempt: () => Promise<Value>,
): Promise<Value> {
  const forgive = await throttle(c, FAILED_SIGN_INS);
  const outcome = await attempt().catch(async (error) => {
    // A refusal has a reason only if the secret is a real one, such as a spent invitation.
    const isGuess = isRefusal(error, "unauthorized") && !error.details?.reason;
    if (!isGuess) await forgive();
    throw error;
  });
  await forgive();
  return outcome;
}

/** Asks a workspace who a person is there. */
export async function personAt(c: Context, { workspace, credential }: Caller<SignIn>) {
  const person = await callWorkspace(c, workspace, (stub) => stub.signIn(credential));
  return { workspace, credential, person };
}
export type SignedIn = Awaited<ReturnType<typeof personAt>>;

export function signIn(c: Context, read: () => Promise<Caller<SignIn>>): Promise<SignedIn> {
  return attemptSignIn(c, async () => personAt(c, await read()));
}

/** A person may paste a secret, or a link that ends in one. */
export function secretIn(typed: string): string {
  return typed.trim().replace(/^https?:.*[/=]/, "");
}

/** Takes a key or an invitation. */
export function signInWith(c: Context, secret: string, redeemer?: string): Promise<SignedIn> {
  return signIn(c, async () => {
    if (!secret.startsWith(PREFIXES.invitation)) return readSecret(c.env, "key", secret);
    const { workspace, credential } = await readSecret(c.env, "invitation", secret);
    return { workspace, credential: redeemedBy(credential, redeemer) };
  });
}

export function redeemedBy(credential: SignIn, redeemer: string | undefined): SignIn {
  return credential.kind === "invitation" && redeemer ? { ...credential, redeemer } : credential;
}

/** For a `catch`, where a credential that does not hold is as good as none. */
export const unlessSignedOut = ignoring("unauthorized");

/** Where to go once signed in: a path of this server, whatever was asked for. */
export function returnPath(asked: string | undefined): string {
  return asked && asked.length <= 3000 && /^\/[!-~]*$/.test(asked) ? asked : "/";
}
