import type { Named } from "../../model/access.ts";
import type { Removal, RemovalOptions } from "../../model/member.ts";
import { taskId } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { IN_LIST } from "../sql.ts";
import { audit } from "./audit.ts";
import { credentialsWhere, endCredentials, LIVE, withDescendants } from "./credentials.ts";
import { eraseMember, notesBy } from "./erasure.ts";
import { actorIdsOf, bindAssignee } from "./members.ts";
import { keepingAnAdmin, requireAdmin } from "./permissions.ts";
import { memberMeant } from "./roster.ts";

/** Removes a member, and ends all that came from them. It can be repeated, also in order to erase them later. */
export function removeMember(db: Reading, id: string, { dry_run, erase }: RemovalOptions): Removal {
  const { sql, now } = db;
  requireAdmin(db.actor, "Removing a member");
  const member = memberMeant(db, id);
  const theirs = sql.column<string>(
    "SELECT id FROM credentials WHERE ? IN (member, invitee, rotated_by)",
    member.id,
  );
  const ending = withDescendants(sql, theirs);
  const actors = JSON.stringify([...actorIdsOf(sql, member), ...ending]);
  const held = `FROM tasks INDEXED BY tasks_by_lease WHERE lease_expires_at > ?
    AND (SELECT credential FROM claims WHERE claims.id = claim) ${IN_LIST}`;
  const removal: Removal = {
    member: { id: member.id, name: member.name },
    dry_run,
    ended: credentialsWhere(sql, `${LIVE} AND id ${IN_LIST}`, now, JSON.stringify(ending)),
    invited: sql.all<Named>(
      "SELECT id, name FROM members WHERE invited_by = ? AND removed_at IS NULL",
      member.id,
    ),
    open_tasks: sql.number(
      `SELECT count(*) FROM tasks WHERE assignee_key IN (?, ?) AND open_title NOT NULL`,
      member.id,
      fold(member.name),
    ),
    released_tasks: sql.column<number>(`SELECT id ${held}`, now, actors).map(taskId),
    erased_notes: erase ? notesBy(sql, member).length : undefined,
  };

  const endAccess = () => {
    keepingAnAdmin(db, member, () => {
      bindAssignee(sql, member.name);
      sql.run(
        "UPDATE members SET removed_at = coalesce(removed_at, ?) WHERE id = ?",
        now,
        member.id,
      );
      endCredentials(db, ending);
    });
  };
  if (dry_run) {
    sql.rehearse(endAccess);
    return removal;
  }
  endAccess();
  sql.run(
    `UPDATE tasks SET lease_expires_at = ? WHERE id IN (SELECT id ${held})`,
    now,
    now,
    actors,
  );
  if (member.removed_at === null)
    audit(db, "member.removed", member, {
      ended: removal.ended.map((credential) => credential.id),
    });
  if (erase && member.erased_at === null) {
    audit(db, "member.erased", member);
    eraseMember(db, member);
  }
  return removal;
}
