import { z } from "zod";
import type { ArchiveHeader, ArchiveRecord } from "../../model/archive.ts";
import { Refusal } from "../../model/failure.ts";
import { KINDS } from "../../model/item.ts";
import { followAllLoans } from "../claims/lending.ts";
import type { Reading, ToolUse, Writing } from "../context.ts";
import { readDelta } from "../documents/versions.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { lastSeq } from "../log.ts";
import { dropSummaryFrom } from "../log-summary.ts";
import { clearIndex } from "../search/index.ts";
import { partsOf, type Sql } from "../sql.ts";
import { inheritAll } from "../tasks/inheritance.ts";
import { countAllProgress } from "../tasks/progress.ts";
import { settleAll } from "../tasks/readiness.ts";
import { shownFields } from "../tasks/view.ts";
import { upgradeFormat1 } from "../upgrade.ts";
import { recordsOf } from "./archive.ts";
import { advanceJob, type Job, latestJob, requireJob, startJob } from "./jobs.ts";

const FORMAT = "docket";
const TABLES = [
  ...KINDS.flatMap((kind) => ITEM_KINDS[kind].archive.tables),
  "log",
  "log_summary",
  "restore_spool",
];

export function unfinishedRestore(sql: Sql): Job | undefined {
  return latestJob(sql, "format = ? AND finished_at IS NULL", FORMAT);
}

export function isEmpty(sql: Sql): boolean {
  return !sql.first("SELECT 1 FROM tasks UNION ALL SELECT 1 FROM documents LIMIT 1");
}

/** Returns whether this export has been restored here, and nothing has changed since. */
export function checkRestorable(sql: Sql, header: ArchiveHeader): boolean {
  const untouched = "fingerprint = ? AND finished_at AND through = ?";
  if (latestJob(sql, untouched, header.id, lastSeq(sql))) return true;
  if (isEmpty(sql)) return false;
  throw new Refusal(
    "conflict",
    "An export keeps its ids, so it restores only into a workspace that has never held a task or a document.",
    {
      advice:
        "Create a new workspace for it; or, to add its tasks here, export with format=csv and import that.",
      reason: "workspace_not_empty",
    },
  );
}

export function beginRestore(db: Reading, header: ArchiveHeader): number {
  db.sql.run("UPDATE pruned SET through = ?", header.pruned_through);
  return startJob(db, { format: FORMAT, fingerprint: header.id, total: null });
}

/** Keeps a batch out of sight until the whole file has come, and has matched its checksum. It is safe to repeat. */
export function spoolBatch(db: Reading, id: number, records: ArchiveRecord[], done: number) {
  const job = requireJob(db.sql, id);
  if (db.checkCall) checkEach(db.checkCall, records);
  for (const [part, json] of partsOf(JSON.stringify(records)).entries())
    db.sql.insertAll("restore_spool", [{ batch: done, part, json }]);
  advanceJob(db, job, { done });
}

/** Stores the first batch that was spooled. Returns whether there was one. */
export function storeSpooledBatch(db: Reading, id: number): boolean {
  const { sql } = db;
  const job = requireJob(sql, id);
  const batch = sql.number("SELECT min(batch) FROM restore_spool");
  if (!batch) return false;
  const query = "SELECT json FROM restore_spool WHERE batch = ? ORDER BY part";
  storeRecords(sql, JSON.parse(sql.column<string>(query, batch).join("")));
  sql.run("DELETE FROM restore_spool WHERE batch = ?", batch);
  advanceJob(db, job, {});
  return true;
}

/** A later line for an item replaces an earlier one. */
export function storeRecords(sql: Sql, records: ArchiveRecord[]): void {
  for (const kind of KINDS) ITEM_KINDS[kind].archive.restore(sql, records);
  const entries = recordsOf(records, "change").map((entry) => ({
    ...entry,
    detail: JSON.stringify(entry.detail),
  }));
  sql.insertAll("log", entries);
  if (entries.length > 0)
    dropSummaryFrom(
      sql,
      entries.reduce((first, { seq }) => Math.min(first, seq), Infinity),
    );
}

/** Each item stands for the call that would create it. */
function checkEach(checkCall: (use: ToolUse) => void, records: ArchiveRecord[]): void {
  const via = "import";
  for (const task of recordsOf(records, "task"))
    checkCall({
      tool: "create_task",
      args: shownFields(task, { link: () => undefined, assignee: (name) => name }),
      via,
    });
  for (const { path, text } of recordsOf(records, "document"))
    checkCall({ tool: "write_document", args: { doc_id: path, content: text }, via });
}

/** What no line can show by itself. Each query finds a fault. */
const FAULTS = {
  "a task whose parents are missing or form a cycle": `
    WITH RECURSIVE rooted(id) AS (
      SELECT id FROM tasks WHERE parent_id IS NULL
      UNION ALL SELECT tasks.id FROM rooted JOIN tasks ON parent_id = rooted.id
    ) SELECT 1 WHERE (SELECT count(*) FROM rooted) < (SELECT count(*) FROM tasks)`,
  "a blocker that is missing": "SELECT 1 FROM blockers WHERE blocker NOT IN (SELECT id FROM tasks)",
  "drift of a task that is missing": "SELECT 1 FROM drift WHERE task NOT IN (SELECT id FROM tasks)",
  "a note without its task": "SELECT 1 FROM notes WHERE task NOT IN (SELECT id FROM tasks)",
  "two documents of one name":
    "SELECT 1 FROM documents WHERE deleted_at IS NULL GROUP BY path_key HAVING count(*) > 1",
  "a task whose notes are missing":
    "SELECT 1 FROM tasks WHERE notes != (SELECT count(*) FROM notes WHERE task = tasks.id AND NOT removed)",
  "a link to a document that is missing": `
    SELECT 1 FROM tasks, json_each(docs) WHERE value ->> 0 NOT IN (SELECT id FROM documents)`,
  "a file whose parts are missing": `
    SELECT 1 FROM documents WHERE original IS NOT NULL AND original ->> 'bytes' != (
      SELECT total(length(data)) FROM originals
      WHERE document = documents.id AND version = original ->> 'version')
    UNION ALL SELECT 1 FROM originals GROUP BY document, version HAVING max(part) >= count(*)`,
  "a version that its document has not reached": `
    SELECT 1 FROM (SELECT document, version FROM deltas UNION SELECT document, version FROM originals) AS kept
    WHERE NOT EXISTS (SELECT 1 FROM documents WHERE id = document AND documents.version >= kept.version)`,
  "a claim from after its last change": `
    SELECT 1 FROM claims WHERE id > coalesce((SELECT max(seq) FROM log), (SELECT through FROM pruned))`,
  "an item that is both erased and kept": `
    SELECT 1 FROM documents WHERE (purged_at IS NULL) = (path = '')
    UNION ALL SELECT 1 FROM tasks WHERE purged_at IS NOT NULL AND deleted_at IS NULL`,
  "a change to an item that is missing": `
    SELECT 1 FROM log WHERE CASE kind WHEN 'task' THEN item NOT IN (SELECT id FROM tasks)
      ELSE item NOT IN (SELECT id FROM documents) END`,
  "an item whose history does not end at its version": `
    SELECT 1 FROM (SELECT id, version, last_entry, 'task' AS kind FROM tasks
      UNION ALL SELECT id, version, last_entry, 'document' FROM documents) AS own
    WHERE last_entry > (SELECT through FROM pruned) AND NOT EXISTS (SELECT 1 FROM log
      WHERE seq = last_entry AND item = id AND log.kind = own.kind AND log.version = own.version)`,
  "a change that does not follow the one before it": `
    SELECT 1 FROM log JOIN log AS earlier ON earlier.seq = log.previous
    WHERE (earlier.kind, earlier.item) != (log.kind, log.item) OR log.version <= earlier.version
      OR (log.version > earlier.version + 1 AND (log.kind = 'task' OR log.action = 'updated'))`,
};

const Splices = z.array(z.object({ at: z.int(), remove: z.int(), insert: z.string() }));

/** A delta's JSON may be spread over several lines, so it can be read only once all have come. */
function checkDeltas(sql: Sql): void {
  const query = "SELECT DISTINCT document, version FROM deltas";
  for (const { document, version } of sql.each<{ document: number; version: number }>(query)) {
    try {
      Splices.parse(readDelta(sql, document, version));
    } catch {
      const message = "The export holds a document whose history is damaged. Export again.";
      throw new Refusal("invalid_argument", message);
    }
  }
}

export function finishRestore(db: Writing, id: number): void {
  const { sql } = db;
  const job = requireJob(sql, id);
  for (const [fault, query] of Object.entries(FAULTS)) {
    if (sql.first(`${query} LIMIT 1`))
      throw new Refusal("invalid_argument", `The export holds ${fault}. Export again.`);
  }
  checkDeltas(sql);
  settleAll(sql);
  countAllProgress(sql);
  inheritAll(db);
  followAllLoans(db);
  upgradeFormat1(sql);
  // Drift that was accepted during the export has left its snapshot in it.
  sql.run("DELETE FROM snapshots WHERE digest NOT IN (SELECT was FROM drift)");
  // Restored history is not news.
  sql.run("UPDATE webhooks SET delivered_through = ?", lastSeq(sql));
  advanceJob(db, job, { finished_at: db.now });
}

/** Leaves the workspace as empty as it was. */
export function abandonRestore(sql: Sql, job: Job): void {
  for (const table of TABLES) sql.run(`DELETE FROM ${table}`);
  clearIndex(sql);
  sql.run("UPDATE pruned SET through = 0");
  sql.run("DELETE FROM jobs WHERE id = ?", job.id);
}
