import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { sleep } from "../../client/retry.ts";
import { refreshInbox } from "./inbox.ts";
import { refresh } from "./query.ts";
import { checkSession } from "./session.ts";
import { routeUrl } from "./workspace.ts";

/** However busy the agents are, a screen asks at most this often, which keeps it under its rate limit. */
const PAUSE_MS = 750;
const LONGEST_RETRY_MS = 5000;

/** This tab goes on listening while it is hidden, in order to announce what reaches the inbox. */
export const listensWhileHidden = signal(false);

let stale = false;
let refreshing = false;

async function refreshSoon(): Promise<void> {
  stale = true;
  if (refreshing) return;
  for (refreshing = true; stale; await sleep(PAUSE_MS)) {
    stale = false;
    await (document.hidden ? refreshInbox() : refresh());
  }
  refreshing = false;
}

/** Keeps the screen up to date. Returns false while the server cannot be reached. */
export function useLive(): boolean {
  const [online, setOnline] = useState(true);
  useEffect(() => {
    let events: EventSource | undefined;
    let retry: number | undefined;
    let failures = 0;

    function close() {
      clearTimeout(retry);
      events?.close();
    }
    function open() {
      close();
      // A browser has few connections for each server, and shares them between its tabs.
      if (document.hidden && !listensWhileHidden.value) return;
      events = new EventSource(routeUrl("/v1/events"));
      events.onmessage = refreshSoon;
      events.addEventListener("access", checkSession);
      events.onopen = () => {
        failures = 0;
        setOnline(true);
        refreshSoon();
      };
      events.onerror = () => {
        close();
        setOnline(failures === 0);
        checkSession();
        retry = setTimeout(open, Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS));
      };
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
  }, []);
  return online;
}
