import { sleep } from "./retry.ts";

const FIRST_GAP = 50;
const LONGEST_GAP = 8000;

/** Spaces requests out after a 429, and closes the gap again as they succeed. */
export class Pacer {
  #gap = 0;
  #nextAt = 0;
  #slowdowns = 0;

  get gapMs(): number {
    return this.#gap;
  }

  /** Waits for a turn. Call what it returns with the status of the reply. */
  async turn(signal: AbortSignal): Promise<(status: number) => void> {
    const now = Date.now();
    const at = Math.max(now, this.#nextAt);
    this.#nextAt = at + this.#gap;
    const slowdowns = this.#slowdowns;
    if (at > now) await sleep(at - now, signal);

    return (status) => {
      if (status !== 429) this.#gap = this.#gap < 5 ? 0 : this.#gap * 0.9;
      // Requests that were already under way at the last slowdown say nothing about the new pace.
      else if (slowdowns === this.#slowdowns) {
        this.#gap = Math.min(Math.max(2 * this.#gap, FIRST_GAP), LONGEST_GAP);
        this.#slowdowns++;
      }
    };
  }
}
