import { DocketClient } from "../../client/index.ts";
import type { Events, StreamHandlers } from "../data/live.ts";
import { serverUrl } from "../data/site.ts";
import {
  CLIENT_OPTIONS,
  currentToken,
  fetchWithToken,
  recheckToken,
  replaceToken,
} from "./token.ts";

// The frame's calls and its stream of events, each with the current token.

async function sendOnce(url: string, init: RequestInit): Promise<Response> {
  const bearer = await currentToken(init.signal);
  const response = await fetchWithToken(bearer, url, init);
  if (response.status === 401) replaceToken(bearer, "rejected");
  return response;
}

/** A request that gets a 401 waits for the next token, and is then sent once more. */
async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await sendOnce(url, init);
  return response.status === 401 ? sendOnce(url, init) : response;
}

export const docket = new DocketClient({ ...CLIENT_OPTIONS, fetch: send });

/** An EventSource can send no Authorization header, so the stream is read here. */
async function readEvents({ onOpen, onChange }: StreamHandlers, signal: AbortSignal) {
  const { ok, body } = await send(`${serverUrl}/v1/events`, { signal, cache: "no-store" });
  if (!ok || !body) return;
  onOpen();

  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const events = (unfinished + read.value).split("\n\n");
    unfinished = events.pop() ?? "";
    if (events.some((event) => event.startsWith("data:"))) onChange();
    if (events.some((event) => event.startsWith("event: access"))) recheckToken();
  }
}

export const embedEvents: Events = {
  connect(handlers) {
    const stop = new AbortController();
    function end() {
      if (stop.signal.aborted) return;
      handlers.onEnd();
      recheckToken();
    }
    readEvents(handlers, stop.signal).then(end, end);
    return () => stop.abort();
  },
};
