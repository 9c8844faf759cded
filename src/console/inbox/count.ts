import type { Inbox } from "../../model/inbox.ts";
import { LIMITS } from "../../model/limits.ts";
import { totalOf } from "../ui/words.ts";

/** The sum of some of an inbox's counts, with a plus if the server stopped counting one. */
export function sumOf(counts: number[]): string {
  return totalOf({
    total: counts.reduce((sum, count) => sum + count, 0),
    total_is_lower_bound: counts.includes(LIMITS.exactTotal),
  });
}

/** How many items wait, unless none does. */
export function countOf(inbox: Inbox | undefined): string | undefined {
  return inbox?.count ? sumOf(Object.values(inbox.counts)) : undefined;
}
