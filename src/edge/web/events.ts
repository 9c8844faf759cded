import { SECOND } from "../../model/limits.ts";
import { listen } from "../listen.ts";
import type { Route } from "../route.ts";

const KEEP_ALIVE = 15 * SECOND;
/** A client this many events behind is not reading. */
const BACKLOG = 1000;
const encoder = new TextEncoder();

export const eventsRoute: Route = {
  method: "GET",
  path: "/v1/events",
  summary:
    "An event whenever tasks or documents change. list_changes says how. One named access means that what the caller may do could have changed",
  credential: "workspace",
  checkedByItsCall: true,
  produces: "text/event-stream",
  async serve(c) {
    const feed = await listen(c, { hears: "changes" });
    let cancelled = false;
    const body = new ReadableStream<Uint8Array>({
      start(stream) {
        const send = (text: string) =>
          (stream.desiredSize ?? 0) < -BACKLOG
            ? feed.close()
            : stream.enqueue(encoder.encode(`${text}\n\n`));
        const keepAlive = setInterval(send, KEEP_ALIVE, ": open");
        feed.open(
          ({ updated, resourcesChanged, toolsChanged }) => {
            if (updated || resourcesChanged) send("data: changed");
            if (toolsChanged) send("event: access\ndata: changed");
          },
          () => {
            clearInterval(keepAlive);
            if (!cancelled) stream.close();
          },
        );
        send(": open");
      },
      cancel() {
        cancelled = true;
        feed.close();
      },
    });
    c.req.raw.signal.addEventListener("abort", feed.close);
    // Hono routes HEAD as GET, and drops the body.
    if (c.req.method === "HEAD") feed.close();
    const headers = {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    };
    return new Response(body, { headers });
  },
};
