import { DurableObject } from "cloudflare:workers";
import { reply } from "../model/failure.ts";
import { MINUTE } from "../model/limits.ts";

/** Counts by series name, labels included. */
type Counts = Record<string, number>;

/** Sums the counts that every isolate sends. They are stored, as the object sleeps between scrapes. */
export class Metrics extends DurableObject<unknown> {
  /** Returns the totals. Among them is `scraped_at`, the time of the last scrape to within an hour. */
  add(counts: Counts, scrapedAt = 0) {
    return reply(() => {
      const totals = this.ctx.storage.kv.get<Counts>("totals") ?? {};
      for (const [series, count] of Object.entries(counts))
        totals[series] = (totals[series] ?? 0) + count;
      const notesScrape = scrapedAt > (totals.scraped_at ?? 0) + 60 * MINUTE;
      if (notesScrape) totals.scraped_at = scrapedAt;
      if (notesScrape || Object.keys(counts).length > 0) this.ctx.storage.kv.put("totals", totals);
      return totals;
    });
  }
}
