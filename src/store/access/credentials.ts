import type { Actor, CredentialKind, CredentialView, Named, Scope } from "../../model/access.ts";
import { narrower, personOf } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { quote, randomToken } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import type { Sql, SqlValue } from "../sql.ts";
import { IN_LIST } from "../sql.ts";
import { lastUse } from "../workspace.ts";
import { requireMember } from "./members.ts";

/** A key, an invitation, or a grant to an app or a browser. */
export interface CredentialRow {
  id: string;
  kind: CredentialKind;
  name: string;
  scope: Scope;
  /** The key that it was made with, and ends with. */
  parent: string | null;
  subject: string | null;
  client: string | null;
  /** The latest that a refresh can move a grant's expiry to. */
  ends_at: number | null;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
  /** The member whom it came from, directly or through other credentials. */
  member: string | null;
  /** 1 if it acts as that member. */
  is_person: number;
  /** The id of a member or a credential, or "operator". */
  created_by: string | null;
  /** A JSON list of the credentials that made or rotated it, and of those that made them. */
  makers: string | null;
  /** The member who was shown a key's present secret on rotating it. */
  rotated_by: string | null;
  /** A JSON list of the only tools that it may call. */
  tools: string | null;
  /** Of a session: the account's id for the browser. */
  device: string | null;
  device_label: string | null;
  /** Of an invitation: the member whom it admitted, or is to sign in. */
  invitee: string | null;
  /** Who spent an invitation, or the consent that made a grant. It lets the same request be repeated. */
  request: string | null;
  /** 1 for a grant that may be exchanged for a key. */
  for_key: number;
}

/** The `client` of every browser session. No app can have it, as an app's `client` ends in its host. */
export const CONSOLE = "Console";

/** Tests for the rows of `credentials` that still hold. Binds the time as `?1`. */
export const LIVE = `revoked_at IS NULL AND coalesce(expires_at > ?1, 1) AND NOT EXISTS (
  SELECT 1 FROM credentials AS key WHERE key.id = credentials.parent AND key.expires_at <= ?1)`;

export function insertCredential(
  { sql, actor, now }: Reading,
  fields: Pick<CredentialRow, "kind" | "name" | "scope"> & Partial<CredentialRow>,
): string {
  const id = `${fields.kind}_${randomToken(6)}`;
  const origin = { member: actor.member ?? null, created_by: personOf(actor) ?? actor.id };
  sql.put("credentials", {
    ...origin,
    ...fields,
    id,
    makers: JSON.stringify(lineageOf(sql, actor.id)),
    created_at: now,
  });
  return id;
}

/** A credential's id, and the ids of all that were shown its secret or stand behind it. */
export function lineageOf(sql: Sql, id: string): string[] {
  const row = sql.first<CredentialRow>("SELECT * FROM credentials WHERE id = ?", id);
  const makers: string[] = JSON.parse(row?.makers ?? "[]");
  return [...new Set([id, ...makers, ...(row?.parent ? [row.parent] : [])])];
}

/** The fields that a new credential takes from the actor who makes it, so that it can do no more than that actor. */
export function fieldsInheritedFrom(actor: Actor) {
  return {
    name: actor.name,
    scope: actor.scope,
    parent: actor.key ?? null,
    subject: actor.subject ?? null,
    is_person: Number(actor.isPerson === true),
    tools: actor.tools ? JSON.stringify(actor.tools) : null,
  };
}

export function requireCredential(sql: Sql, kind: CredentialKind, id: string): CredentialRow {
  const credential = sql.first<CredentialRow>(
    "SELECT * FROM credentials WHERE id = ? AND kind = ?",
    id,
    kind,
  );
  if (credential) return credential;
  throw missingCredential(kind, id);
}

export function missingCredential(kind: CredentialKind, id: string): Refusal {
  return new Refusal(
    "not_found",
    `There is no ${kind} ${quote(id)}. List the ${kind}s to see their ids.`,
  );
}

export function credentialView(sql: Sql, credential: CredentialRow): CredentialView {
  const { id, kind, client, member, is_person, created_by, tools } = credential;
  // A vendor's user has the name and the scope that each token gave.
  const owner = member && credential.subject === null ? requireMember(sql, member) : undefined;
  const grantKind = client === CONSOLE ? "session" : "app";
  return {
    id,
    kind: kind === "grant" ? grantKind : kind,
    name: is_person && owner ? owner.name : credential.name,
    scope: narrower(credential.scope, owner?.scope ?? "admin"),
    created_at: iso(credential.created_at),
    expires_at: iso(credential.expires_at),
    revoked_at: iso(credential.revoked_at),
    client: client ?? undefined,
    key_id: credential.parent ?? undefined,
    subject: credential.subject ?? undefined,
    member_id: member ?? undefined,
    created_by: created_by ? creator(sql, created_by) : undefined,
    last_used_at: iso(lastUse(sql, id)),
    tools: tools ? JSON.parse(tools) : undefined,
    device: credential.device_label ?? undefined,
  };
}

function creator(sql: Sql, id: string): Named {
  const query =
    "SELECT name FROM members WHERE id = ?1 UNION ALL SELECT name FROM credentials WHERE id = ?1";
  const [name = id] = sql.column<string>(query, id);
  return { id, name };
}

export function credentialsWhere(sql: Sql, where: string, ...values: SqlValue[]): CredentialView[] {
  const rows = sql.all<CredentialRow>(
    `SELECT * FROM credentials WHERE ${where} ORDER BY created_at, id`,
    ...values,
  );
  return rows.map((row) => credentialView(sql, row));
}

/** Some credentials, with all that end with them. */
export function withDescendants(sql: Sql, ids: string[]): string[] {
  const query = `WITH RECURSIVE ending(id) AS (
      SELECT value FROM json_each(?)
      UNION SELECT credentials.id FROM credentials JOIN ending ON parent = ending.id
    ) SELECT id FROM ending`;
  return sql.column<string>(query, JSON.stringify(ids));
}

export function endCredentials({ sql, now }: Reading, ids: string[]): void {
  const query = `UPDATE credentials SET revoked_at = coalesce(revoked_at, ?), request = NULL WHERE id ${IN_LIST}`;
  sql.run(query, now, JSON.stringify(withDescendants(sql, ids)));
}

/**
 * Deletes the credentials that expired before a time. Keys stay, so that a caller with a dead one can always be told
 * why it is dead. The rows of a member's credentials also stay, because erasure finds the member's notes by them.
 */
export function dropEndedCredentials(sql: Sql, before: number): void {
  const ended = "SELECT id FROM credentials WHERE kind != 'key' AND expires_at < ?";
  sql.run(`DELETE FROM secrets WHERE credential IN (${ended})`, before);
  sql.run(`DELETE FROM usage_times WHERE actor IN (${ended})`, before);
  sql.run(`DELETE FROM credentials WHERE id IN (${ended} AND member IS NULL)`, before);
}
