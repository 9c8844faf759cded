import { refreshInbox } from "./inbox.ts";
import type { Events } from "./live.ts";
import { checkSession } from "./session.ts";
import { routeUrl } from "./workspace.ts";

/** The console's stream of events, which its session's cookie opens. */
export const consoleEvents: Events = {
  connect({ onOpen, onChange, onEnd }) {
    const stream = new EventSource(routeUrl("/v1/events"));
    stream.onopen = onOpen;
    stream.onmessage = onChange;
    stream.addEventListener("access", checkSession);
    stream.onerror = () => {
      onEnd();
      checkSession();
    };
    return () => stream.close();
  },
  refreshHidden: refreshInbox,
};
