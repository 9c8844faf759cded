import { Refusal } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import { hasTables, type Sql } from "../store/sql.ts";
import { JOB_TIMEOUT_MS } from "../store/transfer/jobs.ts";
import { abandonRestore, isEmpty, unfinishedRestore } from "../store/transfer/restore.ts";

/** Well inside the time for which the Worker waits for an answer. */
const LONGEST_WAIT_MS = 15 * SECOND;
const POLL_MS = 50;

/**
 * Keeps other writes out while an export is restored into an empty workspace, and reads too once part of
 * it is stored. The lock itself is the job's row.
 */
export class RestoreLock {
  readonly #sql: Sql;
  /** False once it is known that there is no restore, which saves each write a query. */
  #mayBeHeld = true;
  #isHalfStored = false;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** Call when a restore begins. */
  take(): void {
    this.#mayBeHeld = true;
    this.#isHalfStored = false;
  }

  /** Call before any of the export is stored where it could be read. */
  hideFromReaders(): void {
    this.#isHalfStored = true;
  }

  /** Call when the object wakes. Batches are stored one straight after another, so half of them means a crash. */
  recover(): void {
    const sql = this.#sql;
    const job = unfinishedRestore(sql);
    this.#mayBeHeld = job !== undefined;
    if (job && !isEmpty(sql)) sql.atomically(() => abandonRestore(sql, job));
  }

  /** A restore whose Worker has gone is cleared away here. */
  isHeld(): boolean {
    const sql = this.#sql;
    const job = this.#mayBeHeld && hasTables(sql) && unfinishedRestore(sql);
    if (job && Date.now() - job.updated_at <= JOB_TIMEOUT_MS) return true;
    if (job) sql.atomically(() => abandonRestore(sql, job));
    this.#mayBeHeld = false;
    this.#isHalfStored = false;
    return false;
  }

  /** Does the work at once if it can, and otherwise when the restore ends or the wait is over. */
  whenFree<Value>(work: () => Value): Value | Promise<Value> {
    return this.isHeld() ? this.#released().then(work) : work();
  }

  /** As `whenFree`, for a read, which waits only while part of the export is stored. */
  whenReadable<Value>(read: () => Value): Value | Promise<Value> {
    return this.#isHalfStored ? this.whenFree(read) : read();
  }

  checkReadable(): void {
    if (this.#isHalfStored) this.checkFree();
  }

  checkFree(): void {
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
