import { narrower, type Scope, type SessionView, type SignIn } from "../../model/access.ts";
import { LIMITS, MINUTE } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { insertCredential, revokeCredential } from "./credentials.ts";

// The OAuth library keeps tokens in KV, which can lag. Whether a grant still holds is decided here.

export interface NewGrant {
  client: string;
  scope: Scope;
  /** For a grant that has nothing else to end with. */
  lifetime?: number | undefined;
}

/** A grant whose code is never exchanged is not worth listing for a month. */
const CODE_LIFETIME = 10 * MINUTE;

/** Grants an app what the signed-in actor has, or less. */
export function createGrant(db: Reading, signIn: SignIn, grant: NewGrant) {
  const { actor, now } = db;
  if (signIn.kind === "invitation") revokeCredential(db, "invitation", actor.id);
  const scope = narrower(actor.scope, grant.scope);
  const id = insertCredential(db, {
    kind: "grant",
    name: actor.name,
    scope,
    client: grant.client,
    parent: actor.key ?? null,
    subject: signIn.kind === "jwt" ? signIn.subject : null,
    expires_at: now + CODE_LIFETIME,
    ends_at: grant.lifetime === undefined ? null : now + grant.lifetime,
  });
  return { id, scope };
}

/** A grant to a browser, which holds its secret in a cookie. */
export function createSession(db: Reading, signIn: SignIn, secretHash: string, lifetime: number) {
  const { id } = createGrant(db, signIn, { client: "Console", scope: "admin", lifetime });
  db.sql.run("UPDATE credentials SET expires_at = ends_at WHERE id = ?", id);
  db.sql.put("secrets", { hash: secretHash, credential: id });
}

export function showSession({ actor, settings }: Reading): SessionView {
  const { id, name, scope, key } = actor;
  return {
    id,
    name,
    scope,
    workspace: {
      id: settings.id,
      name: settings.name,
      timezone: settings.timezone,
      created_at: settings.created_at,
    },
    manages_keys: scope === "admin" && key !== undefined,
    disabled_tools: settings.disabled_tools,
  };
}

/** The calling grant has been used to get a token. */
export function extendGrant(db: Reading): void {
  const query = "UPDATE credentials SET expires_at = min(?1, coalesce(ends_at, ?1)) WHERE id = ?2";
  db.sql.run(query, db.now + LIMITS.grantIdleMs, db.actor.id);
}

export function revokeSubject(db: Reading, subject: string): string[] {
  const query =
    "UPDATE credentials SET revoked_at = ? WHERE subject = ? AND revoked_at IS NULL RETURNING id";
  return db.sql.column<string>(query, db.now, subject);
}
