import type { CredentialView, NewCredential, NewSecret } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { DAY, MINUTE, SECOND } from "../../model/limits.ts";
import { badArgument } from "../../model/parse.ts";
import { quote } from "../../model/text.ts";
import { resolveMoment } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { earlierReply, keepReply } from "../replies.ts";
import { credentialView, insertCredential, requireCredential } from "./credentials.ts";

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
  return credentialView(credential);
}

export function createCredential(
  db: Reading,
  kind: Kind,
  { name, scope, expires_at }: NewCredential,
  secret: NewSecret,
) {
  return mint(db, kind, secret, () => {
    const usual = kind === "invitation" ? db.now + INVITATION_LIFETIME : null;
    const expiry = expires_at ? resolveMoment(expires_at, db.now, db.settings.timezone) : usual;
    if (expiry !== null && expiry <= db.now) {
      throw badArgument("expires_at", `must be in the future; got ${quote(expires_at)}.`);
    }
    return insertCredential(db, { kind, name, scope, expires_at: expiry });
  });
}

/** An invitation that stands for the calling key, and ends with it. */
export function createSignInLink(db: Reading, secretHash: string): void {
  const { name, scope, key: parent } = db.actor;
  if (!parent) throw new Refusal("forbidden", "Only a key can make a sign-in link.");
  const link = {
    kind: "invitation",
    name,
    scope,
    parent,
    expires_at: db.now + LINK_LIFETIME,
  } as const;
  mint(db, "invitation", { secretHash }, () => insertCredential(db, link));
}

export function rotateKey(db: Reading, id: string, graceSeconds: number, secret: NewSecret) {
  return mint(db, "key", secret, () => {
    db.sql.run(
      "UPDATE secrets SET retired_at = ?1 WHERE credential = ?2 AND coalesce(retired_at > ?1, 1)",
      db.now + graceSeconds * SECOND,
      id,
    );
    return id;
  });
}
