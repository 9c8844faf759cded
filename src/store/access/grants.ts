import {
  narrower,
  personOf,
  type Scope,
  type SessionView,
  type SignIn,
  type Visitor,
} from "../../model/access.ts";
import { LIMITS, MINUTE } from "../../model/limits.ts";
import type { Reading } from "../context.ts";
import { sessionOnDevice } from "./actors.ts";
import { admit, needsAccount } from "./admission.ts";
import { audit } from "./audit.ts";
import {
  CONSOLE,
  type CredentialRow,
  endCredentials,
  fieldsInheritedFrom,
  insertCredential,
} from "./credentials.ts";
import { isSignedInMember, managesKeys } from "./permissions.ts";

// The OAuth library keeps tokens in KV, which can lag. Whether a grant still holds is decided here.

export interface NewGrant {
  client: string;
  scope: Scope;
  /** For a grant that has nothing else to end with. */
  lifetime?: number | undefined;
  /** Names the consent. Giving the same one again makes no second grant. */
  request?: string;
  /** The app may exchange the grant for a key. */
  forKey?: boolean;
}

/** A new grant expires this soon, unless its app exchanges the code for a token. See `extendGrant`. */
const CODE_LIFETIME = 10 * MINUTE;

/** Grants an app what the signed-in actor has, or less. `isConnected` says that an earlier try has done it all. */
export function createGrant(outer: Reading, signIn: SignIn, grant: NewGrant, visitor?: Visitor) {
  const { sql, now } = outer;
  const { client, lifetime, request = null } = grant;
  const earlier = sql.first<CredentialRow>(
    "SELECT * FROM credentials WHERE request = ? AND kind = 'grant'",
    request,
  );
  if (earlier)
    return {
      id: earlier.id,
      scope: earlier.scope,
      isConnected: earlier.expires_at !== earlier.created_at + CODE_LIFETIME,
    };

  const db = admit(outer, signIn, visitor);
  const { actor } = db;
  const scope = narrower(actor.scope, grant.scope);
  // What comes from a session of the vendor's user lasts no longer than that session.
  const endsAt = actor.subject === undefined ? null : actor.until;
  const id = insertCredential(db, {
    ...fieldsInheritedFrom(actor),
    kind: "grant",
    scope,
    client,
    request,
    for_key: Number(grant.forKey === true),
    expires_at: now + CODE_LIFETIME,
    ends_at: lifetime === undefined ? endsAt : now + lifetime,
  });
  audit(db, "app.connected", { id, name: client }, { scope, method: methodOf(signIn) });
  return { id, scope, isConnected: false };
}

export interface Browser {
  label: string;
  /** Set if it is signed in to an account. */
  visitor?: Visitor | undefined;
}

/** A grant to a browser, which holds its secret in a cookie. A member has one for each browser, which is renewed. */
export function createSession(
  outer: Reading,
  signIn: SignIn,
  secretHash: string,
  lifetime: number,
  browser?: Browser,
): void {
  const db = admit(outer, signIn, browser?.visitor);
  const { sql, actor, now } = db;
  const member = personOf(actor);
  const device = member && browser?.visitor?.device;
  const earlier = device ? sessionOnDevice(sql, member, device) : undefined;
  const expiry = { expires_at: now + lifetime, ends_at: now + lifetime };
  if (earlier && signIn.kind === "member") {
    sql.run(
      "UPDATE credentials SET expires_at = ?1, ends_at = ?1 WHERE id = ?2",
      expiry.expires_at,
      earlier.id,
    );
    sql.put("secrets", { hash: secretHash, credential: earlier.id });
    return;
  }

  if (earlier) endCredentials(db, [earlier.id]);
  const id = insertCredential(db, {
    ...fieldsInheritedFrom(actor),
    ...expiry,
    kind: "grant",
    client: CONSOLE,
    // A member's own browser follows their scope, up as well as down.
    scope: device ? "admin" : actor.scope,
    device: device ?? null,
    device_label: browser?.label ?? null,
  });
  sql.put("secrets", { hash: secretHash, credential: id });
  audit(db, "session.signed_in", { id, name: browser?.label }, { method: methodOf(signIn) });
}

function methodOf(signIn: SignIn): string {
  if (signIn.kind === "member") return signIn.visitor.method;
  return signIn.kind === "jwt" ? "vendor" : signIn.kind;
}

export function showSession(db: Reading): SessionView {
  const { actor, settings } = db;
  const { id, name, scope, tools } = actor;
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
    manages_keys: managesKeys(actor),
    makes_keys: managesKeys(actor) || isSignedInMember(actor),
    disabled_tools: settings.disabled_tools,
    tools,
    key_id: actor.key,
    member_id: personOf(actor),
    needs_account: needsAccount(db) || undefined,
  };
}

/** Moves the expiry of the calling grant on, as it has been used to get a token. */
export function extendGrant(db: Reading): void {
  const query = "UPDATE credentials SET expires_at = min(?1, coalesce(ends_at, ?1)) WHERE id = ?2";
  db.sql.run(query, db.now + LIMITS.grantIdleMs, db.actor.id);
}
