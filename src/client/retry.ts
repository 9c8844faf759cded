import { retryAfterMs } from "../model/retry-after.ts";
import { DocketError } from "./errors.ts";

const RETRIED_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504]);
const LONGEST_BACKOFF = 8000;

export interface RetryOptions {
  /** Default 4. */
  attempts?: number | undefined;
  /** Statuses to try again beyond the usual ones. */
  alsoRetry?: number[] | undefined;
  /** The time allowed for all attempts and pauses together. Default 60 s. */
  totalTimeoutMs?: number | undefined;
  /** The longest first pause, which doubles each time. Default 500 ms. */
  backoffMs?: number | undefined;
  signal?: AbortSignal | undefined;
  onRetry?: ((retry: { attempt: number; pauseMs: number; reason: string }) => void) | undefined;
}

interface Reply {
  status: number;
  headers: { get(name: string): string | null };
}

/** Whether a request that got this status may succeed if it is sent again. */
export function isRetryable(status: number, { alsoRetry }: RetryOptions = {}): boolean {
  return RETRIED_STATUSES.has(status) || Boolean(alsoRetry?.includes(status));
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, ms);
    signal?.addEventListener("abort", stop, { once: true });
  });
}

/** Half of each pause is random, so that callers who failed together do not return together. */
export function backoffMs(attempt: number, first: number): number {
  return Math.min(first * 2 ** (attempt - 1), LONGEST_BACKOFF) * (0.5 + Math.random() / 2);
}

function networkFault(error: unknown): DocketError {
  if (error instanceof DocketError) return error;
  // fetch says only "fetch failed"; its cause says why.
  const root = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const why = root instanceof Error ? root.message || Reflect.get(root, "code") : root;
  return new DocketError("network", `The server could not be reached: ${why}.`, { cause: error });
}

/**
 * The one retry policy. `send` must be safe to repeat. Returns the last reply, whatever its status,
 * and throws only if there was none.
 */
export async function withRetries<Answer extends Reply>(
  send: (signal: AbortSignal) => Promise<Answer>,
  options: RetryOptions = {},
): Promise<Answer> {
  const {
    attempts = 4,
    totalTimeoutMs = 60_000,
    backoffMs: first = 500,
    signal,
    onRetry,
  } = options;
  const deadline = Date.now() + totalTimeoutMs;
  const total = new AbortController();
  const late = () =>
    total.abort(new DocketError("timeout", `No answer within ${totalTimeoutMs} ms in all.`));
  const timer = setTimeout(late, totalTimeoutMs);
  const stop = signal ? AbortSignal.any([signal, total.signal]) : total.signal;
  try {
    for (let attempt = 1; ; attempt++) {
      const outcome = await send(stop).catch((error) => {
        stop.throwIfAborted();
        return networkFault(error);
      });
      const failed = outcome instanceof DocketError;
      if (!failed && !isRetryable(outcome.status, options)) return outcome;

      const pauseMs =
        backoffMs(attempt, first) + (failed ? 0 : retryAfterMs(outcome.headers.get("retry-after")));
      if (attempt >= attempts || Date.now() + pauseMs >= deadline) {
        if (failed) throw outcome;
        return outcome;
      }
      onRetry?.({ attempt, pauseMs, reason: failed ? outcome.message : `HTTP ${outcome.status}` });
      await sleep(pauseMs, stop);
    }
  } finally {
    clearTimeout(timer);
  }
}
