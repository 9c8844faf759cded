import { type Actor, personOf, type SignIn, type Visitor } from "../../model/access.ts";
import type { AccountAction } from "../../model/account.ts";
import { Refusal } from "../../model/failure.ts";
import type { Reading } from "../context.ts";
import { audit } from "./audit.ts";
import { CONSOLE, type CredentialRow, endCredentials, requireCredential } from "./credentials.ts";
import { insertMember, type Member, memberOfAccount, requireMember } from "./members.ts";
import { isSignedInMember } from "./permissions.ts";

// How a person becomes a member: by an invitation, by an admin key's sign-in link, or by making the workspace.

/**
 * Whether spending an invitation makes a member. An ordinary invitation does. So does the sign-in link of an admin
 * key that belongs to no member and has no list of tools. The link of any other key only signs a browser in as that key.
 */
export function admitsMember({ kind, key, member, scope, tools }: Actor): boolean {
  return kind === "invitation" && (key === undefined || (scope === "admin" && !member && !tools));
}

/**
 * Spends an invitation, if that is what the person has shown, and returns the context to go on in. The member
 * that it makes belongs to the visitor's account, if there is a visitor.
 */
export function admit(db: Reading, signIn: SignIn, visitor: Visitor | undefined): Reading {
  if (signIn.kind === "member") storeEmail(db, db.actor.id, signIn.visitor);
  if (signIn.kind !== "invitation") return db;

  const invitation = requireCredential(db.sql, "invitation", db.actor.id);
  const member = admitsMember(db.actor) ? inviteeOf(db, invitation, visitor) : undefined;
  db.sql.run(
    "UPDATE credentials SET revoked_at = coalesce(revoked_at, ?), request = ?, invitee = ? WHERE id = ?",
    db.now,
    signIn.redeemer ?? null,
    member?.id ?? null,
    invitation.id,
  );
  if (!member) return db;
  if (visitor) storeEmail(db, member.id, visitor);
  return { ...db, actor: { ...db.actor, ...actorFor(member) } };
}

function actorFor({ id, name, scope }: Member) {
  return { id, name, scope, member: id, isPerson: true };
}

function inviteeOf(
  db: Reading,
  invitation: CredentialRow,
  visitor: Visitor | undefined,
): Member | undefined {
  const { sql, now } = db;
  const latest = visitor && memberOfAccount(sql, visitor.account);
  const current = latest?.removed_at === null ? latest : undefined;
  // A key's link is made for whoever holds the key, so it may well be followed by a member.
  if (current && invitation.parent) return current.scope === "admin" ? current : undefined;
  if (current && current.id !== invitation.invitee) {
    const message = `You are a member of ${db.settings.name} already, as ${current.name}. This invitation is for ${invitation.name}, and has not been used.`;
    throw new Refusal("conflict", message, { reason: "already_member" });
  }
  if (current) return current;
  if (invitation.invitee) return recover(db, requireMember(sql, invitation.invitee), visitor);

  const { name, scope } = db.actor;
  const member = insertMember(sql, {
    name,
    scope,
    account: visitor?.account ?? null,
    invited_by: invitation.member,
    created_at: now,
  });
  audit({ ...db, actor: actorFor(member) }, "member.joined", member, {
    scope,
    invitation_id: invitation.id,
  });
  return member;
}

/** Moves a member to another account. The browsers of the earlier one are signed out. */
function recover(db: Reading, member: Member, visitor: Visitor | undefined): Member {
  if (!visitor) return member;
  const sessions = db.sql.column<string>(
    "SELECT id FROM credentials WHERE member = ? AND client = ? AND is_person",
    member.id,
    CONSOLE,
  );
  endCredentials(db, sessions);
  db.sql.run("UPDATE members SET account = ? WHERE id = ?", visitor.account, member.id);
  audit({ ...db, actor: actorFor(member) }, "member.recovered", member);
  return member;
}

function storeEmail({ sql }: Reading, member: string, { email }: Visitor): void {
  sql.run("UPDATE members SET email = ?1 WHERE id = ?2 AND email IS NOT ?1", email, member);
}

/** Makes the person who signed up the first admin. Safe to repeat. */
export function admitFounder(db: Reading, name: string, { account, email }: Visitor): void {
  if (db.sql.first("SELECT 1 FROM members LIMIT 1")) return;
  const member = insertMember(db.sql, { name, scope: "admin", account, email, created_at: db.now });
  const founder = { ...db, actor: actorFor(member) };
  audit(founder, "workspace.created", db.settings);
  audit(founder, "member.joined", member, { scope: member.scope });
}

/** Whether the actor is the session of a member from before there were accounts. */
export function needsAccount({ sql, actor }: Reading): boolean {
  const member = isSignedInMember(actor) && !actor.key ? personOf(actor) : undefined;
  return member !== undefined && requireMember(sql, member).account === null;
}

/** Gives such a member the account of the browser that the session is in. Returns whether they now have that one. */
export function attachAccount(db: Reading, visitor: Visitor): boolean {
  const { sql, actor } = db;
  const known = memberOfAccount(sql, visitor.account);
  if (known?.removed_at === null) return known.id === actor.member;
  if (!needsAccount(db)) return false;
  sql.run(
    "UPDATE members SET account = ?, email = ? WHERE id = ?",
    visitor.account,
    visitor.email,
    actor.member ?? null,
  );
  sql.run(
    "UPDATE credentials SET device = ?, device_label = ?, scope = 'admin' WHERE id = ?",
    visitor.device,
    visitor.label,
    actor.id,
  );
  return true;
}

export function auditAccount(db: Reading, visitor: Visitor, action: AccountAction): void {
  const member = memberOfAccount(db.sql, visitor.account);
  if (member?.removed_at === null)
    audit({ ...db, actor: actorFor(member) }, action, member, { device: visitor.label });
}
