import type { Operation } from "../model/backup.ts";
import { letOtherRequestsIn } from "../model/batches.ts";
import { Refusal, unwrap } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import { describeError, log } from "../model/log.ts";
import { OneAtATime } from "./one-at-a-time.ts";
import { peer } from "./peers.ts";
import type { WorkspaceState } from "./state.ts";
import { Stored } from "./stored.ts";
import { type Job, operationOf, type Plan, stepsOf } from "./takeover-plan.ts";
import { STEPS } from "./takeover-steps.ts";
import { UploadLoader } from "./upload-loader.ts";

const STEPS_PER_ALARM = 20;
/** After this many failures of one step in a row, a takeover is called off, unless it is committed. */
const MOST_FAILURES = 6;
const LONGEST_PAUSE_MS = MINUTE;

const DAMAGE_WARNINGS = {
  content: "The workspace's database was damaged, so what was replaced could not be backed up.",
  access:
    "The workspace's database was damaged. Its members, keys, webhooks and usage are now those of the backup, so revoke again what was revoked since. What was replaced could not be backed up.",
};

/** The new object's side of a move or a restore. It takes its steps on its own alarm. */
export class Takeover {
  readonly #state: WorkspaceState;
  readonly #job: Stored<Job>;
  readonly #steps = new OneAtATime();
  readonly #upload: UploadLoader;

  constructor(state: WorkspaceState) {
    this.#state = state;
    this.#job = new Stored(state.ctx, "takeover");
    this.#upload = new UploadLoader(state);
  }

  get job(): Job | undefined {
    return this.#job.value;
  }

  get isRunning(): boolean {
    return this.job?.status === "running";
  }

  /** This object is being filled, and may not serve yet. */
  get isFilling(): boolean {
    return this.isRunning && this.job?.activeAt === undefined;
  }

  start(plan: Plan): void {
    if (this.job) return;
    this.#job.value = {
      ...plan,
      status: "running",
      steps: stepsOf(plan),
      takenAt: 0,
      timezone: undefined,
      lastIds: undefined,
      failures: 0,
      warnings: plan.damage ? [DAMAGE_WARNINGS[plan.damage]] : [],
    };
    this.#state.alarm.wakeAt(Date.now());
  }

  show(workspace: string): Operation {
    if (this.job?.workspace === workspace) return operationOf(this.#state.objectId, this.job);
    const message = "There is no such operation. Each is kept only until the workspace's next.";
    throw new Refusal("not_found", message);
  }

  /** Waits for any step, and keeps others out while the object's storage is wiped. */
  whileWiping(wipe: () => Promise<void>): Promise<void> {
    return this.#steps.run(async () => {
      await wipe();
      this.#job.forget();
    });
  }

  /** Takes some steps. Returns when to come back, if any are left. */
  async onAlarm(): Promise<number | undefined> {
    const isDue = () => this.isRunning && (this.job?.retryAt ?? 0) <= Date.now();
    for (let steps = 0; steps < STEPS_PER_ALARM && isDue(); steps++) {
      await this.#steps.run(() => this.#takeStep());
      await letOtherRequestsIn();
    }
    return this.isRunning ? (this.job?.retryAt ?? Date.now()) : undefined;
  }

  #save(progress: Partial<Job>): void {
    if (this.job) this.#job.value = { ...this.job, ...progress };
  }

  async #takeStep(): Promise<void> {
    const { job } = this;
    const [step, ...later] = job?.status === "running" ? job.steps : [];
    if (!job || !step) return;
    const worked = { failures: 0, retryAt: undefined, error: undefined };
    const status = later.length > 0 ? "running" : "done";
    log(this.#state.logging, "debug", "takeover_step", { workspace: job.workspace, step });
    try {
      await STEPS[step]({
        state: this.#state,
        job,
        upload: this.#upload,
        save: (progress) => this.#save({ ...worked, ...progress }),
        finish: (result) =>
          this.#save({ ...worked, ...result, status, steps: later, position: undefined }),
      });
    } catch (error) {
      this.#job.forget();
      await this.#afterFailure(error, job.failures + 1);
    }
  }

  async #afterFailure(error: unknown, failures: number): Promise<void> {
    const { job } = this;
    if (!job) return;
    const { workspace, steps } = job;
    const description = describeError(error);
    log(this.#state.logging, "warn", "takeover_step_failed", {
      workspace,
      step: steps[0],
      ...description,
    });

    const isRefused = error instanceof Refusal;
    const message = isRefused ? error.message : `A step failed: ${description.error}`;
    const pause = Math.min(SECOND * 2 ** (failures - 2), LONGEST_PAUSE_MS);
    this.#save({ failures, error: message, retryAt: Date.now() + pause });

    const isLasting = (isRefused && error.code !== "unavailable") || failures >= MOST_FAILURES;
    // If the source cannot be told now, the step fails again, and it is told then.
    if (isLasting && !job.isCommitted) await this.#callOff(job, message).catch(() => {});
  }

  /** The source goes on serving, even if it had stopped. Callers who were sent here are sent back. */
  async #callOff(job: Job, message: string): Promise<void> {
    const state = this.#state;
    if (job.damage !== "access") unwrap(await peer(state.env, job.source).endCopy(state.objectId));
    await state.wipe();
    const error = `${message} The workspace is as it was.`;
    this.#job.value = { ...job, status: "failed", error, replacedBackup: undefined, warnings: [] };
    state.forwardedTo.value = job.source;
  }
}
