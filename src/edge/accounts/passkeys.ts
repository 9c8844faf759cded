import type { AuthenticationResponseJSON, RegistrationResponseJSON } from "@simplewebauthn/server";
import { z } from "zod";
import { loadSignInLibraries } from "../../lazy/load.ts";
import { type Outcome, Refusal } from "../../model/failure.ts";
import { sha256 } from "../../model/sha256.ts";
import { checkFromConsole } from "../auth/cookie.ts";
import { issuedId } from "../auth/key.ts";
import { attemptSignIn } from "../auth/sign-in.ts";
import type { Context } from "../context.ts";
import { publicOrigin } from "../context.ts";
import { param, type Route, route } from "../route.ts";
import { callAccount, callThrottle, type ThrottleStub } from "../rpc.ts";
import { PASSKEY_PROMPTS, throttle } from "../throttle.ts";
import { auditAccount, switchAccount } from "./account.ts";

// A passkey carries its account's id as its user handle, so signing in needs no name and no lookup.

const BASE64URL = { alphabet: "base64url", omitPadding: true } as const;

/** What the browser's WebAuthn gave. The library checks all of it. */
const Answer = z.looseObject({
  id: z.base64url().max(1400),
  response: z.looseObject({ userHandle: z.base64url().optional() }),
});
const Options = z.looseObject({ challenge: z.string() });

function relyingParty(c: Context) {
  const origin = publicOrigin(c);
  return { expectedOrigin: origin, expectedRPID: new URL(origin).hostname };
}

/** A challenge is kept until it is used once. `purpose` keeps one from being used for anything else. */
async function withChallenge<Value>(
  c: Context,
  purpose: string,
  challenge: string,
  send: (stub: ThrottleStub, key: string) => Promise<Outcome<Value>>,
): Promise<Value> {
  const key = await sha256(`${purpose} ${challenge}`);
  return callThrottle(c, key.slice(0, 1), (stub) => send(stub, key));
}

function keepChallenge(c: Context, purpose: string, challenge: string): Promise<void> {
  return withChallenge(c, purpose, challenge, (stub, key) => stub.keepChallenge(key));
}

function spendingChallenge(c: Context, purpose: string) {
  return (challenge: string) =>
    withChallenge(c, purpose, challenge, (stub, key) => stub.spendChallenge(key));
}

function notAccepted(code: "unauthorized" | "invalid_argument", cause?: unknown): never {
  if (cause instanceof Refusal) throw cause;
  throw new Refusal(
    code,
    "The passkey's answer was not accepted. It may have taken too long; try again.",
    { cause },
  );
}

export const passkeyRoutes: Route[] = [
  route({
    method: "POST",
    path: "/v1/account/passkey-options",
    summary: "Begin to add a passkey to this account",
    credential: "account",
    output: Options,
    async handle(c) {
      const { id, view } = c.account;
      await throttle(c, PASSKEY_PROMPTS);
      const { generateRegistrationOptions } = await loadSignInLibraries();
      const options = await generateRegistrationOptions({
        rpName: c.docket.site.name,
        rpID: relyingParty(c).expectedRPID,
        userID: Uint8Array.fromHex(`${id}`),
        userName: view.email ?? view.name,
        userDisplayName: view.name,
        excludeCredentials: view.passkeys.map((passkey) => ({ id: passkey.id })),
        authenticatorSelection: { residentKey: "required", userVerification: "required" },
      });
      await keepChallenge(c, `${id}`, options.challenge);
      return { ...options };
    },
  }),
  route({
    method: "POST",
    path: "/v1/account/passkeys",
    summary: "Add the passkey that the browser has made",
    credential: "account",
    input: Answer,
    output: z.object({ id: z.string() }),
    status: 201,
    async handle(c, answer: object) {
      const { account } = c;
      const { verifyRegistrationResponse } = await loadSignInLibraries();
      const { registrationInfo } = await verifyRegistrationResponse({
        ...relyingParty(c),
        // The library checks the rest of its shape.
        response: answer as RegistrationResponseJSON,
        expectedChallenge: spendingChallenge(c, `${account.id}`),
      }).catch((cause) => notAccepted("invalid_argument", cause));
      const { id, publicKey, counter } =
        registrationInfo?.credential ?? notAccepted("invalid_argument");
      const passkey = { id, public_key: publicKey.toBase64(BASE64URL), counter };
      await callAccount(c, account.id, (stub) => stub.addPasskey(account.secretHash, passkey));
      await auditAccount(c, account, "account.passkey_added");
      return { id };
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/account/passkeys/:passkey_id",
    summary: "Remove a passkey from this account",
    credential: "account",
    output: z.object({}),
    async handle(c) {
      const { account } = c;
      await callAccount(c, account.id, (stub) =>
        stub.removePasskey(account.secretHash, param(c, "passkey_id")),
      );
      await auditAccount(c, account, "account.passkey_removed");
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/v1/session/passkey-options",
    summary: "Begin to sign in with a passkey",
    credential: "none",
    output: Options,
    async handle(c) {
      checkFromConsole(c);
      await throttle(c, PASSKEY_PROMPTS);
      const { generateAuthenticationOptions } = await loadSignInLibraries();
      const options = await generateAuthenticationOptions({
        rpID: relyingParty(c).expectedRPID,
        userVerification: "required",
      });
      await keepChallenge(c, "sign-in", options.challenge);
      return { ...options };
    },
  }),
  route({
    method: "POST",
    path: "/v1/session/passkey",
    summary: "Sign in with the passkey that the browser has used, which sets the account's cookie",
    credential: "none",
    input: Answer,
    output: z.object({}),
    async handle(c, answer) {
      checkFromConsole(c);
      await attemptSignIn(c, () => signInWithPasskey(c, answer));
      return {};
    },
  }),
];

async function signInWithPasskey(c: Context, answer: z.infer<typeof Answer>): Promise<void> {
  const handle = Uint8Array.fromBase64(answer.response.userHandle ?? "", BASE64URL);
  const account = issuedId(c.env.ACCOUNTS, handle.toHex()) ?? notAccepted("unauthorized");
  const passkey = await callAccount(c, account, (stub) => stub.passkey(answer.id));
  const { verifyAuthenticationResponse } = await loadSignInLibraries();
  const { verified, authenticationInfo } = await verifyAuthenticationResponse({
    ...relyingParty(c),
    // The library checks the rest of its shape.
    response: answer as object as AuthenticationResponseJSON,
    expectedChallenge: spendingChallenge(c, "sign-in"),
    credential: { ...passkey, publicKey: Uint8Array.fromBase64(passkey.public_key, BASE64URL) },
  }).catch((cause) => notAccepted("unauthorized", cause));
  if (!verified) notAccepted("unauthorized");
  await switchAccount(c, account, (stub, device) =>
    stub.signInWithPasskey(passkey.id, authenticationInfo.newCounter, device),
  );
}
