import { DurableObject } from "cloudflare:workers";
import { reply } from "../model/failure.ts";

/** Counts by series name, labels included. */
type Counts = Record<string, number>;

/** Sums the counts that every isolate sends. They are stored, as the object sleeps between scrapes. */
export class Metrics extends DurableObject<unknown> {
  /** Returns the totals. */
  add(counts: Counts) {
    return reply(() => {
      const totals = this.ctx.storage.kv.get<Counts>("totals") ?? {};
      for (const [series, count] of Object.entries(counts))
        totals[series] = (totals[series] ?? 0) + count;
      if (Object.keys(counts).length > 0) this.ctx.storage.kv.put("totals", totals);
      return totals;
    });
  }
}
