import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { ask } from "../ui/questions.tsx";
import { server } from "./session.ts";

/**
 * Browsers use passkeys only for a name, and only over HTTPS or on this machine. At 127.0.0.1 this offers to
 * go on at localhost, to the address that `next` gives. Returns whether a passkey can be used here.
 */
async function canUsePasskeys(next: () => Promise<string>): Promise<boolean> {
  if (isSecureContext && !/^(\[|[\d.]+$)/.test(location.hostname)) return true;
  if (location.hostname !== "127.0.0.1")
    throw new Error("Passkeys need an https:// address with a name. Use a device link instead.");
  const body =
    "A browser uses passkeys for a name, and not for 127.0.0.1. Open this same server at localhost, and try again there.";
  if (await ask({ title: "Continue at localhost?", body, yes: "Continue" }))
    location.assign((await next()).replace("127.0.0.1", "localhost"));
  return false;
}

export async function newDeviceLink(): Promise<string> {
  return (await server.request<{ url: string }>("POST", "/v1/account/device-links")).url;
}

export async function addPasskey(): Promise<void> {
  if (!(await canUsePasskeys(async () => location.href + new URL(await newDeviceLink()).hash)))
    return;
  const { startRegistration } = await import("@simplewebauthn/browser");
  const optionsJSON = await server.request<PublicKeyCredentialCreationOptionsJSON>(
    "POST",
    "/v1/account/passkey-options",
  );
  const answer = await startRegistration({ optionsJSON }).catch(inPlainWords);
  await server.request("POST", "/v1/account/passkeys", answer);
}

/** Returns whether it did. */
export async function signInWithPasskey(): Promise<boolean> {
  if (!(await canUsePasskeys(async () => location.href))) return false;
  const { startAuthentication } = await import("@simplewebauthn/browser");
  const optionsJSON = await server.request<PublicKeyCredentialRequestOptionsJSON>(
    "POST",
    "/v1/session/passkey-options",
  );
  const answer = await startAuthentication({ optionsJSON }).catch(inPlainWords);
  await server.request("POST", "/v1/session/passkey", answer);
  return true;
}

function inPlainWords(cause: Error): never {
  if (cause.name === "NotAllowedError")
    throw new Error(
      "No passkey was used. The prompt was closed, or this device has none for this site.",
      { cause },
    );
  if (cause.name === "InvalidStateError")
    throw new Error("This device has a passkey for your account already.", { cause });
  throw cause;
}
