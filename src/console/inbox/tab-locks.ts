import { listensWhileHidden } from "../data/live.ts";

// A browser's tabs of one inbox agree through Web Locks, which are released when a tab closes or crashes.

/** Waits for a lock, and holds it until the signal aborts. */
function hold(
  name: string,
  options: LockOptions & { signal: AbortSignal },
  onHeld?: () => void,
): void {
  const { signal } = options;
  const held = navigator.locks.request(name, options, async () => {
    if (signal.aborted) return;
    onHeld?.();
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
  });
  // The request fails if it is given up before its turn.
  held.catch(() => {});
}

/** One tab listens while it is hidden, as a browser has few connections for each server. */
export function offerToListen(owner: string, signal: AbortSignal): void {
  hold(`listening to ${owner}`, { signal }, () => {
    listensWhileHidden.value = true;
  });
  signal.addEventListener("abort", () => {
    listensWhileHidden.value = false;
  });
}

/** Lets the other tabs know while this one has the person's attention. */
export function reportFocus(owner: string, signal: AbortSignal): void {
  let focus = new AbortController();
  function report() {
    focus.abort();
    focus = new AbortController();
    if (document.hidden || !document.hasFocus()) return;
    hold(`looking at ${owner}`, {
      mode: "shared",
      signal: AbortSignal.any([signal, focus.signal]),
    });
  }
  addEventListener("focus", report, { signal });
  addEventListener("blur", report, { signal });
  document.addEventListener("visibilitychange", report, { signal });
  report();
}

export async function isAnyTabFocused(owner: string): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name }) => name === `looking at ${owner}`);
}
