import { DurableObject } from "cloudflare:workers";
import { Refusal, reply } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import { THROTTLE_MIGRATIONS } from "../store/server-migrations.ts";
import { migrate, Sql } from "../store/sql.ts";

const CHALLENGE_LIFETIME = 10 * MINUTE;

/** One shard of what is known of callers with no credential: how often each address has tried, and the passkey challenges that are open. */
export class Throttle extends DurableObject<unknown> {
  readonly #sql = new Sql(this.ctx.storage);

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    migrate(this.#sql, THROTTLE_MIGRATIONS);
  }

  /** A quota's count runs for a minute, or for its `minutes`. */
  take(key: string, quota: { name: string; perMinute: number; minutes?: number }) {
    const { name, perMinute, minutes = 1 } = quota;
    return reply(() => {
      const now = Date.now();
      this.#sql.run("DELETE FROM attempts WHERE until <= ?", now);
      const until = this.#sql.number(
        "SELECT until FROM attempts WHERE key = ? AND count >= ?",
        key,
        Math.round(perMinute * minutes),
      );
      if (until) {
        const retryAfterSeconds = Math.ceil((until - now) / SECOND);
        const message = `There have been too many ${name} from your address. Try again in ${retryAfterSeconds} s.`;
        throw new Refusal("rate_limited", message, {
          retry_after_seconds: retryAfterSeconds,
          quota: minutes === 1 ? { name, per_minute: perMinute } : undefined,
        });
      }
      this.#sql.run(
        "INSERT INTO attempts VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1",
        key,
        now + minutes * MINUTE,
      );
    });
  }

  keepChallenge(challenge: string) {
    return reply(() => {
      const now = Date.now();
      this.#sql.run("DELETE FROM challenges WHERE until <= ?", now);
      this.#sql.insertAll("challenges", [{ challenge, until: now + CHALLENGE_LIFETIME }]);
    });
  }

  /** Returns whether the challenge was open. It is not afterwards. */
  spendChallenge(challenge: string) {
    const query = "DELETE FROM challenges WHERE challenge = ? AND until > ? RETURNING 1";
    return reply(() => this.#sql.all(query, challenge, Date.now()).length > 0);
  }

  giveBack(key: string) {
    return reply(() =>
      this.#sql.run("UPDATE attempts SET count = count - 1 WHERE key = ? AND count > 0", key),
    );
  }
}
