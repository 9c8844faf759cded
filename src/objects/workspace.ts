import { DurableObject } from "cloudflare:workers";
import {
  type Access,
  type Actor,
  type Authority,
  type CredentialKind,
  type Idempotency,
  type Minting,
  type NewCredential,
  type Proof,
  requireScope,
  type SignIn,
  unknownCredential,
} from "../model/access.ts";
import { attempt, type Outcome, Refusal } from "../model/failure.ts";
import { LISTENER_HEADER, type Listener } from "../model/live.ts";
import type { Ref } from "../model/resource.ts";
import {
  DEFAULT_SETTINGS,
  type Listing,
  type Settings,
  type SettingsPatch,
} from "../model/workspace.ts";
import { listCredentials, revokeCredential } from "../store/access/credentials.ts";
import * as grants from "../store/access/grants.ts";
import * as keys from "../store/access/keys.ts";
import { type Kind, newChange, type Reading } from "../store/context.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import * as resources from "../store/resources.ts";
import { loadSettings, saveSettings } from "../store/settings.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import { sessionKey, subscribe, unsubscribe } from "../store/subscriptions.ts";
import { usageBetween } from "../store/usage.ts";
import * as webhooks from "../store/webhooks.ts";
import { findTool } from "../tools/catalogue.ts";
import { type Call, runTool } from "../tools/run.ts";
import { Chores } from "./chores.ts";
import { Gate } from "./gate.ts";
import { Listeners } from "./listeners.ts";

const OPERATOR: Actor = { id: "operator", name: "operator", scope: "admin", until: null };

type Work<Value> = (db: Reading) => Value;

/** One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy. */
export class Workspace extends DurableObject<Env> {
  readonly #sql = new Sql(this.ctx.storage);
  readonly #gate = new Gate(this.#sql);
  readonly #chores = new Chores(this.ctx, this.#sql, this.env);
  readonly #listeners = new Listeners(this.ctx);
  /** Absent in an object that was never provisioned, or was erased. Such an object writes nothing. */
  #settings: Settings | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    if (!hasTables(this.#sql)) return;
    migrate(this.#sql, WORKSPACE_MIGRATIONS);
    this.#settings = loadSettings(this.#sql);
  }

  /** Takes a `[Proof, Call]` and returns an `Outcome`, as JSON: strings cross RPC at half the cost. */
  call(json: string): string {
    const [proof, call]: [Proof, Call] = JSON.parse(json);
    const tool = findTool(call.tool);
    const run = (db: Reading) => {
      if (!tool)
        throw new Refusal("unavailable", "The server is being updated.", { retryAfterSeconds: 30 });
      const change = newChange(tool.name);
      const result = runTool(db, tool, call, change);
      if (change.id === undefined) return result;
      this.#listeners.announce(db.sql, change);
      this.#chores.planDeliveries(db.now);
      return result;
    };
    const kind = tool?.scope === "read" ? "reads" : "writes";
    return JSON.stringify(call.again ? this.#as(proof, run) : this.#metered(proof, kind, run));
  }

  access(proof: Proof): Outcome<Access> {
    return this.#limited(proof, (db) => ({
      scope: db.actor.scope,
      disabledTools: db.settings.disabled_tools,
    }));
  }

  listResources(proof: Proof, cursor: string | undefined) {
    return this.#metered(proof, "reads", (db) => resources.listResources(db, cursor));
  }

  readResource(proof: Proof, ref: Ref) {
    return this.#metered(proof, "reads", (db) => resources.readResource(db, ref));
  }

  completeId(proof: Proof, kind: Kind, typed: string) {
    return this.#metered(proof, "reads", (db) => resources.completeId(db, kind, typed));
  }

  subscribe(proof: Proof, session: string, resource: string, uri: string) {
    return this.#metered(proof, "reads", (db) =>
      subscribe(db, sessionKey(db.actor.id, session), resource, uri, this.#listeners.sessions()),
    );
  }

  /** Without a resource, ends the whole session. */
  unsubscribe(proof: Proof, session: string, resource?: string) {
    return this.#limited(proof, (db) => {
      const key = sessionKey(db.actor.id, session);
      unsubscribe(db.sql, key, resource);
      if (resource === undefined) this.#listeners.endSession(key);
    });
  }

  /** Opens a socket for a `Listener`. Only `fetch` can return one. */
  override fetch(request: Request): Response {
    const listener: Listener = JSON.parse(
      decodeURIComponent(request.headers.get(LISTENER_HEADER) ?? ""),
    );
    const accept = ({ actor }: Reading) => this.#listeners.accept(actor, listener);
    // A wait was charged with its call.
    const outcome =
      listener.hears === "work"
        ? this.#as(listener.proof, accept)
        : this.#limited(listener.proof, accept);
    return outcome.ok
      ? new Response(null, { status: 101, webSocket: outcome.value })
      : Response.json(outcome);
  }

  override webSocketClose(): void {
    // The runtime answers the close, and a socket has no state to clear.
  }

  override async alarm(): Promise<void> {
    if (this.#settings) await this.#chores.run(this.#settings.id, this.#listeners.sessions());
  }

  provision({ id, name, created_at }: Listing, patch: SettingsPatch) {
    this.#settings ??= this.#sql.atomically(() => {
      migrate(this.#sql, WORKSPACE_MIGRATIONS);
      return saveSettings(this.#sql, { ...DEFAULT_SETTINGS, id, name, created_at }, patch);
    });
    return this.show();
  }

  show() {
    return this.#as("operator", (db) => db.settings);
  }

  configure(patch: SettingsPatch) {
    return this.#as("operator", (db) => {
      const settings = saveSettings(db.sql, db.settings, patch);
      this.#settings = settings;
      if (patch.limits) this.#gate.refill();
      if (`${settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        this.#listeners.announceToolChange();
      this.#reviewAccess();
      return settings;
    });
  }

  usage(from?: string, to?: string) {
    return this.#as("operator", (db) => {
      this.#chores.storeUsage();
      return usageBetween(db.sql, from, to);
    });
  }

  async erase(): Promise<Outcome<void>> {
    this.#settings = undefined;
    this.#reviewAccess();
    this.#chores.drop();
    await this.ctx.storage.deleteAll();
    return { ok: true, value: undefined };
  }

  listCredentials(by: Authority, kind: CredentialKind) {
    return this.#managing(by, kind, (db) => listCredentials(db, kind));
  }

  createCredential(
    by: Authority,
    kind: "key" | "invitation",
    wanted: NewCredential,
    minting: Minting,
  ) {
    return this.#managing(by, kind, (db) => keys.createCredential(db, kind, wanted, minting));
  }

  rotateKey(by: Authority, id: string, graceSeconds: number, minting: Minting) {
    return this.#managing(by, "key", (db) => keys.rotateKey(db, id, graceSeconds, minting));
  }

  revokeCredential(by: Authority, kind: CredentialKind, id: string) {
    return this.#managing(by, kind, (db) => revokeCredential(db, kind, id));
  }

  revokeSubject(by: Authority, subject: string) {
    return this.#managing(by, "grant", (db) => grants.revokeSubject(db, subject));
  }

  /** What a consent page shows of the person and the workspace. */
  signIn(signIn: SignIn) {
    return this.#as(signIn, ({ actor, settings }) => ({
      workspace: settings.name,
      name: actor.name,
      scope: actor.scope,
    }));
  }

  createGrant(signIn: SignIn, grant: grants.NewGrant) {
    return this.#as(signIn, (db) =>
      this.#changingAccess(() => grants.createGrant(db, signIn, grant)),
    );
  }

  extendGrant(proof: Proof) {
    return this.#as(proof, (db) => this.#changingAccess(() => grants.extendGrant(db)));
  }

  listWebhooks() {
    return this.#as("operator", webhooks.listWebhooks);
  }

  createWebhook(url: string, request?: Idempotency) {
    return this.#as("operator", (db) =>
      db.sql.atomically(() => webhooks.createWebhook(db, url, request)),
    );
  }

  rotateWebhook(id: string, graceSeconds: number, request?: Idempotency) {
    return this.#as("operator", (db) =>
      db.sql.atomically(() => webhooks.rotateWebhook(db, id, graceSeconds, request)),
    );
  }

  replayWebhook(id: string, fromChange?: number) {
    return this.#as("operator", (db) => {
      const webhook = webhooks.replayWebhook(db, id, fromChange);
      this.#chores.planDeliveries(db.now);
      return webhook;
    });
  }

  deleteWebhook(id: string) {
    return this.#as("operator", (db) => webhooks.deleteWebhook(db, id));
  }

  /** Checks the credential and does the work without yielding, so revocation has no gap. */
  #as<Value>(by: Authority | SignIn, work: Work<Value>): Outcome<Value> {
    const [sql, settings, now] = [this.#sql, this.#settings, Date.now()];
    return attempt(() => {
      if (!settings) {
        throw by === "operator"
          ? new Refusal("not_found", "The workspace was erased.")
          : unknownCredential(by.kind);
      }
      const actor = by === "operator" ? OPERATOR : this.#gate.admit(by, settings, now);
      return work({ sql, settings, actor, now });
    });
  }

  #limited<Value>(by: Authority, work: Work<Value>): Outcome<Value> {
    return this.#as(by, (db) => {
      if (by !== "operator") this.#gate.charge(db.actor, db.settings, db.now);
      return work(db);
    });
  }

  #metered<Value>(proof: Proof, kind: "reads" | "writes", work: Work<Value>): Outcome<Value> {
    return this.#limited(proof, (db) => {
      this.#chores.count(kind, db.now);
      return work(db);
    });
  }

  #managing<Value>(by: Authority, kind: CredentialKind, work: Work<Value>): Outcome<Value> {
    return this.#limited(by, (db) => {
      // Otherwise a token that lasts an hour could leave behind access that lasts for ever.
      if (kind !== "grant" && by !== "operator" && by.kind !== "key") {
        throw new Refusal(
          "forbidden",
          `Only an admin key can manage ${kind}s, not an OAuth token or a JWT.`,
        );
      }
      requireScope(db.actor, "admin", `Managing ${kind}s`);
      return this.#changingAccess(() => work(db));
    });
  }

  #changingAccess<Value>(work: () => Value): Value {
    const value = this.ctx.storage.transactionSync(work);
    this.#reviewAccess();
    return value;
  }

  #reviewAccess(): void {
    this.#gate.forgetStandings();
    this.#listeners.review((proof) => this.#as(proof, ({ actor }) => actor));
  }
}
