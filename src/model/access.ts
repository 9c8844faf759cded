import { z } from "zod";
import { Refusal } from "./failure.ts";
import { line, strict } from "./parse.ts";
import { IsoTime } from "./time.ts";

/** Each scope includes the ones before it. */
const SCOPES = ["read", "write", "admin"] as const;
export const Scope = z.enum(SCOPES);
export type Scope = z.infer<typeof Scope>;

export function covers(held: Scope, needed: Scope): boolean {
  return SCOPES.indexOf(held) >= SCOPES.indexOf(needed);
}

/** What the Worker passes on of a credential. The workspace decides what it is worth. */
export interface Proof {
  secretHash: string;
}

/** Who is calling. The id is stable; the name is for people. */
export interface Actor {
  id: string;
  name: string;
  scope: Scope;
  /** When the credential runs out, if it does. */
  until: number | null;
}

/** Lets a repeated request be told from a different one that reuses its key. */
export interface Idempotency {
  key: string;
  fingerprint: string;
}

/** A new secret, and the request that asked for it if that may be repeated. */
export interface Minting {
  secretHash: string;
  request?: Idempotency | undefined;
}

export const IdempotencyKey = line(255);

export const NewKey = strict({
  name: line(),
  scope: Scope,
  expires_at: IsoTime.optional(),
});
export type NewKey = z.infer<typeof NewKey>;

export const KeyView = z.object({
  id: z.string(),
  name: z.string(),
  scope: Scope,
  created_at: z.string(),
  expires_at: z.string().optional(),
  revoked_at: z.string().optional(),
});
export type KeyView = z.infer<typeof KeyView>;

/** What a credential may do: all that discovery needs, and no workspace data. */
export interface Access {
  scope: Scope;
  disabledTools: string[];
}

/** Who asks for an administrative act: the server's operator, or a workspace's own credential. */
export type Authority = "operator" | Proof;

export function unknownKey(): Refusal {
  const message =
    "This key is not known here. It may be mistyped, made by another server, or from an erased workspace. Ask the workspace's admin for a new one.";
  return new Refusal("unauthorized", message);
}

export function requireScope(held: { scope: Scope }, needed: Scope, what: string): void {
  if (covers(held.scope, needed)) return;
  const message = `${what} needs the ${needed} scope, and this credential has ${held.scope}. Ask the workspace's admin for wider access.`;
  throw new Refusal("forbidden", message);
}
