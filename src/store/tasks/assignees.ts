import { type Actor, personOf } from "../../model/access.ts";
import { isMemberId } from "../../model/member.ts";
import { didYouMean, fold, listSome, quote } from "../../model/text.ts";
import { findMember, membersNamed } from "../access/members.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";

// A task's assignee is stored as a member's id, so that it follows a change of name, or else as a bare name.

/** A longer list of names would make a notice slow to work out. */
const MOST_CANDIDATES = 2000;

export function assigneeName(sql: Sql, stored: string): string {
  if (!isMemberId(stored)) return stored;
  const [name = stored] = sql.column<string>("SELECT name FROM members WHERE id = ?", stored);
  return name;
}

/** Reads `me`, a member's id or a name. What is not clearly someone is stored as it was sent, with a notice. */
export function resolveAssignee(tx: Writing, name: string, role = "assignee"): string {
  const { sql, actor } = tx;
  if (fold(name) === "me") return personOf(actor) ?? actor.name;
  const byId = /^(member|user)_/.test(name) ? findMember(sql, name) : undefined;
  if (byId && byId.removed_at !== null)
    notify(tx, `The ${role} ${quote(byId.name)} was removed from this workspace.`);
  if (byId) return byId.id;

  const [member, ...namesakes] = membersNamed(sql, name);
  if (member && namesakes.length === 0) return member.id;
  if (member) {
    const ids = listSome(
      [member, ...namesakes].map(({ id }) => id),
      5,
    );
    notify(
      tx,
      `Several members are named ${quote(name)}, and this is now for all of them. To mean one, give their id: ${ids}.`,
    );
  } else if (!sql.first("SELECT 1 FROM agents WHERE name_key = ?", fold(name))) {
    const notice = `The ${role} ${quote(name)} is no member or known agent, and was stored as given.`;
    notify(tx, notice, () => didYouMean(name, knownNames(sql)));
  }
  return name;
}

/** A plan may give many tasks to one name, or name many strangers, so only a few notices are worked out. */
function notify({ change: { notices } }: Writing, notice: string, more = () => ""): void {
  if (notices.length < 3 && !notices.some((given) => given.startsWith(notice)))
    notices.push(notice + more());
}

function knownNames(sql: Sql): Set<string> {
  const members = sql.column<string>(
    `SELECT name FROM members WHERE removed_at IS NULL LIMIT ${MOST_CANDIDATES}`,
  );
  const agents = sql.column<string>(`SELECT name FROM agents LIMIT ${MOST_CANDIDATES}`);
  return new Set([...members, ...agents]);
}

/** Call with the name of an agent's new key, and with any name that an agent writes under. */
export function rememberAgent(sql: Sql, name: string): void {
  sql.run("INSERT OR IGNORE INTO agents VALUES (?, ?)", fold(name), name);
}

/** As much of an actor as says who `me` is. */
export type Caller = Pick<Actor, "name" | "member" | "isPerson">;
type Asking = { sql: Sql; actor: Caller };

/** The stored assignees, folded, that `me`, a member's id or a name stands for. A member has the tasks of their bare name too. */
export function assigneeKeysOf({ sql, actor }: Asking, name: string): string[] {
  const isMe = fold(name) === "me";
  const id = isMe ? personOf(actor) : name;
  const member = id && /^(member|user)_/.test(id) ? findMember(sql, id) : undefined;
  if (member) return [member.id, fold(member.name)];
  const key = fold(isMe ? actor.name : name);
  return [key, ...sql.column<string>("SELECT id FROM members WHERE name_key = ?", key)];
}

/** The same for the tasks that a caller may be handed: its own, and those of the name that it gives. */
export function claimableKeys(db: Asking, agent: string | undefined): string[] {
  const own = assigneeKeysOf(db, "me");
  return agent === undefined || fold(agent) === fold(db.actor.name)
    ? own
    : [...own, ...assigneeKeysOf(db, agent)];
}

/** An export holds no members, so it holds assignees by name. */
export function exportedAssignee(sql: Sql, stored: unknown): unknown {
  return typeof stored === "string" ? assigneeName(sql, stored) : stored;
}
