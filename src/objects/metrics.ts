import { DurableObject } from "cloudflare:workers";
import { reply } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";

/** Counts by series name, labels included. */
type Counts = Record<string, number>;

const TRIAL_INTERVAL_MS = 5 * SECOND;

/**
 * The object named "metrics" sums the counts that every isolate sends. They are stored, as it sleeps between
 * scrapes. The others of this class are where `/health` tries a write.
 */
export class Metrics extends DurableObject<unknown> {
  #triedAt = 0;

  /** Writes one row, unless another isolate has just had it do so. A failed commit resets the object. */
  tryWrite() {
    return reply(() => {
      const now = Date.now();
      if (now - this.#triedAt < TRIAL_INTERVAL_MS) return;
      this.ctx.storage.kv.put("tried_at", now);
      this.#triedAt = now;
    });
  }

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
