import { z } from "zod";
import { Refusal } from "./failure.ts";
import { line, strict } from "./parse.ts";
import { IsoTime } from "./time.ts";

/** Each scope includes the ones before it. */
export const SCOPES = ["read", "write", "admin"] as const;
export const Scope = z.enum(SCOPES);
export type Scope = z.infer<typeof Scope>;

export function covers(held: Scope, needed: Scope): boolean {
  return SCOPES.indexOf(held) >= SCOPES.indexOf(needed);
}

export function narrower(a: Scope, b: Scope): Scope {
  return covers(a, b) ? b : a;
}

/** The widest of our scopes among some names. */
export function widest(names: readonly unknown[]): Scope | undefined {
  return SCOPES.findLast((scope) => names.includes(scope));
}

/** A scope as OAuth spells it: with all that it includes. */
export function included(scope: Scope): Scope[] {
  return SCOPES.filter((other) => covers(scope, other));
}

export function requireScope(held: { scope: Scope }, needed: Scope, what: string): void {
  if (covers(held.scope, needed)) return;
  const message = `${what} needs the ${needed} scope, and this credential has ${held.scope}. Ask the workspace's admin for wider access.`;
  throw new Refusal("forbidden", message, {
    needed_scope: needed,
    summary: `This needs ${needed} access, and you have ${held.scope} access. Ask the workspace's admin for more.`,
  });
}

/** What the Worker passes on of a credential. The workspace decides what it is worth. */
export type Proof =
  | { kind: "key"; secretHash: string }
  | { kind: "session"; secretHash: string }
  | { kind: "grant"; id: string; scope: Scope; until: number }
  | { kind: "jwt"; subject: string; name: string; scope: Scope; until: number };

/** What a person can show in order to be given a grant. An invitation is good for nothing else. */
export type SignIn =
  Exclude<Proof, { kind: "grant" | "session" }> | { kind: "invitation"; secretHash: string };

/** Who asks for an administrative act: the server's operator, or a workspace's own credential. */
export type Authority = "operator" | Proof;

/** Who is calling. The id is stable; the name is for people. */
export interface Actor {
  id: string;
  name: string;
  scope: Scope;
  /** When the credential runs out, if it does. */
  until: number | null;
  /** The key that it is, or that a console session or a sign-in link stands for. */
  key?: string | undefined;
}

/** What a credential may do: all that discovery needs, and no workspace data. */
export interface Access {
  scope: Scope;
  disabledTools: string[];
}

export function unknownCredential(kind: (Proof | SignIn)["kind"]): Refusal {
  const message =
    kind === "key" || kind === "invitation"
      ? `This ${kind} is not known here. It may be mistyped, made by another server, or from an erased workspace. Ask the workspace's admin for a new one.`
      : "This token's workspace was erased, or its grant has ended. Sign in again.";
  return new Refusal("unauthorized", message);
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

const MONTH_IN_SECONDS = 30 * 24 * 60 * 60;
export const Rotation = strict({ grace_seconds: z.int().min(0).max(MONTH_IN_SECONDS).default(0) });

export const NewCredential = strict({ name: line(), scope: Scope, expires_at: IsoTime.optional() });
export type NewCredential = z.infer<typeof NewCredential>;

export type CredentialKind = "key" | "invitation" | "grant";

export const CredentialView = z.object({
  id: z.string(),
  name: z.string(),
  scope: Scope,
  created_at: z.string(),
  expires_at: z.string().optional(),
  revoked_at: z.string().optional(),
  client: z.string().optional().describe("Of a grant: the app that holds it"),
  key_id: z.string().optional().describe("Of a grant: the key that it ends with"),
  subject: z.string().optional().describe("Of a grant: the vendor's user"),
});
export type CredentialView = z.infer<typeof CredentialView>;

export const SessionView = z.object({
  workspace: z.object({ id: z.string(), name: z.string() }),
  id: z.string().describe("Of its grant"),
  name: z.string(),
  scope: Scope,
  manages_keys: z.boolean(),
  disabled_tools: z.array(z.string()),
});
export type SessionView = z.infer<typeof SessionView>;
