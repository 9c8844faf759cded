import {
  type Actor,
  type Credential,
  type CredentialKind,
  type CredentialView,
  narrower,
  type Scope,
  type SignIn,
  unknownCredential,
} from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { quote, randomToken } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import type { Sql } from "../sql.ts";

/** A key, an invitation or a grant to an app or a browser. */
export interface CredentialRow {
  id: string;
  kind: CredentialKind;
  name: string;
  scope: Scope;
  /** The key that a grant or a sign-in link was made with. */
  parent: string | null;
  subject: string | null;
  client: string | null;
  /** The latest that a refresh can move a grant's expiry to. */
  ends_at: number | null;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
}

/** Whether a credential holds, taking into account the key that it came from. */
export type CredentialState = Pick<
  CredentialRow,
  "id" | "kind" | "name" | "scope" | "parent" | "subject" | "expires_at" | "revoked_at"
> & {
  retired_at: number | null;
};

export type StoredCredential = Exclude<Credential | SignIn, { kind: "jwt" }>;

export function loadCredentialState(sql: Sql, credential: StoredCredential): CredentialState {
  const secret =
    credential.kind === "grant"
      ? { credential: credential.id, retired_at: null }
      : sql.first<{ credential: string; retired_at: number | null }>(
          "SELECT * FROM secrets WHERE hash = ?",
          credential.secretHash,
        );
  const found =
    secret &&
    sql.first<Omit<CredentialState, "retired_at">>(
      `SELECT own.id, own.kind, own.name, own.scope, own.parent, own.subject,
       coalesce(own.revoked_at, key.revoked_at) AS revoked_at,
       min(own.expires_at, coalesce(key.expires_at, own.expires_at)) AS expires_at
     FROM credentials AS own LEFT JOIN credentials AS key ON key.id = own.parent WHERE own.id = ?`,
      secret.credential,
    );
  // A session is a grant that has a secret.
  if (secret && found?.kind === (credential.kind === "session" ? "grant" : credential.kind))
    return { ...found, retired_at: secret.retired_at };
  throw unknownCredential(credential.kind);
}

const NEXT_STEP = {
  key: "Ask the workspace's admin for a new one.",
  invitation: "Ask the workspace's admin for a new one.",
  grant: "Sign in again.",
};

/** The one place where any credential becomes an actor. `lookUp` may answer from a cache. */
export function actorOf(
  credential: Credential | SignIn,
  now: number,
  lookUp: (credential: StoredCredential) => CredentialState,
): Actor {
  const refuse = (message: string) => new Refusal("unauthorized", message);
  if ("until" in credential && credential.until <= now)
    throw refuse(`This token expired at ${iso(credential.until)}. Get a new one.`);
  if (credential.kind === "jwt")
    return {
      id: `user_${credential.subject}`,
      subject: credential.subject,
      name: credential.name,
      scope: credential.scope,
      until: credential.until,
    };

  const { id, kind, name, scope, parent, subject, expires_at, revoked_at, retired_at } =
    lookUp(credential);
  if (revoked_at !== null) {
    const how = kind === "invitation" ? "used or revoked" : "revoked";
    throw refuse(`This ${kind} was ${how} at ${iso(revoked_at)}. ${NEXT_STEP[kind]}`);
  }
  if (expires_at !== null && expires_at <= now)
    throw refuse(`This ${kind} expired at ${iso(expires_at)}. ${NEXT_STEP[kind]}`);
  if (retired_at !== null && retired_at <= now) {
    throw refuse(
      `This ${kind} was replaced, and stopped working at ${iso(retired_at)}. Use the new one.`,
    );
  }
  const token = credential.kind === "grant" ? credential : { scope, until: Infinity };
  const until = Math.min(expires_at ?? Infinity, retired_at ?? Infinity, token.until);
  const key = kind === "key" ? id : (credential.kind !== "grant" && parent) || undefined;
  return {
    id,
    name,
    key,
    subject: subject ?? undefined,
    scope: narrower(scope, token.scope),
    until: until < Infinity ? until : null,
  };
}

export function insertCredential(
  db: Reading,
  fields: Pick<CredentialRow, "kind" | "name" | "scope"> & Partial<CredentialRow>,
) {
  const id = `${fields.kind}_${randomToken(6)}`;
  db.sql.put("credentials", { ...fields, id, created_at: db.now });
  return id;
}

export function requireCredential(sql: Sql, kind: CredentialKind, id: string): CredentialRow {
  const credential = sql.first<CredentialRow>(
    "SELECT * FROM credentials WHERE id = ? AND kind = ?",
    id,
    kind,
  );
  if (credential) return credential;
  throw new Refusal(
    "not_found",
    `There is no ${kind} ${quote(id)}. List the ${kind}s to see their ids.`,
  );
}

export function credentialView(credential: CredentialRow): CredentialView {
  return {
    id: credential.id,
    name: credential.name,
    scope: credential.scope,
    created_at: iso(credential.created_at),
    expires_at: iso(credential.expires_at),
    revoked_at: iso(credential.revoked_at),
    client: credential.client ?? undefined,
    key_id: credential.parent ?? undefined,
    subject: credential.subject ?? undefined,
  };
}

export function listCredentials({ sql }: Reading, kind: CredentialKind): CredentialView[] {
  return sql
    .all<CredentialRow>("SELECT * FROM credentials WHERE kind = ? ORDER BY created_at, id", kind)
    .map(credentialView);
}

/** Revoking a key revokes the grants that were made with it. */
export function revokeCredential(db: Reading, kind: CredentialKind, id: string): CredentialView {
  requireCredential(db.sql, kind, id);
  db.sql.run(
    "UPDATE credentials SET revoked_at = ?1 WHERE (id = ?2 OR parent = ?2) AND revoked_at IS NULL",
    db.now,
    id,
  );
  return credentialView(requireCredential(db.sql, kind, id));
}

/** Keys stay, so that a dead one can always be told why it is. */
export function dropEndedCredentials(sql: Sql, before: number): void {
  const ended = "SELECT id FROM credentials WHERE kind != 'key' AND expires_at < ?";
  sql.run(`DELETE FROM secrets WHERE credential IN (${ended})`, before);
  sql.run(`DELETE FROM credentials WHERE id IN (${ended})`, before);
}
