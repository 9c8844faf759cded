import type { Outcome } from "../model/failure.ts";
import { mapInParallel } from "../model/parallel.ts";
import { callCount, type DayRange, totalsOf, type UsageDay } from "../model/usage.ts";

/** An invocation may await six responses at once. */
const AT_ONCE = 6;

interface UsageSource {
  usage(
    credential: "operator",
    from: string | undefined,
    to: string | undefined,
    mostCredentials: number,
  ): Promise<Outcome<{ days: UsageDay[] }>>;
}

/**
 * Asks workspaces how many calls they had, for as long as `withinMs` allows. The answer is by object.
 * It is null for one that was asked and gave no count, as when it has moved or been erased.
 */
export async function countCalls(
  workspaces: DurableObjectNamespace,
  objectIds: string[],
  { from, to }: DayRange,
  withinMs: number,
): Promise<Record<string, number | null>> {
  const counts: Record<string, number | null> = {};
  let isLate = false;

  const count = async (objectId: string) => {
    if (isLate) return;
    counts[objectId] = null;
    try {
      // wrangler.toml binds the namespace to the class of workspaces.
      const stub = workspaces.get(workspaces.idFromString(objectId)) as unknown as UsageSource;
      const outcome = await stub.usage("operator", from, to, 0);
      if (outcome.ok) counts[objectId] = callCount(totalsOf(outcome.value.days));
    } catch {
      // The Worker asks this one again, and reports what goes wrong.
    }
  };

  const timeIsUp = Promise.withResolvers<void>();
  const timer = setTimeout(timeIsUp.resolve, withinMs);
  await Promise.race([mapInParallel(objectIds, AT_ONCE, count), timeIsUp.promise]);
  clearTimeout(timer);
  isLate = true;
  return { ...counts };
}
