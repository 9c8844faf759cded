import type { CredentialView, NewKey, NewSecret } from "../../model/access.ts";
import { narrower, personOf, requireScope } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { DAY, LIMITS, MINUTE, SECOND } from "../../model/limits.ts";
import { badArgument } from "../../model/parse.ts";
import { quote } from "../../model/text.ts";
import { resolveMoment } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { earlierReply, keepReply } from "../replies.ts";
import { rememberAgent } from "../tasks/assignees.ts";
import { audit } from "./audit.ts";
import {
  type CredentialRow,
  credentialView,
  fieldsInheritedFrom,
  insertCredential,
  LIVE,
  lineageOf,
  requireCredential,
} from "./credentials.ts";
import { requireMember } from "./members.ts";
import { requireManaged, requireManager } from "./permissions.ts";

type Kind = "key" | "invitation";

const INVITATION_LIFETIME = 7 * DAY;
const LINK_LIFETIME = 60 * MINUTE;

/**
 * Gives a credential the secret. A secret is never stored, so a repeated request cannot be shown the
 * first one: it skips `prepare`, and its secret takes the place of the one whose reply was lost.
 */
function mint(
  db: Reading,
  kind: Kind,
  { secretHash, request }: NewSecret,
  prepare: () => string,
): CredentialView {
  const lost = request && earlierReply<{ id: string; secretHash: string }>(db, request);
  const credential = requireCredential(db.sql, kind, lost ? lost.id : prepare());
  const { id, revoked_at, expires_at } = credential;
  if (revoked_at !== null || (expires_at ?? Infinity) <= db.now) {
    throw new Refusal("conflict", `${id} is revoked or expired. Create a new ${kind}.`);
  }
  if (lost) db.sql.run("UPDATE secrets SET retired_at = ? WHERE hash = ?", db.now, lost.secretHash);
  db.sql.put("secrets", { hash: secretHash, credential: id });
  if (request) keepReply(db, request, { id, secretHash });
  return credentialView(db.sql, credential);
}

function insertAudited(
  db: Reading,
  fields: Pick<CredentialRow, "name" | "scope"> & Partial<CredentialRow> & { kind: Kind },
) {
  const { kind, name, scope, tools, invitee } = fields;
  const id = insertCredential(db, fields);
  if (kind === "key" && !fields.is_person) rememberAgent(db.sql, name);
  audit(
    db,
    `${kind}.created`,
    { id, name },
    { scope, tools: tools ? JSON.parse(tools) : undefined, member_id: invitee },
  );
  return id;
}

export function createCredential(db: Reading, kind: Kind, wanted: NewKey, secret: NewSecret) {
  const { name, scope, expires_at, tools } = wanted;
  const owner = requireManager(db.actor, kind);
  requireScope(db.actor, scope, `Making a ${scope} ${kind}`);
  return mint(db, kind, secret, () => {
    if (owner) requireRoomForKey(db, owner);
    const usual = kind === "invitation" ? db.now + INVITATION_LIFETIME : null;
    const expiry = expires_at ? resolveMoment(expires_at, db.now, db.settings.timezone) : usual;
    if (expiry !== null && expiry <= db.now) {
      throw badArgument("expires_at", `must be in the future; got ${quote(expires_at)}.`);
    }
    return insertAudited(db, {
      kind,
      name,
      scope,
      expires_at: expiry,
      tools: tools ? JSON.stringify(tools) : null,
    });
  });
}

function requireRoomForKey({ sql, now }: Reading, member: string): void {
  const count = sql.number(
    `SELECT count(*) FROM credentials WHERE ${LIVE} AND kind = 'key' AND member = ?2`,
    now,
    member,
  );
  if (count >= LIMITS.keysPerMember)
    throw new Refusal(
      "limit_exceeded",
      `A member who is not an admin may have ${LIMITS.keysPerMember} keys. Revoke one first.`,
    );
}

/** An invitation that stands for the calling key, and ends with it. */
export function createSignInLink(db: Reading, secretHash: string): void {
  if (!db.actor.key) throw new Refusal("forbidden", "Only a key can make a sign-in link.");
  const link = { ...fieldsInheritedFrom(db.actor), expires_at: db.now + LINK_LIFETIME };
  mint(db, "invitation", { secretHash }, () => insertAudited(db, { kind: "invitation", ...link }));
}

/** An invitation to be a member who is here already, for one who has lost every way into their account. */
export function createRecoveryLink(db: Reading, id: string, secret: NewSecret): CredentialView {
  requireManager(db.actor, "invitation");
  const { id: invitee, name, scope, subject, removed_at } = requireMember(db.sql, id);
  if (subject !== null)
    throw new Refusal("conflict", `${name} signs in through the vendor, and needs no link.`);
  if (removed_at !== null) throw new Refusal("conflict", `${name} was removed. Invite them anew.`);
  const link = { name, scope, invitee, expires_at: db.now + INVITATION_LIFETIME };
  return mint(db, "invitation", secret, () => insertAudited(db, { kind: "invitation", ...link }));
}

/** The key that a person allowed a program on their computer to have. It stands for them as the calling grant did. */
export function exchangeGrantForKey(db: Reading, secret: NewSecret): CredentialView {
  const { sql, actor, now } = db;
  return mint(db, "key", secret, () => {
    const grant = actor.kind === "grant" ? requireCredential(sql, "grant", actor.id) : undefined;
    if (!grant?.for_key)
      throw new Refusal(
        "forbidden",
        "Only an OAuth token that was authorized with for=key can be exchanged for a key, and only once.",
      );
    // The grant lasts just long enough for this request to be repeated.
    sql.run(
      "UPDATE credentials SET for_key = 0, expires_at = ?1, ends_at = ?1 WHERE id = ?2",
      now + MINUTE,
      grant.id,
    );
    const parent = grant.parent === null ? undefined : requireCredential(sql, "key", grant.parent);
    return insertAudited(db, {
      ...fieldsInheritedFrom(actor),
      kind: "key",
      client: grant.client,
      parent: grant.parent,
      expires_at: grant.ends_at ?? parent?.expires_at ?? null,
      // An admin key could make others, which would outlast the vendor's word.
      scope: actor.subject ? narrower(actor.scope, "write") : actor.scope,
    });
  });
}

export function rotateKey(db: Reading, id: string, graceSeconds: number, secret: NewSecret) {
  const { sql, actor } = db;
  const key = requireManaged(db, "key", id);
  requireScope(actor, key.scope, "Rotating that key");
  if (key.is_person && key.member !== personOf(actor))
    throw new Refusal(
      "forbidden",
      `That key acts as ${key.name}, so nobody else may rotate it. Revoke it instead.`,
    );
  return mint(db, "key", secret, () => {
    sql.run(
      "UPDATE secrets SET retired_at = ?1 WHERE credential = ?2 AND coalesce(retired_at > ?1, 1)",
      db.now + graceSeconds * SECOND,
      id,
    );
    const makers = new Set([...lineageOf(sql, id), ...lineageOf(sql, actor.id)]);
    sql.run(
      "UPDATE credentials SET rotated_by = ?, makers = ? WHERE id = ?",
      actor.member ?? null,
      JSON.stringify([...makers]),
      id,
    );
    audit(db, "key.rotated", key, { grace_seconds: graceSeconds });
    return id;
  });
}
