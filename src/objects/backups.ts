import { BackupArchive, newBackupId } from "../backups/archive.ts";
import { allStorage, requireStorage } from "../backups/storage.ts";
import type { Backup } from "../model/backup.ts";
import { BackupDays } from "../model/config.ts";
import { ignoring, isRefusal, unwrap } from "../model/failure.ts";
import { DAY, MINUTE, SECOND } from "../model/limits.ts";
import { describeError, log } from "../model/log.ts";
import { iso } from "../model/time.ts";
import { type Position, readPage } from "../store/copy/read.ts";
import { isCorruption } from "../store/copy/tables.ts";
import { releaseReader } from "../store/copy/tracking.ts";
import { loadSettings } from "../store/workspace.ts";
import { OneAtATime } from "./one-at-a-time.ts";
import { directory } from "./peers.ts";
import type { WorkspaceState } from "./state.ts";
import { Stored } from "./stored.ts";

/** A backup that is under way. It is stored after each part, and goes on from there after a restart. */
interface Progress {
  id: string;
  reason: Backup["reason"];
  workspace: string;
  jurisdiction: string | undefined;
  position?: Position;
  sha256: string[];
  bytes: number;
}

const PARTS_PER_ALARM = 10;
const RETRY_MS = 10 * MINUTE;

/** Takes a workspace's backups, on request and daily, and removes those that are too old. */
export class Backups {
  readonly #state: WorkspaceState;
  readonly #progress: Stored<Progress>;
  readonly #latest: Stored<Backup>;
  /** Set by the first change after a backup. */
  readonly #dueAt: Stored<number>;
  readonly #expiryAt: Stored<number>;
  readonly #steps = new OneAtATime();
  readonly #isPossible: boolean;
  /** After a failure, the alarm leaves backups alone until then. */
  #retryAt = 0;

  constructor(state: WorkspaceState) {
    this.#state = state;
    this.#progress = new Stored(state.ctx, "backup in progress");
    this.#latest = new Stored(state.ctx, "latest backup");
    this.#dueAt = new Stored(state.ctx, "backup due at");
    this.#expiryAt = new Stored(state.ctx, "backups expire at");
    this.#isPossible = allStorage(state.env).length > 0;
  }

  /** Call after any write. */
  noteChange(now: number): void {
    if (!this.#isPossible || this.#dueAt.value !== undefined) return;
    this.#dueAt.value = now + DAY;
    this.#state.alarm.wakeAt(now + DAY);
  }

  /**
   * Stores one more part of the backup `id`, or of a new one. If another backup is under way, it continues
   * that one, because a backup holds the workspace as it is at the end. `stored` is set once it is complete.
   */
  advance(
    wanted: Pick<Progress, "reason" | "jurisdiction"> & { id: string | undefined },
  ): Promise<{ id: string; stored: Backup | undefined }> {
    return this.#steps.run(async () => {
      const latest = this.#latest.value;
      if (latest && latest.id === wanted.id) return { id: latest.id, stored: latest };
      const progress = this.#progress.value ?? this.#begin(wanted);
      return { id: progress.id, stored: await this.#storePart(progress) };
    });
  }

  /** Ends any backup that is under way, once its present step has. */
  cancel(): Promise<void> {
    return this.#steps.run(() => {
      if (this.#progress.value) this.#end(this.#progress.value);
    });
  }

  /** Waits for any step, and keeps others out while the object's storage is wiped. */
  whileWiping(wipe: () => Promise<void>): Promise<void> {
    return this.#steps.run(async () => {
      await wipe();
      for (const stored of [this.#progress, this.#latest, this.#dueAt, this.#expiryAt])
        stored.forget();
    });
  }

  /** Does what is due. Returns when to come back, if anything is left. */
  async onAlarm(): Promise<number | undefined> {
    if (!this.#isPossible) return undefined;
    try {
      for (let parts = 0; parts < PARTS_PER_ALARM && this.#nextTime() <= Date.now(); parts++)
        await this.#steps.run(() => this.#doNext());
      const next = this.#nextTime();
      return next === Infinity ? undefined : next;
    } catch (error) {
      const workspace = this.#state.settings?.id;
      log(this.#state.logging, "error", "backup_failed", { workspace, ...describeError(error) });
      const isLasting = isCorruption(error) || isRefusal(error, "conflict");
      this.#retryAt = Date.now() + (isLasting ? DAY : RETRY_MS);
      return this.#retryAt;
    }
  }

  #nextTime(): number {
    if (!this.#state.settings) return Infinity;
    const planned = Math.min(this.#dueAt.value ?? Infinity, this.#expiryAt.value ?? Infinity);
    return Math.max(this.#progress.value ? Date.now() : planned, this.#retryAt);
  }

  async #doNext(): Promise<void> {
    const { settings, env } = this.#state;
    if (!settings || this.#nextTime() > Date.now()) return;
    if (this.#progress.value) return void (await this.#storePart(this.#progress.value));

    // Only the directory knows the jurisdiction of every workspace.
    const listed = await directory(env)
      .locate(settings.id)
      .then(unwrap)
      .catch(ignoring("not_found"));
    if (listed?.listing.created_at !== settings.created_at) {
      // This object's creation was cut off before it was listed, and the id may be another's by now.
      this.#dueAt.value = undefined;
      this.#expiryAt.value = undefined;
      return;
    }
    const { jurisdiction } = listed.listing;
    if ((this.#dueAt.value ?? Infinity) <= Date.now()) {
      await this.#storePart(this.#begin({ id: undefined, reason: "daily", jurisdiction }));
      return;
    }
    const archive = new BackupArchive(requireStorage(env, jurisdiction), settings.id);
    const days = BackupDays.safeParse(env.BACKUP_DAYS).data ?? Infinity;
    const next = await archive.expire(Date.now(), days);
    this.#expiryAt.value = next === Infinity ? Date.now() + DAY : next;
  }

  #begin({ id, reason, jurisdiction }: Parameters<Backups["advance"]>[0]): Progress {
    const { env, sql, alarm } = this.#state;
    requireStorage(env, jurisdiction);
    // The alarm finishes it if whoever asked for it goes away.
    alarm.wakeAt(Date.now() + 10 * SECOND);
    const progress = {
      id: reason === "replaced" && id ? id : newBackupId(Date.now()),
      reason,
      workspace: loadSettings(sql).id,
      jurisdiction,
      sha256: [],
      bytes: 0,
    };
    this.#progress.value = progress;
    return progress;
  }

  async #storePart(progress: Progress): Promise<Backup | undefined> {
    const { env, alarm, logging } = this.#state;
    const { id, reason, workspace, jurisdiction } = progress;
    const archive = new BackupArchive(requireStorage(env, jurisdiction), workspace);
    const now = Date.now();
    const { page, next } = this.#readPage(progress, now);
    // What is written from here on is not in this backup, and makes the next one due.
    if (!next) this.#dueAt.value = undefined;

    log(logging, "debug", "backup_part", { workspace, part: progress.sha256.length });
    const part = await archive.writePart(id, progress.sha256.length, JSON.stringify(page));
    const sha256 = [...progress.sha256, part.sha256];
    const bytes = progress.bytes + part.bytes;
    if (next) {
      this.#progress.value = { ...progress, position: next, sha256, bytes };
      return undefined;
    }
    const backup = { id, created_at: iso(now), reason, bytes };
    await archive.writeManifest({ ...backup, sha256 });
    this.#end(progress);
    this.#latest.value = backup;
    this.#expiryAt.value = now;
    alarm.wakeAt(now + MINUTE);
    log(logging, "info", "backup", { workspace, ...backup });
    return backup;
  }

  #readPage(progress: Progress, now: number) {
    const { sql, alarm } = this.#state;
    try {
      if (this.#state.settings) alarm.storeUsage();
      const request = {
        reader: progress.id,
        selection: "all",
        position: progress.position,
      } as const;
      return sql.atomically(() => readPage(sql, request, now));
    } catch (error) {
      this.#end(progress);
      throw error;
    }
  }

  #end({ id }: Progress): void {
    this.#progress.value = undefined;
    releaseReader(this.#state.sql, id, Date.now());
  }
}
