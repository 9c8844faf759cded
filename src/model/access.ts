import { z } from "zod";
import { Refusal } from "./failure.ts";
import { LIMITS } from "./limits.ts";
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

/**
 * A credential as the Worker passes it on. Only the workspace can say whether it still holds. The
 * kind `jwt` is any user that a vendor vouches for, with a token or through `authenticate`.
 */
export type Credential =
  | { kind: "key"; secretHash: string }
  | { kind: "session"; secretHash: string }
  | { kind: "grant"; id: string; scope: Scope; until: number }
  | { kind: "jwt"; subject: string; name: string; scope: Scope; until: number };

/** A browser that is signed in to an account. The Worker has checked that with the account. */
export interface Visitor {
  /** The id of the account's object. */
  account: string;
  device: string;
  /** Such as "Firefox on Linux". */
  label: string;
  /** How the browser signed in. */
  method: string;
  /** Only an address that a provider has verified. */
  email: string | null;
}

/**
 * What a person can show in order to be given a grant. An invitation is good for nothing else. Its
 * `redeemer` may show it again just after spending it, which is how a lost reply is made good.
 */
export type SignIn =
  | Exclude<Credential, { kind: "grant" }>
  | { kind: "invitation"; secretHash: string; redeemer?: string }
  | { kind: "member"; visitor: Visitor };

/** For an administrative call. The Worker has checked the operator's token itself. */
export type AdminCredential = "operator" | Credential;

/** Who is calling, as the workspace knows them once it has accepted their credential. */
export interface Actor {
  /** Stable for one credential. History records it. */
  id: string;
  /** The vendor's own id of the user, if the vendor's login or token is behind the credential. */
  subject?: string | undefined;
  name: string;
  scope: Scope;
  /** When the credential runs out, if it does. */
  until: number | null;
  /** The key that it is, or that a console session or a sign-in link stands for. */
  key?: string | undefined;
  kind: (Credential | SignIn)["kind"] | "operator";
  /** The member whom the credential belongs to. */
  member?: string | undefined;
  /** It acts as that member. A key that they made for an agent does not: it has a name of its own. */
  isPerson?: boolean;
  /** The only tools that it may see and call, if it is held to some. */
  tools?: string[] | undefined;
}

/** The member that `me` means, if it means one. */
export function personOf({
  member,
  isPerson,
}: Pick<Actor, "member" | "isPerson">): string | undefined {
  return isPerson ? member : undefined;
}

/** What a credential may do: all that discovery needs, and no workspace data. */
export interface Access {
  scope: Scope;
  disabledTools: string[];
  onlyTools?: string[] | undefined;
  /** The workspace's own. */
  instructions?: string | undefined;
}

export function unknownCredential(kind: (Credential | SignIn)["kind"]): Refusal {
  const message =
    kind === "key" || kind === "invitation"
      ? `This ${kind} is not known here. It may be mistyped, made by another server, or from an erased workspace. Ask the workspace's admin for a new one.`
      : "This token's workspace was erased, or its grant has ended. Sign in again.";
  return new Refusal("unauthorized", message);
}

/** A caller's idempotency key. The fingerprint tells a retry from another request that reuses the key. */
export interface RetryKey {
  key: string;
  fingerprint: string;
}

/** The same text for a request and each retry of it, if it has a key. It is stored, so its form must not change. */
export function requestIdentity(retryKey: RetryKey | undefined): string | undefined {
  return retryKey && `${retryKey.key} ${retryKey.fingerprint}`;
}

/** A new secret, and the request that asked for it if that may be repeated. */
export interface NewSecret {
  secretHash: string;
  request?: RetryKey | undefined;
}

/** A vendor's id or name for one of its users. */
export const Subject = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,150}$/u);

export const IdempotencyKey = line(255);

const MONTH_IN_SECONDS = 30 * 24 * 60 * 60;
export const Rotation = strict({ grace_seconds: z.int().min(0).max(MONTH_IN_SECONDS).default(0) });

export const NewCredential = strict({ name: line(), scope: Scope, expires_at: IsoTime.optional() });
export const NewKey = strict({
  ...NewCredential.shape,
  tools: z
    .array(line())
    .min(1)
    .max(LIMITS.batch)
    .optional()
    .describe(
      'The only tools that it may see and call. "worker" stands for those that working the queue needs',
    ),
});
export type NewKey = z.infer<typeof NewKey>;

export type CredentialKind = "key" | "invitation" | "grant";

export const Named = z.object({ id: z.string(), name: z.string() });
export type Named = z.infer<typeof Named>;

export const CredentialView = z.object({
  id: z.string(),
  kind: z.enum(["key", "invitation", "session", "app"]),
  name: z.string(),
  scope: Scope,
  created_at: z.string(),
  expires_at: z.string().optional(),
  revoked_at: z.string().optional(),
  client: z.string().optional().describe("Of a grant: the app that holds it"),
  key_id: z.string().optional().describe("Of a grant: the key that it ends with"),
  subject: z.string().optional().describe("Of a grant: the vendor's user"),
  member_id: z.string().optional().describe("The member whom it belongs to"),
  created_by: Named.optional().describe("The member, key or operator that made it"),
  last_used_at: z.string().optional().describe("It may have been used up to an hour later"),
  tools: z.array(z.string()).optional().describe("The only tools that it may call"),
  device: z.string().optional().describe("Of a session: the kind of browser"),
});
export type CredentialView = z.infer<typeof CredentialView>;

export const SessionView = z.object({
  workspace: z.object({
    id: z.string(),
    name: z.string(),
    timezone: z.string(),
    created_at: z.string(),
  }),
  id: z.string().describe("Of its grant"),
  name: z.string(),
  scope: Scope,
  manages_keys: z.boolean(),
  disabled_tools: z.array(z.string()),
  tools: z.array(z.string()).optional().describe("The only tools that it may call"),
  key_id: z.string().optional().describe("The key that it ends with"),
  member_id: z.string().optional().describe("The member who is signed in"),
  makes_keys: z.boolean().describe("For the member's own agents"),
  needs_account: z.boolean().optional().describe("Its member joined before there were accounts"),
});
export type SessionView = z.infer<typeof SessionView>;

export const EmbedSession = SessionView.extend({
  expires_in: z.number().describe("The seconds that its token has left, at most"),
});
export type EmbedSession = z.infer<typeof EmbedSession>;

export function requireToolAllowed({ tools }: Pick<Actor, "tools">, tool: string): void {
  if (!tools || tools.includes(tool)) return;
  throw new Refusal("forbidden", `This credential may not use ${tool}.`, {
    advice: `Its tools are: ${tools.join(", ")}. If the work needs more, say so in a note or ask a person.`,
    reason: "tool_not_allowed",
    tool,
  });
}
