import { attempt } from "../../model/failure.ts";
import type { BatchResult, ImportBatch, ImportedTask, ImportPlan } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { withOffset } from "../../model/time.ts";
import type { Reading, Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { editedList } from "../tasks/fields.ts";
import { resolveLink } from "../tasks/links.ts";
import { nextTaskId } from "../tasks/save.ts";
import type { Fields } from "../tasks/task.ts";
import { type Arrival, createAll, createChecked } from "./arrivals.ts";
import { advanceJob, type Job, latestJob, requireJob, startJob } from "./jobs.ts";
import { keyOf, type Match, matcher } from "./matches.ts";
import { applyMerge, planMerge } from "./merge.ts";

const [DELETED, IMAGINED] = [0, -1];
/** A larger id of the file's own would leave too few after it. */
const HIGHEST_KEPT_ID = 1e9;

/** Starts a job, or takes up the caller's unfinished one for the same file, so that it is one change. */
export function beginImport(db: Reading, { format, fingerprint, total }: ImportPlan): number {
  const unfinished = "fingerprint = ? AND credential = ? AND finished_at IS NULL";
  const job = latestJob(db.sql, unfinished, fingerprint, db.actor.id);
  return job?.id ?? startJob(db, { format, fingerprint, total });
}

/** Safe to repeat: a task is known by its key, and is counted by what this job did to it. */
export function importBatch(tx: Writing, batch: ImportBatch): BatchResult {
  const job = batch.job === undefined ? undefined : requireJob(tx.sql, batch.job);
  tx.change.id = job?.change ?? undefined;
  const step = new Step(tx, batch, job);
  const matchOf = matcher(tx.sql, batch.plan, batch.tasks);
  for (const row of batch.tasks) step.take(row, matchOf(row));
  step.flush();

  if (job) {
    const done = Math.max(job.done, batch.offset + batch.tasks.length);
    const finished_at = done === job.total ? tx.now : null;
    const tangled = Number(step.tangled);
    advanceJob(tx, job, { change: tx.change.id ?? null, done, finished_at, tangled });
  }
  return { ...step.result, change: tx.change.id };
}

/** Whether anyone else has written a task with links since the job's last step. */
function linkedMeanwhile(sql: Sql, job: Job): boolean {
  const query = `SELECT 1 FROM log CROSS JOIN tasks ON kind = 'task' AND tasks.id = item
    WHERE seq > ? AND (parent_id NOT NULL OR blocked_by != '[]') LIMIT 1`;
  return sql.first(query, job.through) !== undefined;
}

/** One batch, on its way in. New tasks are gathered, and stored together. */
class Step {
  readonly result: Omit<BatchResult, "change"> = {
    ...{ created: 0, updated: 0, unchanged: 0 },
    ids: [],
    warnings: [],
  };
  tangled: boolean;
  readonly #tx: Writing;
  readonly #plan: ImportPlan;
  readonly #job: Job | undefined;
  readonly #ids: Map<string, number>;
  readonly #firstFreeId: number;
  #nextId: number;
  #arrivals: Arrival[] = [];

  constructor(tx: Writing, { plan, known }: ImportBatch, job: Job | undefined) {
    [this.#tx, this.#plan, this.#job] = [tx, plan, job];
    this.#firstFreeId = this.#nextId = nextTaskId(tx.sql);
    this.tangled = job !== undefined && (job.tangled === 1 || linkedMeanwhile(tx.sql, job));
    const deleted = tx.sql.column<number>(
      "SELECT tasks.id FROM json_each(?) CROSS JOIN tasks ON tasks.id = value WHERE deleted_at",
      JSON.stringify(known.map(([, id]) => id)),
    );
    this.#ids = new Map(known.filter(([, id]) => !deleted.includes(id)));
  }

  take(row: ImportedTask, match: Match | undefined): void {
    const id = match ? this.#update(row, match) : this.#create(row);
    this.#ids.set(row.key, id);
    this.result.ids.push(id);
  }

  flush(): void {
    createAll(this.#tx, this.#arrivals);
    this.#arrivals = [];
  }

  #create(row: ImportedTask): number {
    const fields = this.#fieldsOf(row);
    this.result.created++;
    if (!this.#job) return IMAGINED;

    const arrival = { id: this.#newId(row), key: keyOf(this.#plan, row), row, fields };
    // Nothing waits for a new task but its parent, so only one with blockers too can close a cycle.
    if (this.tangled && fields.parent_id && fields.blocked_by.length > 0) {
      this.flush();
      if (!createChecked(this.#tx, arrival))
        this.#warn(row, "Its blockers were left out: they would make a cycle with links here.");
    } else this.#arrivals.push(arrival);
    return arrival.id;
  }

  #newId({ number }: ImportedTask): number {
    const free = (id: number) =>
      id >= this.#nextId ||
      (!this.result.ids.includes(id) &&
        (id >= this.#firstFreeId || !this.#tx.sql.first("SELECT 1 FROM tasks WHERE id = ?", id)));
    const kept = this.#job?.keeps_ids && number && number < HIGHEST_KEPT_ID && free(number);
    const id = kept ? number : this.#nextId;
    this.#nextId = Math.max(this.#nextId, id + 1);
    return id;
  }

  #update(row: ImportedTask, match: Match): number {
    const [{ task, last }, { sql, change }] = [match, this.#tx];
    const warn = (message: string) => this.#warn(row, message);
    if (task.deleted_at !== null) {
      warn(`${taskId(task.id)} was deleted here, and stays deleted.`);
      this.result.unchanged++;
      return DELETED;
    }
    if (last && last.change === change.id) {
      this.result[last.created ? "created" : "updated"]++;
      return task.id;
    }
    this.tangled = true;
    const theirs: Partial<Fields> = this.#fieldsOf(row);
    for (const name of this.#plan.absent) delete theirs[name === "parent" ? "parent_id" : name];
    const merge = planMerge(sql, match, row, theirs, warn);
    const changes = Object.keys(merge.edits).length + merge.notes.length > 0;
    this.result[changes ? "updated" : "unchanged"]++;

    const [seen, before] = [JSON.stringify(merge.seen), JSON.stringify(match.seen ?? {})];
    if (!this.#job || (!changes && seen === before)) return task.id;
    this.flush();
    const entry = changes ? applyMerge(this.#tx, task.id, merge, warn).last_entry : 0;
    sql.insertAll("imports", [{ task: task.id, key: keyOf(this.#plan, row), seen, before, entry }]);
    return task.id;
  }

  #fieldsOf(row: ImportedTask): Fields {
    const { sql, settings } = this.#tx;
    const { title, description, status, priority, labels, assignee, due, parent } = row;
    const docs = row.docs.flatMap((name) => {
      const link = attempt(() => resolveLink(sql, name));
      if (!link.ok)
        this.#warn(row, `The link to ${quote(name)} was left out: no such text is here.`);
      return link.ok ? [link.value] : [];
    });
    return {
      ...{ title, description, status, priority, labels, assignee },
      due: due && withOffset(due, settings.timezone),
      parent_id: (parent !== null && this.#ids.get(parent)) || null,
      blocked_by: row.blocked_by.flatMap((key) => this.#ids.get(key) || []),
      docs: editedList("docs", [], docs),
    };
  }

  #warn({ row }: ImportedTask, message: string): void {
    this.result.warnings.push({ row, message });
  }
}
