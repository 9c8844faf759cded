import { Refusal } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import { hasTables, type Sql } from "../store/sql.ts";
import { JOB_TIMEOUT_MS } from "../store/transfer/jobs.ts";
import { abandonRestore, unfinishedRestore } from "../store/transfer/restore.ts";

/** Well inside the time for which the Worker waits for an answer. */
const LONGEST_WAIT_MS = 15 * SECOND;
const POLL_MS = 50;

/** Keeps other writes out while a restore is under way. The lock itself is the job's row. */
export class RestoreLock {
  readonly #sql: Sql;
  /** False once it is known that there is no restore, which saves each write a query. */
  #possible = true;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** Call when a restore begins. */
  take(): void {
    this.#possible = true;
  }

  /** A restore whose Worker has gone is cleared away here. */
  isHeld(): boolean {
    const sql = this.#sql;
    const job = this.#possible && hasTables(sql) && unfinishedRestore(sql);
    if (job && Date.now() - job.updated_at <= JOB_TIMEOUT_MS) return true;
    if (job) sql.atomically(() => abandonRestore(sql, job));
    this.#possible = false;
    return false;
  }

  /** Does the work at once if it can, and otherwise when the restore ends or the wait is over. */
  after<Value>(work: () => Value): Value | Promise<Value> {
    return this.isHeld() ? this.#released().then(work) : work();
  }

  check(): void {
    if (!this.isHeld()) return;
    const message =
      "The workspace is being restored from an export. Nothing was stored; try again.";
    throw new Refusal("unavailable", message, { retry_after_seconds: 5 });
  }

  async #released(): Promise<void> {
    for (let waited = 0; waited < LONGEST_WAIT_MS && this.isHeld(); waited += POLL_MS)
      await scheduler.wait(POLL_MS);
  }
}
