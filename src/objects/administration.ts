import { DurableObject } from "cloudflare:workers";
import type {
  AdminCredential,
  Credential,
  CredentialKind,
  NewCredential,
  NewSecret,
  RetryKey,
  SignIn,
} from "../model/access.ts";
import type { Outcome } from "../model/failure.ts";
import { DEFAULT_SETTINGS, type Listing, type SettingsPatch } from "../model/workspace.ts";
import { listCredentials, revokeCredential } from "../store/access/credentials.ts";
import * as grants from "../store/access/grants.ts";
import * as keys from "../store/access/keys.ts";
import type { Reading } from "../store/context.ts";
import * as webhooks from "../store/webhooks.ts";
import { saveSettings, usageBetween } from "../store/workspace.ts";
import { authorized, type Policy, recheckAccess, UNCHARGED } from "./authorize.ts";
import type { WorkspaceState } from "./state.ts";

/** The part of a workspace's RPC surface that manages it: its settings, credentials and webhooks. */
export class Administration extends DurableObject<unknown> {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: unknown, state: WorkspaceState) {
    super(ctx, env);
    this.#state = state;
  }

  // The workspace itself

  provision({ id, name, created_at }: Listing, patch: SettingsPatch) {
    const state = this.#state;
    state.settings ??= state.sql.atomically(() => {
      state.migrate();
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
      const settings = saveSettings(db.sql, db.settings, patch);
      state.settings = settings;
      if (patch.limits) state.rateLimiter.refill();
      if (`${settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        state.listeners.announceToolChange();
      recheckAccess(state);
      return settings;
    });
  }

  usage(credential: AdminCredential, from?: string, to?: string) {
    return authorized(
      this.#state,
      credential,
      { scope: { needed: "admin", action: "Seeing usage" } },
      (db) => {
        this.#state.alarm.storeUsage();
        return { ...usageBetween(db.sql, from, to), limits: db.settings.limits };
      },
    );
  }

  async erase(): Promise<Outcome<void>> {
    this.#state.settings = undefined;
    recheckAccess(this.#state);
    this.#state.alarm.reset();
    await this.ctx.storage.deleteAll();
    return { ok: true, value: undefined };
  }

  // Keys, invitations, grants and sessions

  listCredentials(credential: AdminCredential, kind: CredentialKind) {
    return authorized(this.#state, credential, managing(kind), (db) => listCredentials(db, kind));
  }

  createCredential(
    credential: AdminCredential,
    kind: "key" | "invitation",
    wanted: NewCredential,
    secret: NewSecret,
  ) {
    return this.#changeAccess(credential, managing(kind), (db) =>
      keys.createCredential(db, kind, wanted, secret),
    );
  }

  rotateKey(credential: AdminCredential, id: string, graceSeconds: number, secret: NewSecret) {
    return this.#changeAccess(credential, managing("key"), (db) =>
      keys.rotateKey(db, id, graceSeconds, secret),
    );
  }

  revokeCredential(credential: AdminCredential, kind: CredentialKind, id: string) {
    return this.#changeAccess(credential, managing(kind), (db) => revokeCredential(db, kind, id));
  }

  revokeSubject(credential: AdminCredential, subject: string) {
    return this.#changeAccess(credential, managing("grant"), (db) =>
      grants.revokeSubject(db, subject),
    );
  }

  /** What a consent page shows of the person and the workspace. */
  signIn(signIn: SignIn) {
    return authorized(this.#state, signIn, UNCHARGED, ({ actor, settings }) => ({
      workspace: settings.name,
      name: actor.name,
      scope: actor.scope,
    }));
  }

  createGrant(signIn: SignIn, grant: grants.NewGrant) {
    return this.#changeAccess(signIn, UNCHARGED, (db) => grants.createGrant(db, signIn, grant));
  }

  createSession(signIn: SignIn, secretHash: string, lifetime: number) {
    return this.#changeAccess(signIn, UNCHARGED, (db) =>
      grants.createSession(db, signIn, secretHash, lifetime),
    );
  }

  showSession(credential: Credential) {
    return authorized(this.#state, credential, {}, grants.showSession);
  }

  endSession(credential: Credential) {
    return this.#changeAccess(credential, UNCHARGED, (db) =>
      revokeCredential(db, "grant", db.actor.id),
    );
  }

  createSignInLink(credential: Credential, secretHash: string) {
    return this.#changeAccess(credential, {}, (db) => keys.createSignInLink(db, secretHash));
  }

  extendGrant(credential: Credential) {
    return this.#changeAccess(credential, UNCHARGED, grants.extendGrant);
  }

  // Webhooks

  listWebhooks() {
    return authorized(this.#state, "operator", {}, webhooks.listWebhooks);
  }

  createWebhook(url: string, request?: RetryKey) {
    this.#state.alarm.expectWebhooks();
    return authorized(this.#state, "operator", {}, (db) =>
      db.sql.atomically(() => webhooks.createWebhook(db, url, request)),
    );
  }

  rotateWebhook(id: string, graceSeconds: number, request?: RetryKey) {
    return authorized(this.#state, "operator", {}, (db) =>
      db.sql.atomically(() => webhooks.rotateWebhook(db, id, graceSeconds, request)),
    );
  }

  replayWebhook(id: string, fromChange?: number) {
    return authorized(this.#state, "operator", {}, (db) => {
      const webhook = webhooks.replayWebhook(db, id, fromChange);
      this.#state.alarm.planDeliveries(db.now);
      return webhook;
    });
  }

  deleteWebhook(id: string) {
    return authorized(this.#state, "operator", {}, (db) => webhooks.deleteWebhook(db, id));
  }

  /** As `authorized`, for work that changes credentials. Streams that it leaves without a right are ended. */
  #changeAccess<Value>(
    credential: AdminCredential | SignIn,
    policy: Policy,
    work: (db: Reading) => Value,
  ) {
    return authorized(this.#state, credential, policy, (db) => {
      const { value } = db.sql.atomically(() => ({ value: work(db) }));
      recheckAccess(this.#state);
      return value;
    });
  }
}

function managing(kind: CredentialKind): Policy {
  // Without `onlyKeys`, a token that lasts an hour could leave behind access that lasts for ever.
  return { scope: { needed: "admin", action: `Managing ${kind}s` }, onlyKeys: kind !== "grant" };
}
