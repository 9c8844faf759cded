import type { SignIn } from "../../model/access.ts";
import type { Caller, Context } from "../context.ts";
import { callWorkspace } from "../rpc.ts";
import { FAILED_SIGN_INS, throttle } from "../throttle.ts";
import { PREFIXES, readSecret } from "./key.ts";

// How a person shows who they are, whether to connect an app or to open the console.

/** Checks what a person has shown. Only attempts that fail count against their address. */
export async function signIn(c: Context, read: () => Promise<Caller<SignIn>>) {
  const forgive = await throttle(c, FAILED_SIGN_INS);
  const { workspace, credential } = await read();
  const person = await callWorkspace(c, workspace, (stub) => stub.signIn(credential));
  await forgive();
  return { workspace, credential, person };
}

/** Takes a key, an invitation, or a link that ends in one. */
export function signInWith(c: Context, typed: string) {
  const secret = typed.trim().replace(/^https?:.*[/=]/, "");
  return signIn(c, () =>
    readSecret(c.env, secret.startsWith(PREFIXES.invitation) ? "invitation" : "key", secret),
  );
}
