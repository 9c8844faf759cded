import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { server } from "./session.ts";

/** Browsers make passkeys only for a name, and only over HTTPS or on this machine. */
export const canUsePasskeys = isSecureContext && !/^(\[|[\d.]+$)/.test(location.hostname);

export async function addPasskey(): Promise<void> {
  const { startRegistration } = await import("@simplewebauthn/browser");
  const optionsJSON = await server.request<PublicKeyCredentialCreationOptionsJSON>(
    "POST",
    "/v1/account/passkey-options",
  );
  const answer = await startRegistration({ optionsJSON }).catch(inPlainWords);
  await server.request("POST", "/v1/account/passkeys", answer);
}

export async function signInWithPasskey(): Promise<void> {
  if (!canUsePasskeys)
    throw new Error(
      "Passkeys need an https:// address, or localhost. They do not work at an IP address.",
    );
  const { startAuthentication } = await import("@simplewebauthn/browser");
  const optionsJSON = await server.request<PublicKeyCredentialRequestOptionsJSON>(
    "POST",
    "/v1/session/passkey-options",
  );
  const answer = await startAuthentication({ optionsJSON }).catch(inPlainWords);
  await server.request("POST", "/v1/session/passkey", answer);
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
