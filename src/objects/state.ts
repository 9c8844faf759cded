import type { Actor } from "../model/access.ts";
import type { Logging } from "../model/log.ts";
import type { Settings } from "../model/workspace.ts";
import type { CredentialState } from "../store/access/actors.ts";
import type { ToolUse } from "../store/context.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import { reindexStep } from "../store/search/reindex.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import { countAllProgress } from "../store/tasks/progress.ts";
import { upgradeFormat1, upgradeFormat2 } from "../store/upgrade.ts";
import { loadSettings } from "../store/workspace.ts";
import type { Tool } from "../tools/tool.ts";
import { Alarm } from "./alarm.ts";
import { Listeners } from "./listeners.ts";
import { RateLimiter } from "./rate-limiter.ts";
import { RestoreLock } from "./restore-lock.ts";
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
  readonly options: WorkspaceOptions;
  readonly sql: Sql;
  readonly alarm: Alarm;
  readonly listeners: Listeners;
  readonly waiters: Waiters;
  readonly restoreLock: RestoreLock;
  readonly rateLimiter = new RateLimiter();
  /** The credentials that have been looked up since the last change to any. */
  readonly credentials = new Map<string, CredentialState>();
  /** Absent in an object that was never provisioned, or was erased. Such an object writes nothing. */
  settings: Settings | undefined;
  /** Why the vendor's migrations could not be applied, if they could not. */
  vendorFault: string | undefined;

  constructor(ctx: DurableObjectState, logging: Logging, options: WorkspaceOptions) {
    this.options = options;
    this.sql = new Sql(ctx.storage);
    this.alarm = new Alarm(ctx, this.sql, logging);
    this.listeners = new Listeners(ctx);
    this.waiters = new Waiters(this.sql, this.listeners);
    this.restoreLock = new RestoreLock(this.sql);
    if (!hasTables(this.sql)) return;
    this.migrate();
    this.settings = loadSettings(this.sql);
  }

  migrate(): void {
    this.sql.atomically(() => {
      const format = migrate(this.sql, WORKSPACE_MIGRATIONS);
      if (format === 1) upgradeFormat1(this.sql);
      if (format === 1 || format === 2) upgradeFormat2(this.sql);
      if (format <= 3) countAllProgress(this.sql);
      // One step is all that a small workspace needs. The alarm takes any others.
      if (format < WORKSPACE_MIGRATIONS.length) reindexStep(this.sql);
    });
    try {
      migrate(this.sql, this.options.migrations, "vendor_migrations");
    } catch (cause) {
      // The built-in tools need none of the vendor's tables, so the workspace stays open.
      this.vendorFault = Object(cause).message;
    }
  }
}
