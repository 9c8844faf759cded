import { DurableObject } from "cloudflare:workers";
import type { AdminCredential, RetryKey } from "../model/access.ts";
import type { PageQuery } from "../model/member.ts";
import { NewWebhook } from "../model/webhook.ts";
import {
  DEFAULT_SETTINGS,
  type Listing,
  type Settings,
  SettingsPatch,
} from "../model/workspace.ts";
import { type AuditAction, audit, listAudit } from "../store/access/audit.ts";
import { requireAdmin } from "../store/access/permissions.ts";
import type { Reading } from "../store/context.ts";
import { inheritAll } from "../store/tasks/inheritance.ts";
import { usageBetween } from "../store/usage.ts";
import * as webhooks from "../store/webhooks.ts";
import { saveSettings } from "../store/workspace.ts";
import { authorized, recheckAccess } from "./authorize.ts";
import { requireKnown } from "./known-arguments.ts";
import type { WorkspaceState } from "./state.ts";
import { transact } from "./transact.ts";

/** The part of a workspace's RPC surface that manages it: its settings, usage, audit log and webhooks. */
export class Administration extends DurableObject<unknown> {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: unknown, state: WorkspaceState) {
    super(ctx, env);
    this.#state = state;
  }

  // The workspace itself

  /** `creator` is for the audit log. Someone who signs up is recorded when they are admitted. */
  provision(
    { id, name, created_at }: Listing,
    patch: SettingsPatch,
    creator: string | null = "operator",
  ) {
    const state = this.#state;
    state.settings ??= state.sql.atomically(() => {
      state.migrate();
      if (creator)
        audit(
          { sql: state.sql, actor: { id: creator, name: creator }, now: Date.now() },
          "workspace.created",
          { id, name },
        );
      return saveSettings(state.sql, { ...DEFAULT_SETTINGS, id, name, created_at }, patch);
    });
    return this.show();
  }

  show() {
    return authorized(this.#state, "operator", {}, (db) => db.settings);
  }

  configure(patch: SettingsPatch) {
    const state = this.#state;
    return authorized(this.#state, "operator", {}, (db) => {
      requireKnown(SettingsPatch, patch);
      const settings = changeSettings(db, patch);
      state.settings = settings;
      // A start that is only a date begins at midnight in the workspace's zone.
      if (settings.timezone !== db.settings.timezone && !state.restoreLock.isHeld())
        transact(state, { ...db, settings }, { name: "timezone", freesSpace: true }, inheritAll);
      if (patch.limits) state.rateLimiter.refill();
      if (`${settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        state.listeners.announceToolChange();
      recheckAccess(state);
      return settings;
    });
  }

  setInstructions(credential: AdminCredential, instructions: string) {
    return authorized(this.#state, credential, {}, (db) => {
      requireAdmin(db.actor, "Changing the instructions");
      this.#state.settings = changeSettings(db, { instructions });
      return { instructions };
    });
  }

  instructions(credential: AdminCredential) {
    return authorized(this.#state, credential, {}, ({ settings }) => ({
      instructions: settings.instructions ?? "",
    }));
  }

  usage(credential: AdminCredential, from?: string, to?: string, mostCredentials?: number) {
    return authorized(this.#state, credential, {}, (db) => {
      requireAdmin(db.actor, "Seeing usage");
      this.#state.alarm.storeUsage();
      return { ...usageBetween(db.sql, { from, to }, mostCredentials), limits: db.settings.limits };
    });
  }

  audit(credential: AdminCredential, query: PageQuery) {
    return authorized(this.#state, credential, {}, (db) => {
      requireAdmin(db.actor, "Reading the audit log");
      return listAudit(db, query);
    });
  }

  // Webhooks

  listWebhooks() {
    return authorized(this.#state, "operator", {}, webhooks.listWebhooks);
  }

  createWebhook(url: string, request?: RetryKey, interest?: webhooks.Interest) {
    this.#state.alarm.expectWebhooks();
    return this.#changeWebhook("webhook.created", (db) => {
      const { baseUrl: _, ...wanted } = interest ?? {};
      requireKnown(NewWebhook, wanted);
      return webhooks.createWebhook(db, url, request, interest);
    });
  }

  /** An object that runs an earlier release lacks this method, and so cannot send the endpoint every change. */
  createEventWebhook(url: string, request: RetryKey | undefined, interest: webhooks.Interest) {
    return this.createWebhook(url, request, interest);
  }

  rotateWebhook(id: string, graceSeconds: number, request?: RetryKey) {
    return this.#changeWebhook("webhook.rotated", (db) =>
      webhooks.rotateWebhook(db, id, graceSeconds, request),
    );
  }

  replayWebhook(id: string, fromChange?: number) {
    return this.#changeWebhook("webhook.replayed", (db) => {
      const webhook = webhooks.replayWebhook(db, id, fromChange);
      this.#state.alarm.planDeliveries(db.now);
      return webhook;
    });
  }

  deleteWebhook(id: string) {
    return this.#changeWebhook("webhook.deleted", (db) => webhooks.deleteWebhook(db, id));
  }

  #changeWebhook<Webhook extends { id: string; url: string }>(
    action: AuditAction,
    work: (db: Reading) => Webhook,
  ) {
    return authorized(
      this.#state,
      "operator",
      {},
      (db) =>
        db.sql.atomically(() => {
          const webhook = work(db);
          // The rest of a URL may hold a secret.
          audit(db, action, { id: webhook.id, name: new URL(webhook.url).origin });
          return { webhook };
        }).webhook,
    );
  }
}

function changeSettings(db: Reading, patch: SettingsPatch): Settings {
  const settings = saveSettings(db.sql, db.settings, patch);
  if (JSON.stringify(settings) !== JSON.stringify(db.settings))
    audit(db, "workspace.changed", settings, patch);
  return settings;
}
