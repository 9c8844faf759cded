import { DAY, MINUTE, SECOND } from "../model/limits.ts";
import { describeError, type Logging, log } from "../model/log.ts";
import { iso } from "../model/time.ts";
import { type CallKind, noCalls } from "../model/usage.ts";
import { nextPruning, prune } from "../store/history/prune.ts";
import { summarizeLog } from "../store/log-summary.ts";
import { forgetStep, isForgetting } from "../store/search/forget.ts";
import { isReindexing, reindexStep } from "../store/search/reindex.ts";
import { hasTables, type Sql } from "../store/sql.ts";
import { addUsage, type Split } from "../store/usage.ts";
import { hasWebhooks } from "../store/webhooks.ts";
import { storeUses } from "../store/workspace.ts";
import { deliver, nextDelivery } from "../webhooks/deliver.ts";

/** Just inside the ten seconds after which an idle object loses its memory. */
const USAGE_DELAY_MS = 8 * SECOND;

/**
 * Storing a count at once writes one row. Leaving counts to the alarm writes three, and costs a
 * request. So this many calls within the alarm's delay are stored at once, and any more are left to it.
 */
const SPARSE_CALLS = 3;

/** What a workspace does between calls, on its one alarm: store usage, send webhooks, prune, tend the indexes. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  readonly #sql: Sql;
  readonly #logging: Logging;
  #alarmAt = Infinity;
  #running = false;
  /** False once it is known that there is no endpoint, which saves each write a query. */
  #mayHaveWebhooks = true;
  /** Calls that are not stored yet, by days since 1970. */
  readonly #calls = new Map<number, Split>();
  /** When the latest few calls came, the earliest first. */
  readonly #callTimes: number[] = [];
  /** Until this time, what is counted is left to the alarm. */
  #heldUntil = 0;

  /** The times of use that are not stored yet, by actor. */
  readonly #uses = new Map<string, number>();

  constructor(ctx: DurableObjectState, sql: Sql, logging: Logging) {
    this.#storage = ctx.storage;
    this.#sql = sql;
    this.#logging = logging;
    ctx.blockConcurrencyWhile(async () => {
      this.#alarmAt = (await ctx.storage.getAlarm()) ?? Infinity;
    });
  }

  countCall(credential: string, kind: CallKind, now: number): void {
    const day = Math.floor(now / DAY);
    const split: Split = this.#calls.get(day) ?? new Map();
    const calls = split.get(credential) ?? noCalls();
    calls[kind]++;
    split.set(credential, calls);
    this.#calls.set(day, split);

    this.#callTimes.push(now);
    const earlier = this.#callTimes.length > SPARSE_CALLS ? this.#callTimes.shift() : undefined;
    if (earlier !== undefined && now - earlier < USAGE_DELAY_MS) this.storeUsageLater(now);
    else this.#storeAfterCall(now);
  }

  noteUse(actor: string, now: number): void {
    this.#uses.set(actor, now);
    this.#storeAfterCall(now);
  }

  storeUsage(): void {
    this.#heldUntil = 0;
    storeUses(this.#sql, this.#uses);
    this.#uses.clear();
    for (const [day, split] of this.#calls) {
      addUsage(this.#sql, iso(day * DAY).slice(0, 10), split);
      this.#calls.delete(day);
    }
  }

  /** Leaves what has been counted to the alarm. The size of the database is noted only then. */
  storeUsageLater(now: number): void {
    this.#scheduleAlarm(now + USAGE_DELAY_MS);
    this.#heldUntil = this.#alarmAt;
  }

  /** Waits for the call's own work, so that the size includes it and a rollback cannot take the count. */
  #storeAfterCall(now: number): void {
    const soon = now + USAGE_DELAY_MS;
    queueMicrotask(() => {
      if (now < this.#heldUntil || this.#calls.size + this.#uses.size === 0) return;
      try {
        // A workspace that is in use has its alarm at least once a day.
        const hasIndexWork = isReindexing(this.#sql) || isForgetting(this.#sql);
        this.#scheduleAlarm(hasIndexWork ? soon : Math.max(nextPruning(this.#sql), soon));
        this.storeUsage();
      } catch {
        // The alarm tries again, and logs the cause if it fails too.
        this.storeUsageLater(now);
      }
    });
  }

  /** Call when the log has grown, or an endpoint was rewound. */
  planDeliveries(now: number): void {
    this.#mayHaveWebhooks &&= hasWebhooks(this.#sql);
    if (this.#mayHaveWebhooks) this.#scheduleAlarm(nextDelivery(this.#sql, now));
  }

  /** Call when an endpoint is added. */
  expectWebhooks(): void {
    this.#mayHaveWebhooks = true;
  }

  async run(workspace: string, listening: string[]): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    try {
      this.storeUsage();
      await deliver(this.#sql, workspace);
      this.storeUsage();
      this.#scheduleAlarm(this.#sql.atomically(() => prune(this.#sql, Date.now(), listening)));
      this.planDeliveries(Date.now());
      for (const step of [reindexStep, forgetStep, summarizeLog])
        if (this.#sql.atomically(() => step(this.#sql))) this.#scheduleAlarm(Date.now());
    } catch (error) {
      // The workspace may have been erased during a delivery.
      if (!hasTables(this.#sql)) return;
      log(this.#logging, "error", "alarm", { workspace, ...describeError(error) });
      // The runtime would give up after six tries.
      this.#scheduleAlarm(Date.now() + MINUTE);
    } finally {
      this.#running = false;
    }
  }

  /** Call first when the alarm comes, as it is then no longer set. */
  hasRung(): void {
    this.#alarmAt = Infinity;
  }

  /** Has the alarm come no later than this. */
  wakeAt(time: number | undefined): void {
    this.#scheduleAlarm(time);
  }

  /** Call in place of `run`, to have the alarm come again soon. */
  postpone(): void {
    this.#scheduleAlarm(Date.now() + USAGE_DELAY_MS);
  }

  /** Call when storage is wiped. */
  reset(): void {
    this.#uses.clear();
    this.#calls.clear();
    this.#alarmAt = Infinity;
  }

  /** Setting an alarm is billed as a row written, so one that is early enough is left alone. */
  #scheduleAlarm(time: number | undefined): void {
    if (time === undefined || time >= this.#alarmAt) return;
    this.#alarmAt = time;
    // The runtime holds back the object's replies until this is stored.
    void this.#storage.setAlarm(time);
  }
}
