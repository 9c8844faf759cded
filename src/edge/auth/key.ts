import { unknownCredential } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import type { Env } from "../context.ts";
import { sha256 } from "../digest.ts";

// A key, an invitation or a session is its workspace's object id followed by a secret, so it needs no lookup.

export const PREFIXES = { key: "dk_", invitation: "di_", session: "ds_" } as const;
type Kind = keyof typeof PREFIXES;

const ID_BYTES = 32;
const SECRET_BYTES = 22;
const LENGTH = PREFIXES.key.length + ((ID_BYTES + SECRET_BYTES) / 3) * 4;
const BASE64URL = { alphabet: "base64url" } as const;

export async function newSecret(kind: Kind, workspace: DurableObjectId) {
  const bytes = crypto.getRandomValues(new Uint8Array(ID_BYTES + SECRET_BYTES));
  bytes.setFromHex(workspace.toString());
  const secret = PREFIXES[kind] + bytes.toBase64(BASE64URL);
  return { secret, secretHash: await sha256(secret) };
}

export async function readSecret<Which extends Kind>(env: Env, kind: Which, secret: string) {
  const prefix = PREFIXES[kind];
  if (secret.length !== LENGTH || !secret.startsWith(prefix) || !/^[\w-]+$/.test(secret)) {
    const message = `This ${kind} is malformed: it should be ${prefix} and then letters, digits, - or _, ${LENGTH} characters in all; this has ${secret.length}. Copy it again, whole.`;
    throw new Refusal("unauthorized", message);
  }
  const objectId = Uint8Array.fromBase64(secret.slice(prefix.length), BASE64URL)
    .subarray(0, ID_BYTES)
    .toHex();
  let workspace: DurableObjectId;
  try {
    workspace = env.WORKSPACES.idFromString(objectId);
  } catch {
    // The namespace refuses an id that it never issued, so a made-up secret reaches no object.
    throw unknownCredential(kind);
  }
  return { workspace, credential: { kind, secretHash: await sha256(secret) } };
}
