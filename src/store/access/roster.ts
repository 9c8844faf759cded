import { z } from "zod";
import { personOf, requireScope } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import {
  isMemberId,
  type MemberPage,
  type MemberPatch,
  type MemberView,
  type PageQuery,
} from "../../model/member.ts";
import { badArgument } from "../../model/parse.ts";
import { fold, quote } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cursors, fillPage } from "../paging.ts";
import { IN_LIST } from "../sql.ts";
import { audit } from "./audit.ts";
import { credentialsWhere, endCredentials, LIVE } from "./credentials.ts";
import { actorIdsOf, type Member, renameMember, requireMember } from "./members.ts";
import { keepingAnAdmin, requireAdmin } from "./permissions.ts";

// Listing members, and changing one.

/** Takes `me` as well as an id. */
export function memberMeant({ sql, actor }: Reading, id: string): Member {
  return requireMember(sql, (id === "me" && personOf(actor)) || id);
}

export function listMembers(db: Reading, query: PageQuery & { removed: boolean }): MemberPage {
  const { limit, removed } = query;
  const pages = cursors(db, ["members", removed], z.tuple([z.string(), z.string()]));
  const [afterName, afterId] = pages.read(query.cursor) ?? ["", ""];
  const rows = db.sql.all<Member>(
    `SELECT * FROM members WHERE (name_key, id) > (?, ?) AND (removed_at NOT NULL) = ? ORDER BY name_key, id LIMIT ${limit + 1}`,
    afterName,
    afterId,
    Number(removed),
  );
  const { items, last } = fillPage(rows, limit, (member) => memberView(db, member));
  return { members: items, next_cursor: last && pages.write([fold(last.name), last.id]) };
}

function memberView({ sql, actor, now }: Reading, member: Member): MemberView {
  const { id, name, scope, email, subject, erased_at } = member;
  const view = {
    id,
    name,
    scope,
    created_at: iso(member.created_at),
    removed_at: iso(member.removed_at),
  };
  if (erased_at !== null) return { ...view, erased: true };
  const isAdmin = actor.scope === "admin" && !actor.tools;
  if (!isAdmin && personOf(actor) !== id) return view;

  const lastUsed = sql.number(
    `SELECT max(at) FROM usage_times WHERE actor ${IN_LIST}`,
    JSON.stringify(actorIdsOf(sql, member, true)),
  );
  return {
    ...view,
    email: email ?? undefined,
    subject: subject ?? undefined,
    last_used_at: iso(lastUsed || null),
    credentials: credentialsWhere(sql, `${LIVE} AND member = ?2`, now, id),
  };
}

/** A member may change their own name. All else takes an admin. */
export function changeMember(
  db: Reading,
  id: string,
  { name, scope, removed }: MemberPatch,
): MemberView {
  const { sql, actor } = db;
  const isOwnName =
    scope === undefined && removed === undefined && (id === "me" || id === personOf(actor));
  if (!isOwnName) requireAdmin(actor, "Changing a member");
  if (actor.kind === "grant") requireScope(actor, "write", "Changing a name from an app");
  const member = memberMeant(db, id);
  if (member.subject !== null && (name ?? scope) !== undefined)
    throw new Refusal(
      "conflict",
      `The name and the scope of ${member.name} come from the vendor's login. Change them there.`,
    );
  if (member.removed_at !== null && (removed === undefined || member.subject === null))
    throw new Refusal("conflict", `${member.name} was removed. Invite them anew.`);

  if (name !== undefined && name !== member.name) {
    if (["me", "none"].includes(fold(name)) || isMemberId(fold(name)))
      throw badArgument(
        "name",
        `cannot be ${quote(name)}, which means something else as an assignee.`,
      );
    renameMember(sql, member, name);
    audit(db, "member.changed", member, { name });
  }
  if (scope !== undefined && scope !== member.scope) {
    keepingAnAdmin(db, member, () =>
      sql.run("UPDATE members SET scope = ? WHERE id = ?", scope, member.id),
    );
    // Only an admin may invite, so what a former one has handed out ends.
    if (scope !== "admin")
      endCredentials(
        db,
        sql.column<string>(
          "SELECT id FROM credentials WHERE member = ? AND kind = 'invitation'",
          member.id,
        ),
      );
    audit(db, "member.changed", member, { scope });
  }
  if (member.removed_at !== null) {
    // One who was erased comes back as a new member.
    const column = member.erased_at === null ? "removed_at" : "subject";
    sql.run(`UPDATE members SET ${column} = NULL WHERE id = ?`, member.id);
    audit(db, "member.changed", member, { removed: false });
  }
  return memberView(db, requireMember(sql, member.id));
}
