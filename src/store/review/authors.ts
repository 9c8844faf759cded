import type { Actor } from "../../model/access.ts";
import { lineageOf } from "../access/credentials.ts";
import type { Reading } from "../context.ts";
import { type Clause, clause, type Sql } from "../sql.ts";
import type { TaskSummary } from "../tasks/task.ts";

// An author of a task is a credential that has held it or submitted it, and any that came from such a one.
// The name that an agent gives itself plays no part.

/** As much of an actor as decides what it may review. */
export type Reviewer = Pick<Actor, "id" | "kind" | "member" | "subject" | "isPerson">;

/** The credentials behind a reviewer. Each counts for the tasks of which it was an author by that time. */
export type Origins = Record<string, number>;

const ALWAYS = Number.MAX_SAFE_INTEGER;

export function isInConsole({ kind, isPerson }: Reviewer): boolean {
  return kind === "session" && isPerson === true;
}

/** A task's authors, with the caller among them. A session or an app does the work of the key or the user behind it. */
export function withAuthor(
  { sql, actor, now }: Reading,
  task: TaskSummary,
): TaskSummary["authors"] {
  if (Object.hasOwn(task.authors, actor.id)) return task.authors;
  const [key] = sql.column<string | null>("SELECT parent FROM credentials WHERE id = ?", actor.id);
  const ids = [
    actor.id,
    key,
    actor.subject && `user_${actor.subject}`,
    isInConsole(actor) && actor.member,
  ];
  const added = ids.filter((id) => typeof id === "string").map((id) => [id, now]);
  return { ...Object.fromEntries(added), ...task.authors };
}

export function originsOf(sql: Sql, { id, member, subject }: Reviewer): Origins {
  const origins: Origins = {};
  // Whoever makes an invitation could follow it, so a member who is invited once the work has begun is no
  // check on it. One who came by a key's sign-in link is that key's holder.
  const invitations = member
    ? sql.all<{ id: string; parent: string | null; created_at: number }>(
        "SELECT id, parent, created_at FROM credentials WHERE invitee = ? AND revoked_at NOT NULL",
        member,
      )
    : [];
  for (const invitation of invitations) {
    const until = invitation.parent ? ALWAYS : invitation.created_at;
    for (const maker of lineageOf(sql, invitation.id))
      origins[maker] = Math.max(origins[maker] ?? 0, until);
  }
  for (const own of [...lineageOf(sql, id), member, subject && `user_${subject}`])
    if (own) origins[own] = ALWAYS;
  return origins;
}

export function isAmong(authors: TaskSummary["authors"], origins: Origins): boolean {
  return Object.entries(authors).some(([id, since]) => since <= (origins[id] ?? -1));
}

export function isAuthor({ sql, actor }: Reading, { authors }: TaskSummary): boolean {
  return Object.keys(authors).length > 0 && isAmong(authors, originsOf(sql, actor));
}

/** Tests for the tasks of which a reviewer is no author. */
export function notAuthoredBy(sql: Sql, reviewer: Reviewer): Clause {
  const test = `(SELECT 1 FROM json_each(authors) AS author JOIN json_each(?) AS origin
    ON author.key = origin.key AND author.value <= origin.value) IS NULL`;
  return clause(test, JSON.stringify(originsOf(sql, reviewer)));
}
