import { Refusal } from "../../model/failure.ts";
import type { JobView } from "../../model/import.ts";
import { MINUTE } from "../../model/limits.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { lastSeq } from "../log.ts";
import type { Sql } from "../sql.ts";

/** An import or a restore: many transactions under one id. */
export type Job = {
  id: number;
  format: string;
  fingerprint: string;
  credential: string;
  change: number | null;
  /** The end of the log after its last step. */
  through: number;
  /** 1 if the workspace had never held a task, so that a file's own ids are free. */
  keeps_ids: number;
  /** 1 once its tasks may have links that the file does not, and so could close a cycle. */
  tangled: number;
  done: number;
  total: number | null;
  started_at: number;
  updated_at: number;
  finished_at: number | null;
};

/** A job that takes no step for this long has lost its Worker. */
export const JOB_TIMEOUT_MS = MINUTE;
const JOBS_KEPT = 20;

export function latestJob(sql: Sql, where = "1", ...values: (string | number)[]): Job | undefined {
  const query = `SELECT * FROM jobs WHERE ${where} ORDER BY updated_at DESC, id DESC LIMIT 1`;
  return sql.first<Job>(query, ...values);
}

export function requireJob(sql: Sql, id: number): Job {
  const job = latestJob(sql, "id = ?", id);
  if (job) return job;
  throw new Refusal("conflict", "This import stalled and was given up. Send the file again.");
}

export function startJob(db: Reading, job: Pick<Job, "format" | "fingerprint" | "total">): number {
  const { sql, now } = db;
  const id = sql.insert("jobs", {
    ...job,
    credential: db.actor.id,
    through: lastSeq(sql),
    keeps_ids: Number(!sql.first("SELECT 1 FROM tasks LIMIT 1")),
    tangled: 0,
    done: 0,
    started_at: now,
    updated_at: now,
  });
  sql.run(
    "DELETE FROM jobs WHERE id <= ? AND updated_at < ?",
    id - JOBS_KEPT,
    now - JOB_TIMEOUT_MS,
  );
  return id;
}

export function advanceJob({ sql, now }: Reading, job: Job, step: Partial<Job>): void {
  sql.update("jobs", job.id, job, { ...job, ...step, through: lastSeq(sql), updated_at: now });
}

export function showJob({ sql, now }: Reading): { job?: JobView } {
  const job = latestJob(sql);
  if (!job) return {};
  const stalled = now - job.updated_at > JOB_TIMEOUT_MS;
  return {
    job: {
      format: job.format,
      state: job.finished_at !== null ? "finished" : stalled ? "interrupted" : "running",
      done: job.done,
      total: job.total ?? undefined,
      change: job.change ?? undefined,
      started_at: iso(job.started_at),
      updated_at: iso(job.updated_at),
    },
  };
}
