import { type Link, linkKey } from "../model/task-fields.ts";
import { byteLength } from "../model/text.ts";
import type { CredentialRow } from "./access/credentials.ts";
import { insertMember, type Member } from "./access/members.ts";
import { loadDocument } from "./documents/document.ts";
import { keepDisplaced, vacateName } from "./documents/names.ts";
import { outlineOfText, sectionText } from "./documents/sections.ts";
import { textAt } from "./documents/versions.ts";
import { entries } from "./log.ts";
import {
  ensureAnchor,
  linkedText,
  type OutlineReader,
  outlineReader,
  sectionFirstLinked,
} from "./spec/anchors.ts";
import { recordDrift, recordUnknownDrift, type Watcher } from "./spec/drift.ts";
import type { Sql } from "./sql.ts";
import { rememberAgent } from "./tasks/assignees.ts";
import { loadTask } from "./tasks/task.ts";
// An older format lacks some of what is now stored at each write. These work it out from the rest.

/** Runs after the migration from format 1, and after a restore. It changes nothing that is there already. */
export function upgradeFormat1(sql: Sql): void {
  const outlines = outlineReader(sql);
  anchorLinks(sql, outlines);
  nameCredentials(sql);
  replayNames(sql);

  const query = `SELECT claims.id, task, seen FROM tasks JOIN claims ON claims.id = claim WHERE seen != 'null'`;
  for (const { id, task, seen } of sql.all<{ id: number; task: number; seen: string }>(query)) {
    const versions: Record<string, number> = JSON.parse(seen);
    for (const link of loadTask(sql, task)?.docs ?? [])
      findDrift(sql, { id: task, claim: id }, link, versions[linkKey(link)], outlines);
    sql.run("UPDATE claims SET seen = 'null' WHERE id = ?", id);
  }
}

function anchorLinks(sql: Sql, outlines: OutlineReader): void {
  // In this order, each document is read once.
  const query = `SELECT tasks.id, value FROM tasks, json_each(docs) WHERE docs != '[]'
    ORDER BY value ->> 0, tasks.id`;
  let document: number | undefined;
  const anchored = new Set<string>();
  for (const { id, value } of sql.each<{ id: number; value: string }>(query)) {
    const link: Link = JSON.parse(value);
    const key = linkKey(link);
    sql.run("INSERT OR IGNORE INTO task_links VALUES (?, ?)", key, id);
    if (link[0] !== document) anchored.clear();
    document = link[0];
    if (!anchored.has(key)) ensureAnchor(sql, link, outlines);
    anchored.add(key);
  }
}

/** Finds in the log the names that documents have left, and the documents that were displaced. An export holds neither. */
function replayNames(sql: Sql): void {
  const where =
    "kind = 'document' AND action IN ('created', 'renamed', 'deleted', 'restored') ORDER BY seq DESC";
  const laterPaths = new Map<number, string>();
  const recreated = new Set<number>();
  for (const { item, action, version, at, undone_by, detail } of entries(sql, where)) {
    const document = loadDocument(sql, item);
    if (!document || document.purged_at) continue;
    const path = String(detail.fields?.doc_id?.[0] ?? laterPaths.get(item) ?? document.path);
    laterPaths.set(item, path);
    if (action === "renamed" || action === "deleted") vacateName(sql, path, version - 1);
    if (action === "created" && undone_by === null) recreated.add(item);
    if (action === "deleted" && recreated.delete(item)) {
      const bytes = byteLength(textAt(sql, document, version));
      keepDisplaced(sql, { document: item, version, path, bytes, deleted_at: at });
    }
  }
}

/** The log knows the credential behind each name that an agent gave. */
function nameCredentials(sql: Sql): void {
  const byAgents = "FROM log WHERE agent NOT NULL AND reverts IS NULL AND kind = 'task'";
  sql.run(`UPDATE notes SET credential = actor_name ${byAgents}
    AND notes.id = detail ->> 'note' AND author = agent AND credential IS NULL`);
  sql.run(`UPDATE tasks SET holder_credential = actor_name ${byAgents}
    AND seq = tasks.claim AND holder_credential IS NULL`);
  sql.run(`UPDATE tasks SET completed_by_credential = actor_name ${byAgents}
    AND item = tasks.id AND actor_id = completed_by_id AND agent = completed_by AND completed_by_credential IS NULL`);
}

/** A claim of format 1 holds the version of each document that its holder knows, or 0 for one in the trash. */
function findDrift(
  sql: Sql,
  task: Watcher,
  link: Link,
  seen: number | undefined,
  outlines: OutlineReader,
): void {
  const document = loadDocument(sql, link[0]);
  if (!document) return;
  if (seen === document.version && document.deleted_at === null) return;
  const part = linkKey(link);
  if (seen && (seen < document.oldest_version || document.purged_at)) {
    recordUnknownDrift(sql, task, part);
    return;
  }
  const then = seen ? outlineOfText(textAt(sql, document, seen)) : undefined;
  const section = then && sectionFirstLinked(then, link);
  const before = link[1] === undefined ? then?.text : then && section && sectionText(then, section);
  recordDrift(sql, [task], { part, before, after: linkedText(sql, link, outlines) });
}

/** Makes members of those who came in by invitation or through the vendor, in a workspace from before format 3. */
export function upgradeFormat2(sql: Sql): void {
  // An invitation was good for one grant. Two of one name may be two people, so they are not merged.
  const invited =
    "SELECT * FROM credentials WHERE kind = 'grant' AND parent IS NULL AND subject IS NULL";
  for (const { id, name, scope, created_at, revoked_at } of sql.all<CredentialRow>(invited)) {
    const member = insertMember(sql, { name, scope, created_at, removed_at: revoked_at });
    sql.run("UPDATE credentials SET member = ?, is_person = 1 WHERE id = ?", member.id, id);
  }

  // Their next token puts the name and the scope right.
  const users = `SELECT subject, name, scope, max(created_at) AS created_at FROM (
      SELECT subject, name, scope, created_at FROM credentials WHERE subject NOT NULL
      UNION ALL SELECT substr(actor_id, 6), actor_name, 'write', at FROM log WHERE actor_id GLOB 'user_*'
    ) GROUP BY subject`;
  for (const user of sql.all<Pick<Member, "subject" | "name" | "scope" | "created_at">>(users))
    insertMember(sql, user);
  sql.run(
    `UPDATE credentials SET member = members.id, is_person = 1 FROM members WHERE members.subject = credentials.subject`,
  );

  sql.run(`UPDATE notes SET author_id = actor_id FROM log
    WHERE kind = 'task' AND reverts IS NULL AND tool != 'import' AND notes.id = detail ->> 'note'`);
  const agents =
    "SELECT agent FROM log WHERE agent NOT NULL UNION SELECT name FROM credentials WHERE kind = 'key'";
  for (const agent of sql.column<string>(agents)) rememberAgent(sql, agent);
}
