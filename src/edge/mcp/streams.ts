import {
  createMcpHandler,
  type ServerNotifier,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { keyOf, parseUri } from "../../model/item.ts";
import type { News } from "../../model/live.ts";
import { listen, type NewsFeed } from "../listen.ts";
import type { Exchange } from "./exchange.ts";
import { createServer } from "./server.ts";
import { sessionOf } from "./sessions.ts";

// Each stream has its own socket to the caller's workspace, so it can carry no other's events.

/** A client this many events behind is not reading. Its stream is ended rather than buffered. */
const BACKLOG = 2000;

type Notifier = Pick<ServerNotifier, "toolsChanged" | "resourcesChanged" | "resourceUpdated">;

function relay(news: News, notify: Notifier, urisOf: (updated: string) => string[]): void {
  if (news.toolsChanged) notify.toolsChanged();
  if (news.resourcesChanged) notify.resourcesChanged();
  for (const uri of news.updated?.flatMap(urisOf) ?? []) notify.resourceUpdated(uri);
}

/** Passes the SDK's stream on, and ends the feed when the client leaves or stops reading. */
function held({ c }: Exchange, response: Response, feed: NewsFeed): Response {
  const { body, headers } = response;
  if (!body || !headers.get("content-type")?.startsWith("text/event-stream")) {
    feed.close();
    return response;
  }
  const pump = async (stream: ReadableStreamDefaultController) => {
    // Some proxies and clients see nothing, not even the headers, until the body begins.
    stream.enqueue(new TextEncoder().encode(": open\n\n"));
    try {
      for await (const chunk of body) {
        if ((stream.desiredSize ?? 0) < -BACKLOG) break;
        stream.enqueue(chunk);
      }
      stream.close();
    } catch {
      // The client cancelled the stream.
    }
    feed.close();
  };
  c.req.raw.signal.addEventListener("abort", feed.close);
  return new Response(
    new ReadableStream({ start: (stream) => void pump(stream), cancel: feed.close }),
    response,
  );
}

/** The GET stream of a 2025 session. */
export async function stream2025(exchange: Exchange): Promise<Response> {
  const { c } = exchange;
  const feed = await listen(c, { hears: "session", session: sessionOf(c) });
  const transport = new WebStandardStreamableHTTPServerTransport();
  const request = new Request(c.req.url, { headers: c.req.raw.headers });
  request.headers.set("accept", "text/event-stream");
  const response = await transport.handleRequest(request);

  const send = (what: string, params?: { uri: string }) =>
    void transport.send({ jsonrpc: "2.0", method: `notifications/${what}`, params });
  const notify: Notifier = {
    toolsChanged: () => send("tools/list_changed"),
    resourcesChanged: () => send("resources/list_changed"),
    resourceUpdated: (uri) => send("resources/updated", { uri }),
  };
  feed.open(
    (news) => relay(news, notify, (uri) => [uri]),
    () => void transport.close(),
  );
  return held(exchange, response, feed);
}

const Subscribed = z.object({
  params: z.object({ notifications: z.object({ resourceSubscriptions: z.array(z.string()) }) }),
});

/** `subscriptions/listen`. The handler in `agents` has one event bus for all tenants, so it is not used. */
export async function stream2026(exchange: Exchange, parsedBody: unknown): Promise<Response> {
  const { c } = exchange;
  const uris =
    Subscribed.safeParse(parsedBody).data?.params.notifications.resourceSubscriptions ?? [];
  // The workspace names an item by its key; the client must hear its own spelling of the URI.
  const spellings = Map.groupBy(new Set(uris), (uri) => {
    const ref = parseUri(uri);
    return ref && keyOf(ref);
  });

  const feed = await listen(c, { hears: "changes" });
  const handler = createMcpHandler(() => createServer(exchange), { legacy: "reject" });
  const response = await handler.fetch(c.req.raw, { parsedBody });
  feed.open(
    (news) => relay(news, handler.notify, (key) => spellings.get(key) ?? []),
    () => void handler.close(),
  );
  return held(exchange, response, feed);
}
