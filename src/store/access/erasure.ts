import { fold } from "../../model/text.ts";
import type { Reading } from "../context.ts";
import { forgetDeletedWords } from "../search/forget.ts";
import type { Sql } from "../sql.ts";
import { eraseNotes } from "../tasks/notes.ts";
import { CONSOLE } from "./credentials.ts";
import {
  actorIdsOf,
  erasedSubject,
  isKeyName,
  type Member,
  membersNamed,
  reassign,
} from "./members.ts";

// Takes a removed member's name, address and notes out of the workspace. What they did stays, under a
// name that is nobody's. What anyone wrote in a title, a description, a document or another's note is not read.

interface Erasure {
  sql: Sql;
  member: Member;
  /** What they are called from now on. */
  standIn: string;
  /** As JSON: the ids of all their credentials. */
  actors: string;
  /** The names that they have gone by, and that no other member has. */
  names: string[];
}

const OF_THEIRS = "IN (SELECT value FROM json_each(?1))";

export function eraseMember({ sql, now }: Reading, member: Member): void {
  const standIn = `Former member ${member.id.slice(-4)}`;
  const actors = JSON.stringify(actorIdsOf(sql, member));
  const erasure = { sql, member, standIn, actors, names: ownNames(sql, member) };
  eraseTheirNotes(erasure);
  eraseFromTasks(erasure);
  eraseFromHistory(erasure);
  eraseFromAccess(erasure);
  if (member.subject !== null) replaceActorId(sql, `user_${member.subject}`, member.id);
  sql.run(
    "UPDATE members SET name = ?, name_key = ?, email = NULL, account = NULL, subject = ?, erased_at = ? WHERE id = ?",
    standIn,
    fold(standIn),
    member.subject && erasedSubject(member.subject),
    now,
    member.id,
  );
  forgetDeletedWords(sql);
}

function ownNames(sql: Sql, member: Member): string[] {
  const asPerson = JSON.stringify(actorIdsOf(sql, member, true));
  const used = sql.column<string>(
    `SELECT actor_name FROM log WHERE actor_id ${OF_THEIRS}
     UNION SELECT actor_name FROM audit WHERE actor_id ${OF_THEIRS}
     UNION SELECT name FROM credentials WHERE id ${OF_THEIRS}`,
    asPerson,
  );
  const isAnothers = (name: string) =>
    membersNamed(sql, name).some(({ id }) => id !== member.id) || isKeyName(sql, name);
  return [...new Set([member.name, ...used])].filter((name) => !isAnothers(name));
}

/** A note that had outlived its history when members came is known only by its author's name, and its time. */
export function notesBy(sql: Sql, member: Member): { id: number; task: number; removed: number }[] {
  return sql.all(
    `SELECT id, task, removed FROM notes
     WHERE author_id ${OF_THEIRS} 
       OR (author_id IS NULL AND credential IS NULL AND at >= ?3 AND author IN (SELECT value FROM json_each(?2)))`,
    JSON.stringify(actorIdsOf(sql, member)),
    JSON.stringify(ownNames(sql, member)),
    member.created_at,
  );
}

function eraseTheirNotes({ sql, member, standIn, names }: Erasure): void {
  for (const { id, task, removed } of notesBy(sql, member)) {
    eraseNotes(sql, "id = ?", id);
    if (!removed) sql.run("UPDATE tasks SET notes = notes - 1 WHERE id = ?", task);
  }
  sql.run(
    `UPDATE notes SET credential = ?2 WHERE author_id IS NULL AND credential ${OF_THEIRS}`,
    JSON.stringify(names),
    standIn,
  );
}

function eraseFromTasks({ sql, member, standIn, actors, names }: Erasure): void {
  const spellings = sql.column<string>(
    `SELECT DISTINCT assignee FROM tasks WHERE assignee_key ${OF_THEIRS}`,
    JSON.stringify(names.map(fold)),
  );
  reassign(sql, [...names, ...spellings], member.id);
  sql.run(
    `UPDATE tasks SET completed_by = ?2, completed_by_key = lower(?2), completed_by_credential = NULL WHERE completed_by_id ${OF_THEIRS}`,
    actors,
    standIn,
  );
  sql.run(
    `UPDATE tasks SET holder = ?2, holder_credential = NULL WHERE claim IN (SELECT id FROM claims WHERE credential ${OF_THEIRS})`,
    actors,
    standIn,
  );
  sql.run(
    `DELETE FROM give_backs WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(agent, value || ' ') = 1)`,
    actors,
  );
  sql.run(
    `UPDATE tasks SET first_for = NULL, first_until = NULL WHERE substr(first_for, 1, instr(first_for, ' ') - 1) ${OF_THEIRS}`,
    actors,
  );
  sql.run("DELETE FROM mentions WHERE member = ?", member.id);
  sql.run(`DELETE FROM updates WHERE author_id ${OF_THEIRS}`, actors);
  sql.run(`UPDATE claims SET agent = NULL WHERE credential ${OF_THEIRS}`, actors);
}

function eraseFromHistory({ sql, member, standIn, actors, names }: Erasure): void {
  const others = sql.column<string>(
    `SELECT actor_name FROM log WHERE actor_id ${OF_THEIRS} UNION SELECT agent FROM log WHERE actor_id ${OF_THEIRS} AND agent NOT NULL
     UNION SELECT name FROM credentials WHERE kind = 'key' AND id ${OF_THEIRS}`,
    actors,
  );
  // These hold prose, in which a name cannot be told from the words around it.
  for (const name of new Set([member.name, ...names, ...others])) {
    sql.run("UPDATE claims SET ended_how = 'someone ended it' WHERE instr(ended_how, ?)", name);
    sql.run(
      "UPDATE updates SET text = 'assignee was changed.' WHERE kind = 'assignee' AND instr(text, ?)",
      name,
    );
    sql.run(
      "UPDATE replies SET result = NULL WHERE instr(result, ?)",
      JSON.stringify(name).slice(1, -1),
    );
  }
  sql.run(`DELETE FROM agents WHERE name ${OF_THEIRS}`, JSON.stringify([...names, ...others]));
  sql.run(`DELETE FROM replies WHERE credential ${OF_THEIRS}`, actors);
  for (const table of ["log", "log_summary"]) {
    const query = `UPDATE ${table} SET actor_name = ?2, agent = NULL WHERE actor_id ${OF_THEIRS}`;
    sql.run(query, actors, standIn);
  }
  sql.run(
    `UPDATE log SET detail = json_set(detail, '$.was_completed.completed_by', ?2, '$.was_completed.completed_by_credential', NULL)
     WHERE detail ->> '$.was_completed.completed_by_id' ${OF_THEIRS}`,
    actors,
    standIn,
  );
}

function eraseFromAccess({ sql, member, standIn, actors }: Erasure): void {
  // The invitations that they made name other people. The one that admitted them names them.
  const naming = sql.column<string>(
    "SELECT id FROM credentials WHERE invitee = ?1 OR (member = ?1 AND (kind != 'invitation' OR parent NOT NULL))",
    member.id,
  );
  const targets = JSON.stringify([member.id, ...naming]);
  sql.run(
    `UPDATE credentials SET name = ?2, subject = NULL, device_label = NULL,
       client = iif(coalesce(client, '${CONSOLE}') = '${CONSOLE}', client, 'An app') WHERE id ${OF_THEIRS}`,
    targets,
    standIn,
  );
  sql.run(
    `UPDATE audit SET target_name = ?2, details = json_remove(details, '$.name', '$.device') WHERE target ${OF_THEIRS}`,
    targets,
    standIn,
  );
  sql.run(`UPDATE audit SET actor_name = ?2 WHERE actor_id ${OF_THEIRS}`, actors, standIn);
  sql.run(`DELETE FROM subscriptions WHERE credential ${OF_THEIRS}`, actors);
  sql.run(`DELETE FROM usage_times WHERE actor ${OF_THEIRS}`, actors);
}

const ACTOR_COLUMNS = [
  ["log", "actor_id"],
  ["log_summary", "actor_id"],
  ["audit", "actor_id"],
  ["tasks", "completed_by_id"],
  ["claims", "credential"],
  ["jobs", "credential"],
];

/** A vendor's subject may itself be an address. */
function replaceActorId(sql: Sql, from: string, to: string): void {
  for (const [table, column] of ACTOR_COLUMNS)
    sql.run(`UPDATE ${table} SET ${column} = ? WHERE ${column} = ?`, to, from);
  for (const [table, column] of [
    ["tasks", "authors"],
    ["credentials", "makers"],
    ["usage", "credentials"],
  ]) {
    const query = `UPDATE ${table} SET ${column} = replace(${column}, ?1, ?2) WHERE instr(${column}, ?1)`;
    sql.run(query, JSON.stringify(from), JSON.stringify(to));
  }
  const path = "'$.was_completed.completed_by_id'";
  sql.run(
    `UPDATE log SET detail = json_set(detail, ${path}, ?) WHERE detail ->> ${path} = ?`,
    to,
    from,
  );
  sql.run("UPDATE replies SET result = NULL WHERE instr(result, ?)", JSON.stringify(from));
  sql.run("DELETE FROM undo_progress WHERE instr(request, ?)", from);
}

/** An export compares this from page to page, as an erasure changes lines that it may have sent. */
export function erasureCount(sql: Sql): number {
  return sql.number("SELECT count(*) FROM members WHERE erased_at NOT NULL");
}
