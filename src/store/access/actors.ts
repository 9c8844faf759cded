import type { Credential } from "../../model/access.ts";
import {
  type Actor,
  narrower,
  type SignIn,
  unknownCredential,
  type Visitor,
} from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { MINUTE } from "../../model/limits.ts";
import { iso } from "../../model/time.ts";
import type { Sql } from "../sql.ts";
import { lastUse } from "../workspace.ts";
import { type CredentialRow, requireCredential } from "./credentials.ts";
import { type Member, memberOfAccount, requireMember, vendorMember } from "./members.ts";

// How any credential becomes an actor.

type Presented = Credential | SignIn;

/** All that is stored about whether a credential is valid. It can be cached until access is next changed. */
export interface CredentialState {
  /** The credential's row. A JWT and a signed-in member have none, and get these fields made up. */
  own: Pick<CredentialRow, "id" | "name" | "scope" | "subject" | "is_person"> &
    Partial<CredentialRow>;
  member: Member | undefined;
  /** When this one of its secrets stops working. */
  retiredAt?: number | null;
  /** When the key that it came from runs out. */
  keyExpiresAt?: number | null | undefined;
  usedAt: number | null;
}

/** For this long, whoever spent an invitation may show it again. */
const REPEAT_MS = 10 * MINUTE;

export function loadCredentialState(sql: Sql, credential: Presented, now: number): CredentialState {
  if (credential.kind === "jwt") {
    const { subject, name, scope } = credential;
    const member = vendorMember(sql, credential, now);
    const id = `user_${subject}`;
    return { own: { id, name, scope, subject, is_person: 1 }, member, usedAt: lastUse(sql, id) };
  }
  if (credential.kind === "member") return loadVisitor(sql, credential.visitor, now);

  const secret =
    credential.kind === "grant"
      ? { credential: credential.id, retired_at: null }
      : sql.first<{ credential: string; retired_at: number | null }>(
          "SELECT * FROM secrets WHERE hash = ?",
          credential.secretHash,
        );
  const own =
    secret && sql.first<CredentialRow>("SELECT * FROM credentials WHERE id = ?", secret.credential);
  // A session is a grant that has a secret.
  if (!secret || own?.kind !== (credential.kind === "session" ? "grant" : credential.kind))
    throw unknownCredential(credential.kind);
  // A rotated key is attributed to the member who rotated it, as only they were shown its secret.
  const member = own.rotated_by ?? own.member;
  return {
    own,
    member: member === null ? undefined : requireMember(sql, member),
    retiredAt: secret.retired_at,
    keyExpiresAt: keyExpiry(sql, own.parent),
    usedAt: lastUse(sql, own.id),
  };
}

/** A browser whose session here was revoked stays out, though it is still signed in to its account. */
function loadVisitor(sql: Sql, visitor: Visitor, now: number): CredentialState {
  const member = memberOfAccount(sql, visitor.account);
  if (!member)
    throw new Refusal(
      "unauthorized",
      "You are not a member of this workspace. Ask its admin for an invitation.",
      { reason: "removed" },
    );
  const { id, name, scope } = member;
  const session = sessionOnDevice(sql, id, visitor.device);
  const own = { id, name, scope, subject: null, is_person: 1, revoked_at: session?.revoked_at };
  return { own, member, keyExpiresAt: keyExpiry(sql, session?.parent), usedAt: now };
}

export function sessionOnDevice(
  sql: Sql,
  member: string,
  device: string,
): CredentialRow | undefined {
  const query =
    "SELECT * FROM credentials WHERE member = ? AND device = ? ORDER BY revoked_at NOT NULL LIMIT 1";
  return sql.first<CredentialRow>(query, member, device);
}

function keyExpiry(sql: Sql, key: string | null | undefined): number | null | undefined {
  return key ? requireCredential(sql, "key", key).expires_at : undefined;
}

export function actorOf(
  credential: Presented,
  state: CredentialState,
  workspace: string,
  now: number,
): Actor {
  const { own, member } = state;
  requireStillMember(credential, state, workspace);
  const until = requireLive(credential, state, now);
  const { kind } = credential;
  const isPerson = own.is_person === 1;
  // A vendor's own token is the last word on its user's name and scope.
  const current = own.subject === null ? member : undefined;
  const scopes = [own.scope, current?.scope, kind === "grant" ? credential.scope : undefined];
  return {
    id: own.id,
    kind,
    name: isPerson && current ? current.name : own.name,
    key: kind === "key" ? own.id : (kind !== "grant" && own.parent) || undefined,
    subject: own.subject ?? undefined,
    member: member?.id,
    isPerson,
    tools: own.tools ? JSON.parse(own.tools) : undefined,
    scope: scopes.filter((scope) => scope !== undefined).reduce(narrower),
    until,
  };
}

function requireStillMember(
  { kind }: Presented,
  { own, member }: CredentialState,
  workspace: string,
): void {
  if (!member || member.removed_at === null) return;
  const when = `removed from ${workspace} on ${iso(member.removed_at).slice(0, 10)}`;
  const message = own.is_person
    ? `You were ${when}. Ask its admin if you should be let back in.`
    : `This ${kind} was revoked: it came from a member who was ${when}. Ask the workspace's admin for a new one.`;
  throw new Refusal("unauthorized", message, { reason: "removed" });
}

/** Returns when the credential runs out, if it does. */
function requireLive(credential: Presented, state: CredentialState, now: number): number | null {
  const { own, retiredAt, keyExpiresAt } = state;
  const ended = (message: string) => new Refusal("unauthorized", message, { reason: "ended" });
  const tokenUntil = "until" in credential ? credential.until : Infinity;
  if (tokenUntil <= now) throw ended(`This token expired at ${iso(tokenUntil)}. Get a new one.`);

  const kind = own.kind ?? "session";
  const next =
    kind === "key" || kind === "invitation"
      ? "Ask the workspace's admin for a new one."
      : "Sign in again.";
  if (own.revoked_at && !isRepeat(credential, state, now)) {
    const how = kind === "invitation" ? "used or revoked" : "revoked";
    throw ended(`This ${kind} was ${how} at ${iso(own.revoked_at)}. ${next}`);
  }
  const expiresAt = Math.min(own.expires_at ?? Infinity, keyExpiresAt ?? Infinity);
  if (expiresAt <= now) throw ended(`This ${kind} expired at ${iso(expiresAt)}. ${next}`);
  if (retiredAt && retiredAt <= now)
    throw ended(
      `This ${kind} was replaced, and stopped working at ${iso(retiredAt)}. Use the new one.`,
    );
  const until = Math.min(expiresAt, retiredAt ?? Infinity, tokenUntil);
  return until < Infinity ? until : null;
}

function isRepeat(credential: Presented, { own }: CredentialState, now: number): boolean {
  if (credential.kind !== "invitation" || !own.request) return false;
  return credential.redeemer === own.request && now < (own.revoked_at ?? 0) + REPEAT_MS;
}
