import { MINUTE } from "../../model/limits.ts";

const POLL = 20;

/** Whose turn it is in this isolate. It lapses, as a request that is cancelled never gives it up. */
let holder: { until: number } | undefined;

/** A parser may take half of an isolate's memory, so they run one at a time. */
export async function inTurn<Value>(parse: () => Promise<Value>): Promise<Value> {
  // A request may not wait on another's promise, so it looks again and again.
  while (holder && holder.until > Date.now()) await scheduler.wait(POLL);
  const own = { until: Date.now() + MINUTE / 2 };
  holder = own;
  try {
    return await parse();
  } finally {
    if (holder === own) holder = undefined;
  }
}
