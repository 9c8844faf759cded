import { isMemberId } from "../../model/member.ts";
import type { Writing } from "../context.ts";
import { loadDocument } from "../documents/document.ts";
import { emptyDocument } from "../documents/trash.ts";
import { forgetDeletedWords } from "../search/forget.ts";
import type { Sql } from "../sql.ts";
import { inheritAll } from "../tasks/inheritance.ts";
import { loadTask } from "../tasks/task.ts";
import { emptyTask } from "../tasks/trash.ts";

/** Takes out of a template's tasks and documents all that tells of its past, or of its people. */
export function forgetPast(tx: Writing): void {
  const { sql, now } = tx;
  emptyTrash(sql, now);
  sql.run(
    `UPDATE tasks SET status = 'pending', waiting_for = NULL, ask = NULL
     WHERE status = 'waiting' OR (status = 'in_progress' AND claim NOT NULL)`,
  );
  sql.run(
    `UPDATE tasks SET claim = NULL, holder = NULL, holder_credential = NULL, lease_expires_at = NULL, lapses = 0,
       completed_by = NULL, completed_by_id = NULL, completed_by_key = NULL, completed_by_credential = NULL,
       authors = '{}', first_for = NULL, first_until = NULL, evidence = '[]', rejections = 0,
       notes = 0, last_entry = 0, created_at = ?1, updated_at = ?1`,
    now,
  );
  const assignees = sql.column<string>(
    "SELECT DISTINCT assignee FROM tasks WHERE assignee NOT NULL",
  );
  for (const member of assignees.filter(isMemberId))
    sql.run("UPDATE tasks SET assignee = NULL, assignee_key = NULL WHERE assignee = ?", member);

  sql.run(
    "UPDATE documents SET oldest_version = version, last_entry = 0, created_at = ?1, updated_at = ?1",
    now,
  );
  sql.run(
    `DELETE FROM originals WHERE version IS NOT
       (SELECT original ->> 'version' FROM documents WHERE id = document)`,
  );
  forgetDeletedWords(sql);
  // The new workspace may be in another time zone.
  inheritAll(tx);
}

function emptyTrash(sql: Sql, now: number): void {
  const inTrash = (table: string) =>
    sql.column<number>(`SELECT id FROM ${table} WHERE deleted_at NOT NULL AND purged_at IS NULL`);
  for (const id of inTrash("tasks")) {
    const task = loadTask(sql, id);
    if (task) emptyTask(sql, task, now);
  }
  for (const id of inTrash("documents")) {
    const document = loadDocument(sql, id);
    if (document) emptyDocument(sql, document, now);
  }
}
