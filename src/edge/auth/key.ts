import { Refusal } from "../../model/failure.ts";
import { sha256 } from "../digest.ts";

// A key is its workspace's object id followed by a secret, so a call needs no lookup to be routed.

export const KEY_PREFIX = "dk_";
const ID_BYTES = 32;
const SECRET_BYTES = 22;
const KEY_LENGTH = KEY_PREFIX.length + ((ID_BYTES + SECRET_BYTES) / 3) * 4;
const BASE64URL = { alphabet: "base64url" } as const;

export async function newKey(objectId: DurableObjectId) {
  const bytes = crypto.getRandomValues(new Uint8Array(ID_BYTES + SECRET_BYTES));
  bytes.setFromHex(objectId.toString());
  const key = KEY_PREFIX + bytes.toBase64(BASE64URL);
  return { key, secretHash: await sha256(key) };
}

/** The object id that a well-formed key names. */
export function objectIdIn(key: string): string {
  if (key.length === KEY_LENGTH && /^[\w-]+$/.test(key)) {
    return Uint8Array.fromBase64(key.slice(KEY_PREFIX.length), BASE64URL)
      .subarray(0, ID_BYTES)
      .toHex();
  }
  const message = `This key is malformed: a key is ${KEY_PREFIX} and letters, digits, - or _, ${KEY_LENGTH} characters in all; this has ${key.length}. Copy it again, whole.`;
  throw new Refusal("unauthorized", message);
}
