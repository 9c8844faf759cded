import { SECOND } from "../model/limits.ts";
import type { Result } from "../tools/run.ts";
import type { Principal } from "./auth/principal.ts";
import type { Context } from "./context.ts";
import { listen } from "./live.ts";

/**
 * Repeats a call until it finds work or the time is up. It is repeated only when the workspace says
 * that something became ready, or when a lease is due to run out.
 */
export async function waitForWork(
  c: Context,
  principal: Principal,
  seconds: number,
  first: Result,
  call: () => Promise<Result>,
  idle: (result: Result) => boolean,
): Promise<Result> {
  const deadline = Date.now() + seconds * SECOND;
  const { signal } = c.req.raw;
  let stirred = Promise.withResolvers<void>();
  let ended = false;
  const line = await listen(c.env, principal, { hears: "work" });
  line.open(
    (news) => news.work && stirred.resolve(),
    () => {
      ended = true;
      stirred.resolve();
    },
  );
  signal.addEventListener("abort", line.close);

  try {
    let result = first;
    // A task claimed for a caller who has gone would be stranded until its lease ran out.
    while (!signal.aborted) {
      // Armed before the call, so that news which arrives during it is not missed.
      stirred = Promise.withResolvers();
      result = await call();
      if (!idle(result) || ended || Date.now() >= deadline) return result;

      const expiry = Date.parse(String(result.next_lease_expiry)) || Infinity;
      const timer = setTimeout(
        stirred.resolve,
        Math.max(Math.min(deadline, expiry) - Date.now(), 1),
      );
      await stirred.promise;
      clearTimeout(timer);
    }
    return result;
  } finally {
    line.close();
  }
}
