import type { Actor, Proof, SignIn } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import type { Settings } from "../model/workspace.ts";
import { admit, type Standing, standingOf } from "../store/access/credentials.ts";
import type { Sql } from "../store/sql.ts";

const MOST_BUCKETS = 10_000;

/** Decides who gets into a workspace, and how often. It keeps nothing that must last. */
export class Gate {
  readonly #sql: Sql;
  readonly #standings = new Map<string, Standing>();
  /** Token buckets, each as the time at which it will be full again. */
  readonly #fullAt = new Map<string, number>();

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  admit(proof: Proof | SignIn, settings: Settings, now: number): Actor {
    const actor = admit(proof, now, (stored) => {
      const key = stored.kind === "grant" ? stored.id : stored.kind + stored.secretHash;
      const standing = this.#standings.get(key) ?? standingOf(this.#sql, stored);
      this.#standings.set(key, standing);
      return standing;
    });
    if (!settings.suspended) return actor;
    throw new Refusal(
      "forbidden",
      "This workspace is suspended. Its data is intact; ask the operator to resume it.",
    );
  }

  /** Takes a token from the credential's bucket and the workspace's, or from neither. */
  charge(actor: Actor, { limits }: Settings, now: number): void {
    const credential = this.#afterTaking(actor.id, "credential", limits.credential_per_minute, now);
    const workspace = this.#afterTaking("", "workspace", limits.workspace_per_minute, now);
    if (this.#fullAt.size >= MOST_BUCKETS) {
      for (const [key, time] of this.#fullAt) if (time <= now) this.#fullAt.delete(key);
    }
    this.#fullAt.set(actor.id, credential).set("", workspace);
  }

  /** Call after any change to a credential. */
  forgetStandings(): void {
    this.#standings.clear();
  }

  /** Call after a change to the limits, which the buckets are measured in. */
  refill(): void {
    this.#fullAt.clear();
  }

  #afterTaking(key: string, name: string, perMinute: number, now: number): number {
    const fullAt = Math.max(this.#fullAt.get(key) ?? 0, now) + MINUTE / perMinute;
    // The last millisecond is left to rounding.
    const wait = fullAt - now - MINUTE - 1;
    if (wait <= 0) return fullAt;
    const retryAfterSeconds = Math.ceil(wait / SECOND);
    const message = `This ${name} may make ${perMinute} calls a minute. Nothing was done; try again in ${retryAfterSeconds} s.`;
    throw new Refusal("rate_limited", message, {
      retry_after_seconds: retryAfterSeconds,
      quota: { name, per_minute: perMinute },
    });
  }
}
