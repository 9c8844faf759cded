import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { sleep } from "../../client/retry.ts";
import { refresh } from "./query.ts";

/** However busy the agents are, a screen asks at most this often, which keeps it under its rate limit. */
const PAUSE_MS = 750;
const LONGEST_RETRY_MS = 5000;

/** This tab goes on listening while it is hidden, in order to announce what reaches the inbox. */
export const listensWhileHidden = signal(false);

export interface StreamHandlers {
  onOpen(): void;
  onChange(): void;
  /** The stream failed or ended. This is not called for one that was closed from here. */
  onEnd(): void;
}

/** How a page hears of changes. */
export interface Events {
  /** Opens the server's stream of events, and returns a function that closes it. */
  connect(handlers: StreamHandlers): () => void;
  /** Refreshes what matters even while the page is hidden. */
  refreshHidden?(): Promise<void>;
}

let stale = false;
let refreshing = false;

async function refreshSoon(events: Events): Promise<void> {
  stale = true;
  if (refreshing) return;
  for (refreshing = true; stale; await sleep(PAUSE_MS)) {
    stale = false;
    await (document.hidden ? events.refreshHidden?.() : refresh());
  }
  refreshing = false;
}

/** Keeps the screen up to date. Returns false while the server cannot be reached. */
export function useLive(events: Events): boolean {
  const [online, setOnline] = useState(true);
  useEffect(() => {
    let disconnect: (() => void) | undefined;
    let retry: number | undefined;
    let failures = 0;

    function close() {
      clearTimeout(retry);
      disconnect?.();
    }
    function open() {
      close();
      // A browser has few connections for each server, and shares them between its tabs.
      if (document.hidden && !listensWhileHidden.value) return;
      disconnect = events.connect({
        onChange: () => refreshSoon(events),
        onOpen() {
          failures = 0;
          setOnline(true);
          refreshSoon(events);
        },
        onEnd() {
          close();
          setOnline(failures === 0);
          retry = setTimeout(open, Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS));
        },
      });
    }

    const stop = new AbortController();
    const { signal } = stop;
    document.addEventListener("visibilitychange", open, { signal });
    addEventListener("online", open, { signal });
    addEventListener("offline", () => setOnline(false), { signal });
    open();
    const unsubscribe = listensWhileHidden.subscribe(() => document.hidden && open());
    return () => {
      unsubscribe();
      stop.abort();
      close();
    };
  }, [events]);
  return online;
}
