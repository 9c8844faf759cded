import type { Actor } from "../model/access.ts";
import { LogLevel } from "../model/config.ts";
import type { Logging } from "../model/log.ts";
import type { Settings } from "../model/workspace.ts";
import type { CredentialState } from "../store/access/actors.ts";
import type { ToolUse } from "../store/context.ts";
import { isCorruption } from "../store/copy/tables.ts";
import { stopTracking } from "../store/copy/tracking.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import { reindexStep } from "../store/search/reindex.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import { countAllProgress } from "../store/tasks/progress.ts";
import { signAllTasks } from "../store/tasks/signatures.ts";
import { recoverAllSourceIds } from "../store/transfer/source-ids.ts";
import { upgradeFormat1, upgradeFormat2 } from "../store/upgrade.ts";
import { loadSettings } from "../store/workspace.ts";
import type { Tool } from "../tools/tool.ts";
import { Alarm } from "./alarm.ts";
import { recheckAccess } from "./authorize.ts";
import { Backups } from "./backups.ts";
import { Listeners } from "./listeners.ts";
import type { ObjectEnv } from "./peers.ts";
import { RateLimiter } from "./rate-limiter.ts";
import { RestoreLock } from "./restore-lock.ts";
import { Stored } from "./stored.ts";
import { Takeover } from "./takeover.ts";
import { Waiters } from "./waiters.ts";

/** What a vendor's `authorize` is asked. */
export interface Authorization extends ToolUse {
  actor: Actor;
  workspace: string;
}

/** What `createDocket` gives every workspace of its instance. */
export interface WorkspaceOptions {
  tools: ReadonlyMap<string, Tool>;
  migrations: readonly string[];
  authorize: ((request: Authorization) => unknown) | undefined;
}

/** What a workspace's object holds in memory. It is lost whenever the object sleeps. */
export class WorkspaceState {
  readonly ctx: DurableObjectState;
  readonly objectId: string;
  readonly env: ObjectEnv;
  readonly logging: Logging;
  readonly options: WorkspaceOptions;
  readonly sql: Sql;
  readonly alarm: Alarm;
  readonly listeners: Listeners;
  readonly waiters: Waiters;
  readonly restoreLock: RestoreLock;
  readonly backups: Backups;
  readonly takeover: Takeover;
  readonly rateLimiter = new RateLimiter();
  /** The credentials that have been looked up since the last change to any. */
  readonly credentials = new Map<string, CredentialState>();
  /** The object that has taken the workspace over from this one. */
  readonly forwardedTo: Stored<string>;
  /** The object that is allowed to, and the request that asked for it. */
  readonly successor: Stored<{ id: string; request: string | undefined }>;
  /** Set while this object only collects a file, to restore that workspace from. */
  readonly upload: Stored<{ workspace: string; until: number }>;
  /** Absent in an object that does not serve a workspace, or was erased. */
  settings: Settings | undefined;
  /** The database is so corrupt that the workspace could not be opened. */
  isDamaged = false;
  /** Why the vendor's migrations could not be applied, if they could not. */
  vendorFault: string | undefined;

  constructor(ctx: DurableObjectState, env: ObjectEnv, options: WorkspaceOptions) {
    this.ctx = ctx;
    this.objectId = ctx.id.toString();
    this.env = env;
    // The Worker refuses every request while the setting is bad.
    this.logging = { LOG_LEVEL: LogLevel.catch("info").parse(env.LOG_LEVEL) };
    this.options = options;
    this.sql = new Sql(ctx.storage);
    this.alarm = new Alarm(ctx, this.sql, this.logging);
    this.listeners = new Listeners(ctx);
    this.waiters = new Waiters(this.sql, this.listeners);
    this.restoreLock = new RestoreLock(this.sql);
    this.forwardedTo = new Stored(ctx, "forwarded to");
    this.successor = new Stored(ctx, "successor");
    this.upload = new Stored(ctx, "upload");
    this.backups = new Backups(this);
    this.takeover = new Takeover(this);
    try {
      if (hasTables(this.sql) && !this.forwardedTo.value && !this.takeover.isFilling) this.open();
    } catch (error) {
      if (!isCorruption(error)) throw error;
      this.isDamaged = true;
    }
  }

  /** Begins to serve the workspace that the tables hold. */
  open(): void {
    // This comes before any write, as meeting damage in a transaction ends the object.
    const settings = loadSettings(this.sql);
    this.migrate();
    this.restoreLock.recover();
    this.settings = settings;
  }

  /** Stops serving, and sends callers to another object. */
  forwardTo(successor: string): void {
    this.forwardedTo.value = successor;
    this.settings = undefined;
    this.listeners.announceWideChange();
    recheckAccess(this);
  }

  /** Removes all that the object stores. */
  wipe(): Promise<void> {
    this.settings = undefined;
    return this.backups.whileWiping(async () => {
      this.alarm.reset();
      await this.ctx.storage.deleteAll();
      this.isDamaged = false;
      for (const stored of [this.forwardedTo, this.successor, this.upload]) stored.forget();
    });
  }

  migrate(): void {
    this.sql.atomically(() => {
      const format = migrate(this.sql, WORKSPACE_MIGRATIONS);
      // A copy cannot go on in another format.
      if (format < WORKSPACE_MIGRATIONS.length) stopTracking(this.sql);
      if (format === 1) upgradeFormat1(this.sql);
      if (format === 1 || format === 2) upgradeFormat2(this.sql);
      if (format <= 3) countAllProgress(this.sql);
      if (format <= 6) recoverAllSourceIds(this.sql);
      if (format <= 7) signAllTasks(this.sql);
      // One step is all that a small workspace needs. The alarm takes any others.
      if (format < WORKSPACE_MIGRATIONS.length) reindexStep(this.sql);
    });
    try {
      const { migrations } = this.options;
      const applied = migrate(this.sql, migrations, "vendor_migrations");
      if (applied < migrations.length) stopTracking(this.sql);
    } catch (cause) {
      // The built-in tools need none of the vendor's tables, so the workspace stays open.
      this.vendorFault = Object(cause).message;
    }
  }
}
