import type { Actor } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import type { Settings } from "../model/workspace.ts";

const MOST_BUCKETS = 10_000;
const WORKSPACE = "";

/** Token buckets for a workspace and each of its credentials. They live only in memory. */
export class RateLimiter {
  /** Each bucket, as the time at which it will be full again. */
  readonly #fullAt = new Map<string, number>();

  /** Takes a token from the credential's bucket and the workspace's, or from neither. */
  charge(actor: Actor, { limits }: Settings, now: number): void {
    const credential = this.#afterTaking(actor.id, "credential", limits.credential_per_minute, now);
    const workspace = this.#afterTaking(WORKSPACE, "workspace", limits.workspace_per_minute, now);
    if (this.#fullAt.size >= MOST_BUCKETS) {
      for (const [key, time] of this.#fullAt) if (time <= now) this.#fullAt.delete(key);
    }
    this.#fullAt.set(actor.id, credential);
    this.#fullAt.set(WORKSPACE, workspace);
  }

  /** Call after a change to the limits, which the buckets are measured in. */
  refill(): void {
    this.#fullAt.clear();
  }

  /** When a bucket will be full again if one more token is taken. Refuses if it has none. */
  #afterTaking(key: string, name: string, per_minute: number, now: number): number {
    const fullAt = Math.max(this.#fullAt.get(key) ?? 0, now) + MINUTE / per_minute;
    // The last millisecond is left to rounding.
    const waitMs = fullAt - now - MINUTE - 1;
    if (waitMs <= 0) return fullAt;
    const retry_after_seconds = Math.ceil(waitMs / SECOND);
    const message = `This ${name} may make ${per_minute} calls a minute. Nothing was done; try again in ${retry_after_seconds} s.`;
    throw new Refusal("rate_limited", message, {
      retry_after_seconds,
      quota: { name, per_minute },
    });
  }
}
