import type { SignIn } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { DAY } from "../../model/limits.ts";
import { type Context, publicOrigin } from "../context.ts";
import { askWorkspace } from "../rpc.ts";
import { FAILED_SIGN_INS, throttle } from "../throttle.ts";
import { PREFIXES, readSecret } from "./key.ts";

// How a person shows who they are, whether to connect an app or to open the console.

/** Checks what a person has shown. Only attempts that fail count against their address. */
export async function signIn(
  c: Context,
  read: () => Promise<{ workspace: DurableObjectId; proof: SignIn }>,
) {
  const forgive = await throttle(c, FAILED_SIGN_INS);
  const { workspace, proof } = await read();
  const person = await askWorkspace(c.env, workspace, (stub) => stub.signIn(proof));
  await forgive();
  return { workspace, proof, person };
}

/** Takes a key, an invitation, or a link that ends in one. */
export function signInWith(c: Context, typed: string) {
  const secret = typed.trim().replace(/^https?:.*[/=]/, "");
  return signIn(c, () =>
    readSecret(c.env, secret.startsWith(PREFIXES.invitation) ? "invitation" : "key", secret),
  );
}

export function vendorName({ env }: Context): string | undefined {
  return env.VENDOR_LOGIN_URL && (env.VENDOR_NAME || new URL(env.VENDOR_LOGIN_URL).host);
}

export function vendorLogin(c: Context, state: string): string {
  if (!c.env.VENDOR_LOGIN_URL)
    throw new Refusal("not_found", "This server has no vendor's login. Sign in with a key.");
  const login = new URL(c.env.VENDOR_LOGIN_URL);
  login.searchParams.set("state", state);
  login.searchParams.set("redirect_uri", `${publicOrigin(c)}/oauth/callback`);
  return login.href;
}

/** A grant from the vendor's login has no key to end with, so it has a lifetime. */
export function vendorLifetime({ env }: Context, proof: SignIn): number | undefined {
  return proof.kind === "jwt" ? (Number(env.VENDOR_GRANT_DAYS) || 30) * DAY : undefined;
}
