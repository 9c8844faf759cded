import {
  type Actor,
  type Authority,
  type CredentialKind,
  type Proof,
  requireScope,
  type SignIn,
  unknownCredential,
} from "../model/access.ts";
import { attempt, type Outcome, Refusal } from "../model/failure.ts";
import type { Settings } from "../model/workspace.ts";
import type { Change, Reading } from "../store/context.ts";
import { WORKSPACE_MIGRATIONS } from "../store/migrations.ts";
import { loadSettings } from "../store/settings.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";
import { Chores } from "./chores.ts";
import { Gate } from "./gate.ts";
import { Listeners } from "./listeners.ts";
import { RestoreLock } from "./restore-lock.ts";

const OPERATOR: Actor = { id: "operator", name: "operator", scope: "admin", until: null };

type Work<Value> = (db: Reading) => Value;

/** What a workspace holds in memory, and the checks that its calls pass through. */
export class Tenant {
  readonly sql: Sql;
  readonly gate: Gate;
  readonly chores: Chores;
  readonly listeners: Listeners;
  readonly restore: RestoreLock;
  /** Absent in an object that was never provisioned, or was erased. Such an object writes nothing. */
  settings: Settings | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    this.sql = new Sql(ctx.storage);
    this.gate = new Gate(this.sql);
    this.chores = new Chores(ctx, this.sql, env);
    this.listeners = new Listeners(ctx);
    this.restore = new RestoreLock(this.sql);
    if (!hasTables(this.sql)) return;
    migrate(this.sql, WORKSPACE_MIGRATIONS);
    this.settings = loadSettings(this.sql);
  }

  /** Checks the credential and does the work without yielding, so revocation has no gap. */
  as<Value>(by: Authority | SignIn, work: Work<Value>): Outcome<Value> {
    const [{ sql, settings }, now] = [this, Date.now()];
    return attempt(() => {
      if (!settings) {
        throw by === "operator"
          ? new Refusal("not_found", "The workspace was erased.")
          : unknownCredential(by.kind);
      }
      const actor = by === "operator" ? OPERATOR : this.gate.admit(by, settings, now);
      return work({ sql, settings, actor, now });
    });
  }

  limited<Value>(by: Authority, work: Work<Value>): Outcome<Value> {
    return this.as(by, (db) => {
      if (by !== "operator") this.gate.charge(db.actor, db.settings, db.now);
      return work(db);
    });
  }

  metered<Value>(proof: Proof, kind: "reads" | "writes", work: Work<Value>): Outcome<Value> {
    return this.limited(proof, (db) => {
      this.chores.count(kind, db.now);
      return work(db);
    });
  }

  managing<Value>(by: Authority, kind: CredentialKind, work: Work<Value>): Outcome<Value> {
    return this.limited(by, (db) => {
      // Otherwise a token that lasts an hour could leave behind access that lasts for ever.
      if (kind !== "grant" && by !== "operator" && !db.actor.key) {
        throw new Refusal(
          "forbidden",
          `Only an admin key can manage ${kind}s, or a console that was signed in to with one; not an OAuth token or a JWT.`,
        );
      }
      requireScope(db.actor, "admin", `Managing ${kind}s`);
      return this.changingAccess(() => work(db));
    });
  }

  changingAccess<Value>(work: () => Value): Value {
    const { value } = this.sql.atomically(() => ({ value: work() }));
    this.reviewAccess();
    return value;
  }

  reviewAccess(): void {
    this.gate.forgetStandings();
    this.listeners.review((proof) => this.as(proof, ({ actor }) => actor));
  }

  /** Call once a change is stored. */
  publish({ now }: Reading, change: Change): void {
    if (change.id === undefined) return;
    this.listeners.announce(this.sql, change);
    this.chores.planDeliveries(now);
  }
}
