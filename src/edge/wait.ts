import { SECOND } from "../model/limits.ts";
import type { Result } from "../tools/tool.ts";
import type { CallerContext } from "./context.ts";
import { listen } from "./listen.ts";

/**
 * Repeats a call until it finds work or the time is up. It is repeated only when the workspace says
 * that something became ready, or when a lease is due to run out.
 */
export async function waitForWork(
  c: CallerContext,
  seconds: number,
  first: Result,
  call: () => Promise<Result>,
  idle: (result: Result) => boolean,
): Promise<Result> {
  const deadline = Date.now() + seconds * SECOND;
  const { signal } = c.req.raw;
  let wake = Promise.withResolvers<void>();
  let ended = false;
  const feed = await listen(c, { hears: "work" });
  feed.open(
    (news) => news.work && wake.resolve(),
    () => {
      ended = true;
      wake.resolve();
    },
  );
  signal.addEventListener("abort", feed.close);

  try {
    let result = first;
    // A task claimed for a caller who has gone would be stranded until its lease ran out.
    while (!signal.aborted) {
      // Armed before the call, so that news which arrives during it is not missed.
      wake = Promise.withResolvers();
      result = await call();
      if (!idle(result) || ended || Date.now() >= deadline) return result;

      const expiry = Date.parse(String(result.next_lease_expiry)) || Infinity;
      const timer = setTimeout(wake.resolve, Math.max(Math.min(deadline, expiry) - Date.now(), 1));
      await wake.promise;
      clearTimeout(timer);
    }
    return result;
  } finally {
    feed.close();
  }
}
