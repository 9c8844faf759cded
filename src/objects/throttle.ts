import { DurableObject } from "cloudflare:workers";
import { Refusal, reply } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import { THROTTLE_MIGRATIONS } from "../store/migrations.ts";
import { migrate, Sql } from "../store/sql.ts";

/** Counts what callers with no credential do, by address, a minute at a time. */
export class Throttle extends DurableObject<unknown> {
  readonly #sql = new Sql(this.ctx.storage);

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    migrate(this.#sql, THROTTLE_MIGRATIONS);
  }

  take(key: string, quota: { name: string; perMinute: number }) {
    return reply(() => {
      const now = Date.now();
      this.#sql.run("DELETE FROM attempts WHERE until <= ?", now);
      const until = this.#sql.number(
        "SELECT until FROM attempts WHERE key = ? AND count >= ?",
        key,
        quota.perMinute,
      );
      if (until) {
        const retryAfterSeconds = Math.ceil((until - now) / SECOND);
        const message = `There have been too many ${quota.name} from your address. Try again in ${retryAfterSeconds} s.`;
        throw new Refusal("rate_limited", message, {
          retry_after_seconds: retryAfterSeconds,
          quota: { name: quota.name, per_minute: quota.perMinute },
        });
      }
      this.#sql.run(
        "INSERT INTO attempts VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1",
        key,
        now + MINUTE,
      );
    });
  }

  giveBack(key: string) {
    return reply(() =>
      this.#sql.run("UPDATE attempts SET count = count - 1 WHERE key = ? AND count > 0", key),
    );
  }
}
