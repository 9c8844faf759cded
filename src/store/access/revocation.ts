import type { CredentialKind, CredentialView } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import type { Reading } from "../context.ts";
import { sessionOnDevice } from "./actors.ts";
import { audit } from "./audit.ts";
import {
  credentialsWhere,
  credentialView,
  endCredentials,
  requireCredential,
} from "./credentials.ts";
import { memberOfAccount } from "./members.ts";
import { hasWayIn, requireAdmin, requireManaged, requireManager } from "./permissions.ts";

export function listCredentials({ sql, actor }: Reading, kind: CredentialKind): CredentialView[] {
  const owner = requireManager(actor, kind);
  return owner
    ? credentialsWhere(sql, "kind = ? AND member = ?", kind, owner)
    : credentialsWhere(sql, "kind = ?", kind);
}

/** Revoking a key revokes the grants that were made with it. The operator can always make another. */
export function revokeCredential(
  db: Reading,
  kind: CredentialKind,
  id: string,
  force = false,
): CredentialView {
  const { sql, actor } = db;
  const { revoked_at } = requireManaged(db, kind, id);
  const isGuarded = !force && actor.kind !== "operator" && hasWayIn(db);
  endCredentials(db, [id]);
  const view = credentialView(sql, requireCredential(sql, kind, id));
  if (isGuarded && !hasWayIn(db)) {
    throw new Refusal(
      "conflict",
      `This ${view.kind} is the last way for an admin to get into the workspace.`,
      {
        advice: "Make another admin key first, or repeat this with force=true.",
        reason: "last_way_in",
      },
    );
  }
  if (revoked_at === null)
    audit(db, `${view.kind}.revoked`, { id, name: view.client ?? view.name });
  return view;
}

export function revokeSubject(db: Reading, subject: string): string[] {
  requireAdmin(db.actor, "Managing grants");
  const ending = credentialsWhere(db.sql, "subject = ? AND revoked_at IS NULL", subject);
  const ids = ending.map(({ id }) => id);
  endCredentials(db, ids);
  for (const { id, kind, client, name } of ending)
    audit(db, `${kind}.revoked`, { id, name: client ?? name });
  return ids;
}

/** A browser or an app gives up its own grant. */
export function giveUpGrant(db: Reading, id: string): void {
  const [grant] = credentialsWhere(db.sql, "id = ? AND kind = 'grant' AND revoked_at IS NULL", id);
  if (!grant) return;
  endCredentials(db, [id]);
  const actor = { id, name: grant.name, member: grant.member_id };
  const action = grant.kind === "session" ? "session.signed_out" : "app.disconnected";
  audit({ ...db, actor }, action, { id, name: grant.device ?? grant.client });
}

/** A browser has been signed out of its account. */
export function endDevice(db: Reading, account: string, device: string): void {
  const member = memberOfAccount(db.sql, account);
  const session = member && sessionOnDevice(db.sql, member.id, device);
  if (session) giveUpGrant(db, session.id);
}
