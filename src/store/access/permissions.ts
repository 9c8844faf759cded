import { type Actor, type CredentialKind, requireScope } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import type { Reading } from "../context.ts";
import {
  CONSOLE,
  type CredentialRow,
  LIVE,
  missingCredential,
  requireCredential,
} from "./credentials.ts";
import type { Member } from "./members.ts";

// Who may manage access, and what keeps an admin from locking everybody out.

/**
 * A member in the console, or on the command line. An app or a vendor's token does not count: one that
 * lasts an hour could leave behind access that lasts for ever.
 */
export function isSignedInMember({ isPerson, subject, kind }: Actor): boolean {
  return isPerson === true && subject === undefined && (kind === "session" || kind === "key");
}

/** Whether an actor may make keys and invitations for anyone. */
export function managesKeys(actor: Actor): boolean {
  const isLasting = actor.kind === "operator" || actor.key !== undefined || isSignedInMember(actor);
  return actor.scope === "admin" && !actor.tools && isLasting;
}

export function requireAdmin(actor: Actor, action: string): void {
  requireScope(actor, "admin", action);
  if (actor.tools)
    throw new Refusal(
      "forbidden",
      `${action} takes a credential that is not held to a list of tools.`,
      { reason: "tool_not_allowed" },
    );
}

/** Refuses an actor who may not manage a kind of credential. Returns a member's id if they may manage only their own. */
export function requireManager(actor: Actor, kind: CredentialKind): string | undefined {
  const action = `Managing ${kind}s`;
  if (isSignedInMember(actor) && actor.scope !== "admin" && kind !== "invitation")
    return actor.member;
  if (kind !== "grant" && actor.kind !== "operator" && !actor.key && !isSignedInMember(actor)) {
    const message = `${action} takes an admin key, or a member who is signed in to the console; not an OAuth token or a JWT.`;
    throw new Refusal("forbidden", message);
  }
  requireAdmin(actor, action);
  return undefined;
}

/** Another member's credential is as good as absent to someone who manages only their own. */
export function requireManaged(
  { sql, actor }: Reading,
  kind: CredentialKind,
  id: string,
): CredentialRow {
  const owner = requireManager(actor, kind);
  const credential = requireCredential(sql, kind, id);
  if (owner !== undefined && credential.member !== owner) throw missingCredential(kind, id);
  return credential;
}

/** Whether an admin can still come in: by a key, by a member's browser, or through the vendor. */
export function hasWayIn({ sql, now }: Reading): boolean {
  const admins = "SELECT id FROM members WHERE scope = 'admin' AND removed_at IS NULL";
  const query = `SELECT 1 FROM credentials
    WHERE ${LIVE} AND scope = 'admin' AND tools IS NULL AND (coalesce(rotated_by, member) IS NULL OR coalesce(rotated_by, member) IN (${admins})) AND (
      (kind = 'key' AND id IN (SELECT credential FROM secrets WHERE coalesce(retired_at > ?1, 1)))
      OR (client = '${CONSOLE}' AND is_person))
    UNION ALL ${admins} AND subject NOT NULL LIMIT 1`;
  return sql.first(query, now) !== undefined;
}

/** Makes a change to a member. It is refused if it leaves the workspace without an admin. */
export function keepingAnAdmin(db: Reading, member: Member, change: () => void): void {
  const { sql, actor } = db;
  if (member.scope !== "admin" || member.removed_at !== null) {
    change();
    return;
  }
  const hadWayIn = hasWayIn(db);
  change();
  // A member who has only an app could not manage anything.
  const others = `SELECT 1 FROM members WHERE scope = 'admin' AND removed_at IS NULL AND (coalesce(account, subject) NOT NULL
    OR id IN (SELECT member FROM credentials WHERE ${LIVE} AND client = '${CONSOLE}')) LIMIT 1`;
  if (sql.first(others, db.now)) return;
  // An admin key that is nobody's may remove the last member who is one, as it is an admin itself.
  if (actor.member !== member.id && (!hadWayIn || hasWayIn(db))) return;
  const message = `${member.name} is the last admin of this workspace. Make another member an admin first.`;
  throw new Refusal("conflict", message, { reason: "last_admin" });
}
