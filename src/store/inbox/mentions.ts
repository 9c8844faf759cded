import { personOf } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { keyOf, taskRef } from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import { fold } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";

// A note mentions a member as `@Ana Silva`, or as `@ana` if no other member has that first name.

/** An `@` that is not part of an address or a path, and the word after it. */
const MENTION = /(?<![\p{L}\p{N}/])@([\p{L}\p{N}]+)/gu;
const MOST_MENTIONS = 20;

type Named = { id: string; name: string; name_key: string };

export function membersMentioned(sql: Sql, text: string): Named[] {
  const mentioned = new Map<string, Named>();
  for (const { 1: word = "", index } of text.matchAll(MENTION).take(MOST_MENTIONS)) {
    const rest = fold(text.slice(index + 1, index + 2 + LIMITS.nameCharacters));
    const candidates = sql.all<Named>(
      "SELECT id, name, name_key FROM members WHERE name_key >= ?1 AND name_key < ?1 || char(1114111) AND removed_at IS NULL LIMIT 200",
      fold(word),
    );
    const whole = candidates.filter(({ name_key }) => startsWithWord(rest, name_key));
    const longest = Math.max(...whole.map(({ name_key }) => name_key.length));
    const byFirstName = candidates.filter(({ name_key }) => startsWithWord(name_key, fold(word)));
    const meant =
      whole.length > 0
        ? whole.filter(({ name_key }) => name_key.length === longest)
        : byFirstName.length === 1
          ? byFirstName
          : [];
    for (const member of meant) mentioned.set(member.id, member);
  }
  return [...mentioned.values()];
}

function startsWithWord(text: string, start: string): boolean {
  return text.startsWith(start) && !/^[\p{L}\p{N}]/u.test(text.slice(start.length));
}

/** Call with each new note. It is a reply to whatever mentioned its writer on that task. Returns true if it mentions anyone. */
export function recordMentions(
  { sql, actor }: Writing,
  task: number,
  note: number,
  text: string,
): true | undefined {
  const writer = personOf(actor);
  if (writer && actor.kind === "session")
    sql.run(
      "DELETE FROM mentions WHERE member = ? AND (SELECT task FROM notes WHERE id = note) = ?",
      writer,
      task,
    );
  const members = text.includes("@") ? membersMentioned(sql, text) : [];
  sql.insertAll(
    "mentions",
    members.map(({ id }) => ({ note, member: id })),
  );
  return members.length > 0 || undefined;
}

export function dismissMention({ sql, actor, change }: Writing, note: number): void {
  const [task] = sql.column<number>("SELECT task FROM notes WHERE id = ?", note);
  if (task === undefined)
    throw new Refusal("not_found", "There is no such note. GET /v1/inbox shows the ids.");
  sql.run("DELETE FROM mentions WHERE note = ? AND member = ?", note, personOf(actor) ?? "");
  // The member's other tabs hear of it.
  change.touched.add(keyOf(taskRef(task)));
}
