import type { Context } from "./context.ts";

const SWEEP_MS = 1000;

/**
 * Time-outs that cost a quick request no timer, as the runtime's timers are a large part of a
 * quick call's time. One shared timer looks for work that is still unfinished, and only that work sets its own.
 */
export class Timeouts {
  /** Calling one of these has its work set its own timer. */
  readonly #unfinished = new Set<() => void>();
  /** When the shared timer is due. A later request replaces one that was lost with its own request. */
  #sweepAt = 0;

  /** Settles as `work` does, or rejects with `late()` after `ms`, which must be over a second. */
  within<Value>(
    c: Pick<Context, "executionCtx">,
    ms: number,
    work: Promise<Value>,
    late: () => Error,
  ): Promise<Value> {
    const started = Date.now();
    if (started >= this.#sweepAt) this.#scheduleSweep(c, started);

    return new Promise((resolve, reject) => {
      let timer: number | null = null;
      let isFinished = false;
      // A timer belongs to the request that sets it. Going through a promise brings the sweep's signal back to this one.
      const { promise: isSlow, resolve: signalSlow } = Promise.withResolvers<void>();
      isSlow.then(() => {
        if (!isFinished) timer = setTimeout(() => reject(late()), started + ms - Date.now());
      });
      this.#unfinished.add(signalSlow);

      const finish = () => {
        isFinished = true;
        this.#unfinished.delete(signalSlow);
        if (timer !== null) clearTimeout(timer);
      };
      work.then(resolve, reject).then(finish);
    });
  }

  #scheduleSweep({ executionCtx }: Pick<Context, "executionCtx">, now: number): void {
    this.#sweepAt = now + SWEEP_MS;
    const sweep = scheduler.wait(SWEEP_MS).then(() => {
      this.#sweepAt = 0;
      for (const signalSlow of this.#unfinished) signalSlow();
      this.#unfinished.clear();
    });
    executionCtx.waitUntil(sweep);
  }
}
