import { DurableObject } from "cloudflare:workers";
import type {
  Access,
  Authority,
  CredentialKind,
  Idempotency,
  Minting,
  NewCredential,
  Proof,
  SignIn,
} from "../model/access.ts";
import { requireScope } from "../model/access.ts";
import { type Outcome, Refusal } from "../model/failure.ts";
import type { Upload } from "../model/file.ts";
import type { Kind, Ref } from "../model/item.ts";
import { LISTENER_HEADER, type Listener } from "../model/live.ts";
import { DEFAULT_SETTINGS, type Listing, type SettingsPatch } from "../model/workspace.ts";
import { listCredentials, revokeCredential } from "../store/access/credentials.ts";
import * as grants from "../store/access/grants.ts";
import * as keys from "../store/access/keys.ts";
import { newChange, type Reading } from "../store/context.ts";
import { ITEM_KINDS } from "../store/kinds.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import * as resources from "../store/resources.ts";
import { saveSettings } from "../store/settings.ts";
import { migrate } from "../store/sql.ts";
import { sessionKey, subscribe, unsubscribe } from "../store/subscriptions.ts";
import { usageBetween } from "../store/usage.ts";
import * as webhooks from "../store/webhooks.ts";
import { findTool } from "../tools/catalogue.ts";
import { type Call, runTool } from "../tools/run.ts";
import { Tenant } from "./tenant.ts";
import { openTransfer, type StepTypes, takeStep } from "./transfers.ts";

/** One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy. */
export class Workspace extends DurableObject<Env> {
  readonly #tenant = new Tenant(this.ctx, this.env);

  /** Takes a `[Proof, Call]` and returns an `Outcome`, as JSON: strings cross RPC at half the cost. */
  call(json: string): string | Promise<string> {
    const [proof, call]: [Proof, Call] = JSON.parse(json);
    const [tenant, tool] = [this.#tenant, findTool(call.tool)];
    const kind = tool?.scope === "read" ? "reads" : "writes";
    const run = (db: Reading) => {
      if (!tool)
        throw new Refusal("unavailable", "The server is being updated.", {
          retry_after_seconds: 30,
        });
      if (kind === "writes") tenant.restore.check();
      const change = newChange(tool.name);
      const result = runTool(db, tool, call, change);
      tenant.publish(db, change);
      return result;
    };
    const answer = () =>
      JSON.stringify(call.again ? tenant.as(proof, run) : tenant.metered(proof, kind, run));
    return kind === "reads" ? answer() : tenant.restore.after(answer);
  }

  openTransfer(proof: Proof, kind: "upload" | "import" | "read") {
    return openTransfer(this.#tenant, proof, kind);
  }

  /** Input that holds no bytes comes as JSON, which crosses RPC faster than many small objects. */
  transfer(proof: Proof, step: keyof StepTypes, input: string | Upload) {
    return takeStep(
      this.#tenant,
      proof,
      step,
      typeof input === "string" ? JSON.parse(input) : input,
    );
  }

  access(proof: Proof): Outcome<Access> {
    return this.#tenant.limited(proof, (db) => ({
      scope: db.actor.scope,
      disabledTools: db.settings.disabled_tools,
    }));
  }

  listResources(proof: Proof, cursor: string | undefined) {
    return this.#tenant.metered(proof, "reads", (db) => resources.listResources(db, cursor));
  }

  readResource(proof: Proof, ref: Ref) {
    return this.#tenant.metered(proof, "reads", (db) => resources.readResource(db, ref));
  }

  completeId(proof: Proof, kind: Kind, typed: string) {
    return this.#tenant.metered(proof, "reads", (db) => ITEM_KINDS[kind].complete(db, typed));
  }

  subscribe(proof: Proof, session: string, resource: string, uri: string) {
    return this.#tenant.metered(proof, "reads", (db) =>
      subscribe(
        db,
        sessionKey(db.actor.id, session),
        resource,
        uri,
        this.#tenant.listeners.sessions(),
      ),
    );
  }

  /** Without a resource, ends the whole session. */
  unsubscribe(proof: Proof, session: string, resource?: string) {
    return this.#tenant.limited(proof, (db) => {
      const key = sessionKey(db.actor.id, session);
      unsubscribe(db.sql, key, resource);
      if (resource === undefined) this.#tenant.listeners.endSession(key);
    });
  }

  /** Opens a socket for a `Listener`. Only `fetch` can return one. */
  override fetch(request: Request): Response {
    const listener: Listener = JSON.parse(
      decodeURIComponent(request.headers.get(LISTENER_HEADER) ?? ""),
    );
    const accept = ({ actor }: Reading) => this.#tenant.listeners.accept(actor, listener);
    // A wait was charged with its call.
    const outcome =
      listener.hears === "work"
        ? this.#tenant.as(listener.proof, accept)
        : this.#tenant.limited(listener.proof, accept);
    return outcome.ok
      ? new Response(null, { status: 101, webSocket: outcome.value })
      : Response.json(outcome);
  }

  override webSocketClose(): void {
    // The runtime answers the close, and a socket has no state to clear.
  }

  override async alarm(): Promise<void> {
    const { settings, restore, chores, listeners } = this.#tenant;
    if (!settings) return;
    // Half a history must be neither delivered nor pruned.
    if (restore.isHeld()) chores.postpone();
    else await chores.run(settings.id, listeners.sessions());
  }

  provision({ id, name, created_at }: Listing, patch: SettingsPatch) {
    this.#tenant.settings ??= this.#tenant.sql.atomically(() => {
      migrate(this.#tenant.sql, WORKSPACE_MIGRATIONS);
      return saveSettings(this.#tenant.sql, { ...DEFAULT_SETTINGS, id, name, created_at }, patch);
    });
    return this.show();
  }

  show() {
    return this.#tenant.as("operator", (db) => db.settings);
  }

  configure(patch: SettingsPatch) {
    return this.#tenant.as("operator", (db) => {
      const settings = saveSettings(db.sql, db.settings, patch);
      this.#tenant.settings = settings;
      if (patch.limits) this.#tenant.gate.refill();
      if (`${settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        this.#tenant.listeners.announceToolChange();
      this.#tenant.reviewAccess();
      return settings;
    });
  }

  usage(by: Authority, from?: string, to?: string) {
    return this.#tenant.limited(by, (db) => {
      requireScope(db.actor, "admin", "Seeing usage");
      this.#tenant.chores.storeUsage();
      return { ...usageBetween(db.sql, from, to), limits: db.settings.limits };
    });
  }

  async erase(): Promise<Outcome<void>> {
    this.#tenant.settings = undefined;
    this.#tenant.reviewAccess();
    this.#tenant.chores.drop();
    await this.ctx.storage.deleteAll();
    return { ok: true, value: undefined };
  }

  listCredentials(by: Authority, kind: CredentialKind) {
    return this.#tenant.managing(by, kind, (db) => listCredentials(db, kind));
  }

  createCredential(
    by: Authority,
    kind: "key" | "invitation",
    wanted: NewCredential,
    minting: Minting,
  ) {
    return this.#tenant.managing(by, kind, (db) =>
      keys.createCredential(db, kind, wanted, minting),
    );
  }

  rotateKey(by: Authority, id: string, graceSeconds: number, minting: Minting) {
    return this.#tenant.managing(by, "key", (db) => keys.rotateKey(db, id, graceSeconds, minting));
  }

  revokeCredential(by: Authority, kind: CredentialKind, id: string) {
    return this.#tenant.managing(by, kind, (db) => revokeCredential(db, kind, id));
  }

  revokeSubject(by: Authority, subject: string) {
    return this.#tenant.managing(by, "grant", (db) => grants.revokeSubject(db, subject));
  }

  /** What a consent page shows of the person and the workspace. */
  signIn(signIn: SignIn) {
    return this.#tenant.as(signIn, ({ actor, settings }) => ({
      workspace: settings.name,
      name: actor.name,
      scope: actor.scope,
    }));
  }

  createGrant(signIn: SignIn, grant: grants.NewGrant) {
    return this.#tenant.as(signIn, (db) =>
      this.#tenant.changingAccess(() => grants.createGrant(db, signIn, grant)),
    );
  }

  createSession(signIn: SignIn, secretHash: string, lifetime: number) {
    return this.#tenant.as(signIn, (db) =>
      this.#tenant.changingAccess(() => grants.createSession(db, signIn, secretHash, lifetime)),
    );
  }

  showSession(proof: Proof) {
    return this.#tenant.limited(proof, grants.showSession);
  }

  endSession(proof: Proof) {
    return this.#tenant.as(proof, (db) =>
      this.#tenant.changingAccess(() => revokeCredential(db, "grant", db.actor.id)),
    );
  }

  createSignInLink(proof: Proof, secretHash: string) {
    return this.#tenant.limited(proof, (db) =>
      db.sql.atomically(() => keys.createSignInLink(db, secretHash)),
    );
  }

  extendGrant(proof: Proof) {
    return this.#tenant.as(proof, (db) =>
      this.#tenant.changingAccess(() => grants.extendGrant(db)),
    );
  }

  listWebhooks() {
    return this.#tenant.as("operator", webhooks.listWebhooks);
  }

  createWebhook(url: string, request?: Idempotency) {
    this.#tenant.chores.expectWebhooks();
    return this.#tenant.as("operator", (db) =>
      db.sql.atomically(() => webhooks.createWebhook(db, url, request)),
    );
  }

  rotateWebhook(id: string, graceSeconds: number, request?: Idempotency) {
    return this.#tenant.as("operator", (db) =>
      db.sql.atomically(() => webhooks.rotateWebhook(db, id, graceSeconds, request)),
    );
  }

  replayWebhook(id: string, fromChange?: number) {
    return this.#tenant.as("operator", (db) => {
      const webhook = webhooks.replayWebhook(db, id, fromChange);
      this.#tenant.chores.planDeliveries(db.now);
      return webhook;
    });
  }

  deleteWebhook(id: string) {
    return this.#tenant.as("operator", (db) => webhooks.deleteWebhook(db, id));
  }
}
