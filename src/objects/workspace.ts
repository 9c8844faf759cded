import { DurableObject } from "cloudflare:workers";
import {
  type Access,
  type Actor,
  type Authority,
  type Minting,
  type NewKey,
  type Proof,
  requireScope,
  unknownKey,
} from "../model/access.ts";
import { attempt, type Outcome, Refusal } from "../model/failure.ts";
import { DAY, MINUTE } from "../model/limits.ts";
import { LISTENER_HEADER, type Listener } from "../model/live.ts";
import { describeError, log } from "../model/log.ts";
import type { Ref } from "../model/resource.ts";
import {
  DEFAULT_SETTINGS,
  type Listing,
  type Settings,
  type SettingsPatch,
} from "../model/workspace.ts";
import { type Kind, newChange, type Reading } from "../store/context.ts";
import { prune } from "../store/history/prune.ts";
import * as keys from "../store/keys.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import * as resources from "../store/resources.ts";
import { loadSettings, saveSettings } from "../store/settings.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import * as subscriptions from "../store/subscriptions.ts";
import { findTool } from "../tools/catalogue.ts";
import { type Call, runTool } from "../tools/run.ts";
import { Alarm } from "./alarm.ts";
import { Listeners } from "./listeners.ts";

const OPERATOR: Actor = { id: "operator", name: "operator", scope: "admin", until: null };

/** One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy. */
export class Workspace extends DurableObject<Env> {
  readonly #sql = new Sql(this.ctx.storage);
  readonly #alarm = new Alarm(this.ctx);
  readonly #listeners = new Listeners(this.ctx);
  readonly #standings = new Map<string, keys.Standing>();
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
    const outcome = this.#as(proof, (db) => {
      const tool = findTool(call.tool);
      if (!tool)
        throw new Refusal("unavailable", "The server is being updated. Try again shortly.", 30);
      const change = newChange(tool.name);
      const result = runTool(db, tool, call, change);
      if (change.id !== undefined || call.idempotency) this.#alarm.ringBy(db.now + DAY);
      if (change.id !== undefined) this.#listeners.announce(db.sql, change);
      return result;
    });
    return JSON.stringify(outcome);
  }

  access(proof: Proof): Outcome<Access> {
    return this.#as(proof, (db) => ({
      scope: db.actor.scope,
      disabledTools: db.settings.disabled_tools,
    }));
  }

  listResources(proof: Proof, cursor: string | undefined) {
    return this.#as(proof, (db) => resources.listResources(db, cursor));
  }

  readResource(proof: Proof, ref: Ref) {
    return this.#as(proof, (db) => resources.readResource(db, ref));
  }

  completeId(proof: Proof, kind: Kind, typed: string) {
    return this.#as(proof, (db) => resources.completeId(db, kind, typed));
  }

  subscribe(proof: Proof, session: string, resource: string, uri: string) {
    return this.#as(proof, (db) => {
      subscriptions.subscribe(
        db,
        subscriptions.sessionKey(db.actor.id, session),
        resource,
        uri,
        this.#listeners.sessions(),
      );
      this.#alarm.ringBy(db.now + DAY);
    });
  }

  /** Without a resource, ends the whole session. */
  unsubscribe(proof: Proof, session: string, resource?: string) {
    return this.#as(proof, (db) => {
      const key = subscriptions.sessionKey(db.actor.id, session);
      subscriptions.unsubscribe(db.sql, key, resource);
      if (resource === undefined) this.#listeners.endSession(key);
    });
  }

  /** Opens a socket for a `Listener`. Only `fetch` can return one. */
  override fetch(request: Request): Response {
    const listener: Listener = JSON.parse(
      decodeURIComponent(request.headers.get(LISTENER_HEADER) ?? ""),
    );
    const outcome = this.#as(listener.proof, ({ actor }) =>
      this.#listeners.accept(actor, listener),
    );
    return outcome.ok
      ? new Response(null, { status: 101, webSocket: outcome.value })
      : Response.json(outcome);
  }

  override webSocketClose(): void {
    // The runtime answers the close, and a socket has no state to clear.
  }

  override alarm(): void {
    this.#alarm.reset();
    if (!this.#settings) return;
    const now = Date.now();
    try {
      subscriptions.dropAbandoned(this.#sql, now - DAY, this.#listeners.sessions());
      this.#alarm.ringBy(this.#sql.atomically(() => prune(this.#sql, now)));
    } catch (error) {
      // The runtime would give up after six tries.
      this.#alarm.ringBy(now + 10 * MINUTE);
      log(this.env, "error", "alarm", describeError(error));
    }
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
      this.#settings = saveSettings(db.sql, db.settings, patch);
      if (`${this.#settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        this.#listeners.announceToolChange();
      return this.#settings;
    });
  }

  async erase(): Promise<Outcome<void>> {
    this.#settings = undefined;
    this.#reviewAccess();
    this.#alarm.reset();
    await this.ctx.storage.deleteAll();
    return { ok: true, value: undefined };
  }

  listKeys(by: Authority) {
    return this.#asAdmin(by, keys.listKeys);
  }

  createKey(by: Authority, key: NewKey, minting: Minting) {
    return this.#asAdmin(by, (db) => keys.createKey(db, key, minting));
  }

  rotateKey(by: Authority, id: string, graceSeconds: number, minting: Minting) {
    return this.#asAdmin(by, (db) => keys.rotateKey(db, id, graceSeconds, minting));
  }

  revokeKey(by: Authority, id: string) {
    return this.#asAdmin(by, (db) => keys.revokeKey(db, id));
  }

  /** Checks the credential and does the work without yielding, so revocation has no gap. */
  #as<Value>(by: Authority, work: (db: Reading) => Value): Outcome<Value> {
    const [sql, settings, now] = [this.#sql, this.#settings, Date.now()];
    return attempt(() => {
      if (!settings) {
        throw by === "operator"
          ? new Refusal("not_found", "The workspace was erased.")
          : unknownKey();
      }
      const actor = by === "operator" ? OPERATOR : keys.admit(this.#standingOf(by), now);
      return work({ sql, settings, actor, now });
    });
  }

  #asAdmin<Value>(by: Authority, work: (db: Reading) => Value): Outcome<Value> {
    return this.#as(by, (db) => {
      requireScope(db.actor, "admin", "Managing access");
      const value = this.ctx.storage.transactionSync(() => work(db));
      this.#reviewAccess();
      return value;
    });
  }

  #reviewAccess(): void {
    this.#standings.clear();
    this.#listeners.review((proof) => this.#as(proof, ({ actor }) => actor));
  }

  #standingOf(proof: Proof): keys.Standing {
    const standing = this.#standings.get(proof.secretHash) ?? keys.standingOf(this.#sql, proof);
    this.#standings.set(proof.secretHash, standing);
    return standing;
  }
}
