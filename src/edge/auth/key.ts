import { unknownCredential } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { sha256 } from "../../model/sha256.ts";
import type { Env } from "../context.ts";

// Each secret starts with the id of the object that can check it, a workspace or an account, so it needs no lookup.

export const PREFIXES = {
  key: "dk_",
  invitation: "di_",
  session: "ds_",
  device: "da_",
  link: "dl_",
} as const;
type Kind = keyof typeof PREFIXES;
type AccountKind = "device" | "link";

const ID_BYTES = 32;
const SECRET_BYTES = 22;
const LENGTH = PREFIXES.key.length + ((ID_BYTES + SECRET_BYTES) / 3) * 4;
const BASE64URL = { alphabet: "base64url" } as const;

export async function newSecret(kind: Kind, object: DurableObjectId) {
  const bytes = crypto.getRandomValues(new Uint8Array(ID_BYTES + SECRET_BYTES));
  bytes.setFromHex(object.toString());
  const secret = PREFIXES[kind] + bytes.toBase64(BASE64URL);
  return { secret, secretHash: await sha256(secret) };
}

export async function readSecret<Which extends Exclude<Kind, AccountKind>>(
  env: Env,
  kind: Which,
  secret: string,
) {
  const workspace = objectIn(env.WORKSPACES, kind, secret);
  if (!workspace) throw unknownCredential(kind);
  return { workspace, credential: { kind, secretHash: await sha256(secret) } };
}

export async function readAccountSecret(env: Env, kind: AccountKind, secret: string) {
  const id = objectIn(env.ACCOUNTS, kind, secret);
  if (!id)
    throw new Refusal(
      "unauthorized",
      `This ${kind} is not known here. It may be from another server.`,
    );
  return { id, secret, secretHash: await sha256(secret) };
}

function objectIn(
  namespace: DurableObjectNamespace,
  kind: Kind,
  secret: string,
): DurableObjectId | undefined {
  const prefix = PREFIXES[kind];
  if (secret.length !== LENGTH || !secret.startsWith(prefix) || !/^[\w-]+$/.test(secret)) {
    const message = `This ${kind} is malformed: it should be ${prefix} and then letters, digits, - or _, ${LENGTH} characters in all; this has ${secret.length}. Copy it again, whole.`;
    throw new Refusal("unauthorized", message);
  }
  const bytes = Uint8Array.fromBase64(secret.slice(prefix.length), BASE64URL);
  return issuedId(namespace, bytes.subarray(0, ID_BYTES).toHex());
}

/** A namespace refuses an id that it never issued, so a made-up secret reaches no object. */
export function issuedId(
  namespace: DurableObjectNamespace,
  hex: string,
): DurableObjectId | undefined {
  try {
    return namespace.idFromString(hex);
  } catch {
    return undefined;
  }
}
