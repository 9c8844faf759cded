import { personOf, type Scope } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { isMemberId } from "../../model/member.ts";
import { checksum, fold, quote, randomToken } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { IN_LIST, type Sql } from "../sql.ts";
import { audit } from "./audit.ts";

/** One person's place in the workspace. A removed member's row stays, as tasks and history point to it. */
export interface Member {
  id: string;
  name: string;
  scope: Scope;
  /** The id of their account's object. A vendor's user has a subject instead. */
  account: string | null;
  subject: string | null;
  email: string | null;
  /** The member whom their invitation came from. */
  invited_by: string | null;
  created_at: number;
  removed_at: number | null;
  erased_at: number | null;
}

type NewMember = Pick<Member, "name" | "scope" | "created_at"> & Partial<Member>;

export function insertMember(sql: Sql, fields: NewMember): Member {
  const id = `member_${randomToken(6)}`;
  bindAssignee(sql, fields.name);
  sql.put("members", { ...fields, id, name_key: fold(fields.name) });
  return requireMember(sql, id);
}

/** Finds a member by id, or a vendor's user by `user_<subject>` or by the subject alone. */
export function findMember(sql: Sql, id: string): Member | undefined {
  const byId = sql.first<Member>("SELECT * FROM members WHERE id = ?", id);
  return byId ?? memberOfSubject(sql, id.replace(/^user_/, "")) ?? memberOfSubject(sql, id);
}

export function requireMember(sql: Sql, id: string): Member {
  const member = findMember(sql, id);
  if (member) return member;
  throw new Refusal(
    "not_found",
    `There is no member ${quote(id)}. List the members to see their ids.`,
  );
}

/** The account's present membership, or else its latest. */
export function memberOfAccount(sql: Sql, account: string): Member | undefined {
  const query =
    "SELECT * FROM members WHERE account = ? ORDER BY removed_at NOT NULL, removed_at DESC LIMIT 1";
  return sql.first<Member>(query, account);
}

/** What is kept of an erased user's subject, in order to keep them out. No subject starts with a control character. */
export function erasedSubject(subject: string): string {
  return `\u0001${checksum(subject)} ${checksum(`${subject.length} ${subject}`)}`;
}

function memberOfSubject(sql: Sql, subject: string): Member | undefined {
  const query = "SELECT * FROM members WHERE subject = ?";
  return sql.first<Member>(query, subject) ?? sql.first<Member>(query, erasedSubject(subject));
}

/** A vendor's user becomes a member on their first call, and their row follows what the vendor says of them. */
export function vendorMember(
  sql: Sql,
  user: { subject: string; name: string; scope: Scope },
  now: number,
): Member {
  const { subject, name, scope } = user;
  return sql.atomically(() => {
    const member = memberOfSubject(sql, subject);
    if (!member) {
      const joined = insertMember(sql, { subject, name, scope, created_at: now });
      const actor = { id: `user_${subject}`, name, member: joined.id };
      audit({ sql, actor, now }, "member.joined", joined, { scope });
      return joined;
    }
    if (member.removed_at !== null) return member;
    if (scope !== member.scope)
      sql.run("UPDATE members SET scope = ? WHERE id = ?", scope, member.id);
    // A token without a name goes by its subject.
    if (name !== member.name && name !== subject) renameMember(sql, member, name);
    return requireMember(sql, member.id);
  });
}

export function renameMember(sql: Sql, member: Member, name: string): void {
  bindAssignee(sql, member.name);
  bindAssignee(sql, name);
  sql.run("UPDATE members SET name = ?, name_key = ? WHERE id = ?", name, fold(name), member.id);
}

/**
 * A task may be assigned to a bare name: by an import, or before that person joined. Before a member gives
 * up that name or comes to share it, such tasks are made theirs by id, in history too, so that undo still matches.
 */
export function bindAssignee(sql: Sql, name: string): void {
  const key = fold(name);
  const spellings = sql.column<string>(
    "SELECT DISTINCT assignee FROM tasks WHERE assignee_key = ?",
    key,
  );
  if (spellings.length === 0) return;
  const [member, namesake] = membersNamed(sql, name);
  if (!member || namesake || isKeyName(sql, name)) return;
  reassign(sql, spellings, member.id);
}

/** Puts a member's id in place of some bare names, wherever an assignee or one who is asked is stored. */
export function reassign(sql: Sql, names: string[], member: string): void {
  const list = JSON.stringify(names);
  sql.run(
    `UPDATE tasks SET assignee = ?1, assignee_key = ?1 WHERE assignee_key ${IN_LIST}`,
    member,
    JSON.stringify(names.map(fold)),
  );
  sql.run(
    `UPDATE tasks SET ask = ? WHERE lane IN ('waiting', 'review') AND ask ${IN_LIST}`,
    member,
    list,
  );
  const paths = ["assignee", "ask"].flatMap((name) => [
    `$.fields.${name}[0]`,
    `$.fields.${name}[1]`,
  ]);
  for (const path of paths)
    sql.run(
      `UPDATE log SET detail = json_set(detail, '${path}', ?) WHERE detail ->> '${path}' ${IN_LIST}`,
      member,
      list,
    );
}

/** Those who have not been removed. */
export function membersNamed(sql: Sql, name: string): Member[] {
  const query =
    "SELECT * FROM members WHERE name_key = ? AND removed_at IS NULL ORDER BY created_at";
  return sql.all<Member>(query, fold(name));
}

export function isKeyName(sql: Sql, name: string): boolean {
  const query =
    "SELECT name FROM credentials WHERE kind = 'key' AND revoked_at IS NULL AND NOT is_person";
  return sql.column<string>(query).some((other) => fold(other) === fold(name));
}

/** The ids by which history knows all that came from a member. With `asPerson`, their agents' keys are left out. */
export function actorIdsOf(sql: Sql, { id, subject }: Member, asPerson = false): string[] {
  const query = "SELECT id FROM credentials WHERE member = ? AND is_person >= ?";
  const ids = sql.column<string>(query, id, Number(asPerson));
  return subject === null ? [id, ...ids] : [id, `user_${subject}`, ...ids];
}

/** The ids by which history knows whoever is meant by `me` or a member's id. Returns nothing for any other name. */
export function actorIdsMeant({ sql, actor }: Reading, name: string): string[] | undefined {
  const id = fold(name) === "me" ? personOf(actor) : name;
  if (id === undefined) return [actor.id];
  const member = isMemberId(id) ? findMember(sql, id) : undefined;
  return member && actorIdsOf(sql, member, true);
}
