import { MINUTE } from "../../model/limits.ts";

const POLL = 20;

/** The memory limit is the isolate's, so this lock is too. It expires, as a cancelled request never releases it. */
let holder: { until: number } | undefined;

/** A parser may take half of an isolate's memory, so they run one at a time. */
export async function withParserLock<Value>(parse: () => Promise<Value>): Promise<Value> {
  // A request may not wait on another's promise, so it polls.
  while (holder && holder.until > Date.now()) await scheduler.wait(POLL);
  const own = { until: Date.now() + MINUTE / 2 };
  holder = own;
  try {
    return await parse();
  } finally {
    if (holder === own) holder = undefined;
  }
}
