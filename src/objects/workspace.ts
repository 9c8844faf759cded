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
import {
  DEFAULT_SETTINGS,
  type Listing,
  type Settings,
  type SettingsPatch,
} from "../model/workspace.ts";
import type { Reading } from "../store/context.ts";
import * as keys from "../store/keys.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import { loadSettings, saveSettings } from "../store/settings.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import { findTool } from "../tools/catalogue.ts";
import { type Call, runTool } from "../tools/run.ts";

const OPERATOR: Actor = { id: "operator", name: "operator", scope: "admin" };

/** One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy. */
export class Workspace extends DurableObject<Env> {
  readonly #sql = new Sql(this.ctx.storage.sql);
  /** Absent in an object that was never provisioned, or was erased. Such an object writes nothing. */
  #settings: Settings | undefined;
  readonly #standings = new Map<string, keys.Standing>();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    if (!hasTables(this.#sql)) return;
    ctx.storage.transactionSync(() => migrate(this.#sql, WORKSPACE_MIGRATIONS));
    this.#settings = loadSettings(this.#sql);
  }

  /** Takes a `[Proof, Call]` and returns an `Outcome`, as JSON: strings cross RPC at half the cost. */
  call(json: string): string {
    const [proof, call]: [Proof, Call] = JSON.parse(json);
    const outcome = this.#as(proof, (db) => {
      const tool = findTool(call.tool);
      if (!tool)
        throw new Refusal("unavailable", "The server is being updated. Try again shortly.", 30);
      if (tool.scope === "read") return runTool(db, tool, call);
      return this.ctx.storage.transactionSync(() => runTool(db, tool, call));
    });
    return JSON.stringify(outcome);
  }

  access(proof: Proof): Outcome<Access> {
    return this.#as(proof, ({ actor }) => ({ scope: actor.scope }));
  }

  provision({ id, name, created_at }: Listing, patch: SettingsPatch) {
    this.#settings ??= this.ctx.storage.transactionSync(() => {
      migrate(this.#sql, WORKSPACE_MIGRATIONS);
      return saveSettings(this.#sql, { ...DEFAULT_SETTINGS, id, name, created_at }, patch);
    });
    return this.show();
  }

  show() {
    return this.#as("operator", (db) => db.settings);
  }

  configure(patch: SettingsPatch) {
    const outcome = this.#as("operator", (db) => saveSettings(db.sql, db.settings, patch));
    if (outcome.ok) this.#settings = outcome.value;
    return outcome;
  }

  async erase(): Promise<Outcome<void>> {
    this.#settings = undefined;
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
      this.#standings.clear();
      return this.ctx.storage.transactionSync(() => work(db));
    });
  }

  #standingOf(proof: Proof): keys.Standing {
    const standing = this.#standings.get(proof.secretHash) ?? keys.standingOf(this.#sql, proof);
    this.#standings.set(proof.secretHash, standing);
    return standing;
  }
}
