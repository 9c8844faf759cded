import type { RetryKey } from "../../model/access.ts";
import {
  type BatchResult,
  type ImportBatch,
  type ImportedTask,
  type ImportPlan,
  sourceIdOf,
} from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import { BLANK, FIELD_NAMES, type Fields } from "../../model/task-fields.ts";
import { withOffset } from "../../model/time.ts";
import type { Reading, Writing } from "../context.ts";
import { earlierReply, keepReply } from "../replies.ts";
import type { Sql } from "../sql.ts";
import { nextTaskId } from "../tasks/save.ts";
import { namesIn, shownFields } from "../tasks/view.ts";
import { importKeyOf } from "./import-records.ts";
import { advanceJob, type Job, latestJob, requireJob, startJob } from "./jobs.ts";
import { Links, type RowLinks } from "./links.ts";
import { type Match, Matcher } from "./matching.ts";
import { applyMerge, dropRefusedEdits, planMerge } from "./merge.ts";
import { createAll, createChecked, type NewTask } from "./new-tasks.ts";
import { Preview } from "./preview.ts";
import { statedFields } from "./stated-fields.ts";

/** A task keeps its number from the file only below this, so that enough ids are left for later tasks. */
const HIGHEST_KEPT_ID = 1e9;

/** Starts a job, or takes up the caller's unfinished one for the same file, so that it is one change. */
function jobForFile(db: Reading, { format, fingerprint, total }: ImportPlan): number {
  const unfinished = "fingerprint = ? AND credential = ? AND finished_at IS NULL";
  const job = latestJob(db.sql, unfinished, fingerprint, db.actor.id);
  return job?.id ?? startJob(db, { format, fingerprint, total });
}

/**
 * Returns the job of an import. The repeat of a request gets the same one even if that is finished, as
 * a crash can come between the last batch and the storing of the reply.
 */
export function beginImport(db: Reading, plan: ImportPlan, request?: RetryKey): number {
  if (!request) return jobForFile(db, plan);
  const start = { ...request, key: `${request.key}\n${request.fingerprint}` };
  const earlier = earlierReply<number>(db, start);
  if (earlier && latestJob(db.sql, "id = ?", earlier)) return earlier;
  const job = jobForFile(db, plan);
  keepReply(db, start, job);
  return job;
}

/** Safe to repeat: a task is known by its key, and is counted by what this job did to it. */
export function importBatch(tx: Writing, batch: ImportBatch): BatchResult {
  const job = batch.job === undefined ? undefined : requireJob(tx.sql, batch.job);
  tx.change.id = job?.change ?? undefined;
  const importer = new BatchImporter(tx, batch, job);
  for (const row of batch.tasks) importer.importRow(row);
  importer.flush();

  if (job) {
    const done = Math.max(job.done, batch.offset + batch.tasks.length);
    const finished_at = done === job.total ? tx.now : null;
    const tangled = Number(importer.mayFormCycle);
    advanceJob(tx, job, { change: tx.change.id ?? null, done, finished_at, tangled });
  }
  const own = importer.matcher.ownSheet.isOwn;
  return { ...importer.result, own, change: tx.change.id, preview: importer.preview?.result };
}

/** Whether anyone else has written a task with links since the job's last step. */
function linkedMeanwhile(sql: Sql, job: Job): boolean {
  const query = `SELECT 1 FROM log CROSS JOIN tasks ON kind = 'task' AND tasks.id = item
    WHERE seq > ? AND (parent_id NOT NULL OR blocked_by != '[]') LIMIT 1`;
  return sql.first(query, job.through) !== undefined;
}

/** Imports the rows of one batch. New tasks are gathered, and stored together by `flush`. */
class BatchImporter {
  readonly result: Omit<BatchResult, "change" | "own" | "preview"> = {
    created: 0,
    updated: 0,
    unchanged: 0,
    ids: [],
    warnings: [],
  };
  readonly matcher: Matcher;
  /** Only a dry run has one. */
  readonly preview: Preview | undefined;
  /** The file's tasks may have links that the file does not, so its own links must be checked for cycles. */
  mayFormCycle: boolean;
  readonly #tx: Writing;
  readonly #plan: ImportPlan;
  readonly #job: Job | undefined;
  readonly #links: Links;
  readonly #offset: number;
  readonly #keepsIds: boolean;
  readonly #firstFreeId: number;
  #nextId: number;
  #newTasks: NewTask[] = [];

  constructor(tx: Writing, batch: ImportBatch, job: Job | undefined) {
    const { plan, tasks, offset } = batch;
    this.#tx = tx;
    this.#plan = plan;
    this.#job = job;
    this.#offset = offset;
    this.#firstFreeId = nextTaskId(tx.sql);
    this.#nextId = this.#firstFreeId;
    this.#keepsIds = job ? job.keeps_ids === 1 : this.#firstFreeId === 1;
    this.mayFormCycle = job !== undefined && (job.tangled === 1 || linkedMeanwhile(tx.sql, job));
    this.matcher = new Matcher(tx.sql, plan, tasks, {
      isOwnSheet: batch.own,
      matched: batch.namesakes,
    });
    this.preview = job ? undefined : new Preview(tx.sql, offset === 0);
    this.#links = new Links(tx.sql, batch, this.matcher.ownSheet.isOwn);
  }

  importRow(row: ImportedTask): void {
    const links = this.#links.of(row);
    const match = this.matcher.find(row, links.place, (message) => this.#warn(row, message));
    for (const message of links.warnings) this.#warn(row, message);
    this.mayFormCycle ||= this.#links.leftFile;
    const id = match ? this.#update(row, links, match) : this.#create(row, links);
    this.#links.learn(row.key, id, Boolean(match?.task.deleted_at));
    this.result.ids.push(id);
  }

  flush(): void {
    createAll(this.#tx, this.#newTasks);
    this.#newTasks = [];
  }

  #create(row: ImportedTask, links: RowLinks): number {
    const fields = { ...BLANK, ...this.#fieldsOf(row, links) };
    this.#checkCall("create_task", fields);
    this.result.created++;
    const id = this.#newId(row);
    const source_id = row.own?.source_id ?? sourceIdOf(row.key, id);
    if (this.preview) {
      // A task that only a dry run has made gets a negative id, which no stored task has.
      const standIn = -(this.#offset + this.result.ids.length + 1);
      this.preview.created(row, standIn, fields, source_id);
      return standIn;
    }

    const newTask = { id, source_id, ...importKeyOf(this.#plan, row), row, fields };
    // Nothing waits for a new task but its parent, so only one with blockers too can close a cycle.
    if (this.mayFormCycle && fields.parent_id && fields.blocked_by.length > 0) {
      this.flush();
      if (!createChecked(this.#tx, newTask))
        this.#warn(row, "Its blockers were left out: they would make a cycle with links here.");
    } else this.#newTasks.push(newTask);
    return newTask.id;
  }

  /** In a workspace that has never held a task, a row keeps its number from the file if that is free. */
  #newId({ number }: ImportedTask): number {
    const kept = this.#keepsIds && number && number < HIGHEST_KEPT_ID && this.#isFree(number);
    const id = kept ? number : this.#nextId;
    this.#nextId = Math.max(this.#nextId, id + 1);
    return id;
  }

  #isFree(id: number): boolean {
    if (id >= this.#nextId) return true;
    if (this.result.ids.includes(id)) return false;
    return id >= this.#firstFreeId || !this.#tx.sql.first("SELECT 1 FROM tasks WHERE id = ?", id);
  }

  #update(row: ImportedTask, links: RowLinks, match: Match): number {
    const { task, record } = match;
    const { sql, change } = this.#tx;
    const last = record?.last;
    const warn = (message: string) => this.#warn(row, message);
    if (task.deleted_at !== null) {
      warn(`${taskId(task.id)} was deleted here, and stays deleted.`);
      this.result.unchanged++;
      this.preview?.unchanged(row, task);
      return task.id;
    }
    // This job has imported the row already, so the batch is a repeat.
    if (last && last.change === change.id) {
      this.result[last.created ? "created" : "updated"]++;
      return task.id;
    }
    this.mayFormCycle = true;
    const fromFile = statedFields(
      sql,
      this.#plan,
      task,
      this.#fieldsOf(row, links),
      links.partial,
      warn,
    );
    const merge = planMerge(sql, match, row, fromFile, warn);
    dropRefusedEdits(this.#tx, task, merge, warn);
    const hasChanges = Object.keys(merge.edits).length + merge.notes.length > 0;
    if (hasChanges) this.#checkCall("update_task", merge.edits, taskId(task.id));
    this.result[hasChanges ? "updated" : "unchanged"]++;
    if (hasChanges) this.preview?.updated(row, task, merge);
    else this.preview?.unchanged(row, task);

    const seen = JSON.stringify(merge.seen);
    const before = JSON.stringify(merge.before);
    const { key, origin: given } = importKeyOf(this.#plan, row);
    const origin = given ?? record?.origin ?? null;
    if (!this.#job || (!hasChanges && seen === before && origin === record?.origin)) return task.id;
    this.flush();
    const entry = hasChanges ? applyMerge(this.#tx, task.id, merge, warn).last_entry : 0;
    const own = record?.own ?? 1;
    sql.insertAll("imports", [{ task: task.id, own, key, origin, seen, before, entry }]);
    return task.id;
  }

  #fieldsOf(row: ImportedTask, links: RowLinks) {
    const { title, description, status, priority, labels, assignee } = row;
    const { links: _, source_id: __, ...own } = row.own ?? {};
    const due = row.due && withOffset(row.due, this.#tx.settings.timezone);
    return { title, description, status, priority, labels, assignee, due, ...own, ...links.fields };
  }

  /** Holds a row to the key's list of tools and the vendor's rule, as the tool call that would do the same. */
  #checkCall(tool: string, fields: Partial<Fields>, task_id?: string): void {
    const { checkCall, sql } = this.#tx;
    if (!checkCall) return;
    const given = FIELD_NAMES.filter((name) => name in fields);
    const args = { task_id, ...shownFields(fields, namesIn(sql), given) };
    checkCall({ tool, args, via: "import" });
  }

  #warn({ row }: ImportedTask, message: string): void {
    this.result.warnings.push({ row, message });
  }
}
