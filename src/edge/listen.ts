import type { Outcome } from "../model/failure.ts";
import { LISTENER_HEADER, type Listener, type News } from "../model/live.ts";
import { WORKSPACE_HEADER } from "../model/web.ts";
import type { CallerContext } from "./context.ts";
import { callWorkspace } from "./rpc.ts";

/** setTimeout takes no more than this, about 24 days. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** An open connection on which a workspace sends news. */
export interface NewsFeed {
  /** Starts delivery. `onEnd` is called once, whichever side ends it. */
  open(onNews: (news: News) => void, onEnd: () => void): void;
  /** Tells the workspace that a waiter has no task. */
  report(): void;
  close(): void;
}

/** Opens a socket to the caller's workspace. The Worker holds it, so the object is free to sleep. */
export async function listen(c: CallerContext, wanted: Omit<Listener, "proof">): Promise<NewsFeed> {
  const listener = encodeURIComponent(JSON.stringify({ ...wanted, proof: c.caller.credential }));
  const headers = { upgrade: "websocket", [LISTENER_HEADER]: listener };
  const socket = await callWorkspace(
    c,
    c.caller.workspace,
    async (stub): Promise<Outcome<WebSocket>> => {
      const response = await stub.fetch(new Request("http://workspace/", { headers }));
      if (!response.webSocket) return response.json();
      const workspace = response.headers.get(WORKSPACE_HEADER) ?? undefined;
      return { ok: true, value: response.webSocket, workspace };
    },
  );

  let expiry: number | null = null;
  let ended: (() => void) | undefined;
  const close = () => {
    const onEnd = ended;
    if (!onEnd) return;
    ended = undefined;
    clearTimeout(expiry);
    if (socket.readyState === WebSocket.OPEN) socket.close(1000);
    onEnd();
  };
  return {
    close,
    report() {
      if (socket.readyState === WebSocket.OPEN) socket.send("idle");
    },
    open(onNews, onEnd) {
      ended = onEnd;
      socket.addEventListener("close", close);
      socket.addEventListener("error", close);
      socket.addEventListener("message", ({ data }) => {
        if (!ended) return;
        const news: News = JSON.parse(String(data));
        if (news.until !== undefined) clearTimeout(expiry);
        if (news.until)
          expiry = setTimeout(close, Math.min(news.until - Date.now(), LONGEST_TIMER));
        onNews(news);
      });
      socket.accept();
    },
  };
}
