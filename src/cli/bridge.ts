import { createInterface } from "node:readline";
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  parseJSONRPCMessage,
  StreamableHTTPClientTransport,
  SUBSCRIPTION_ID_META_KEY,
} from "@modelcontextprotocol/client";
import { DocketError } from "../client/errors.ts";
import { sleep, withRetries } from "../client/retry.ts";
import { randomKey, readAnswer } from "../client/transport.ts";
import { warn } from "./terminal.ts";

export interface Upstream {
  url: string;
  key: string;
}

const PARSE_ERROR = -32700;
const SERVER_ERROR = -32000;
/** Long enough for a task that is ready already to be claimed and returned. */
const LAST_WAIT_MS = 1500;
const RECONNECTING = {
  maxRetries: Infinity,
  initialReconnectionDelay: 250,
  reconnectionDelayGrowFactor: 2,
  maxReconnectionDelay: 8000,
};

/** A `fetch` to wherever the server is now. After a network fault, `find` is asked again. */
function fetchFrom(find: () => Promise<Upstream>) {
  let found: Promise<Upstream> | undefined;
  return async (_: string | URL, init: RequestInit = {}): Promise<Response> => {
    const attempt = async (signal: AbortSignal) => {
      found ??= find();
      const tried = found;
      try {
        const { url, key } = await tried;
        const headers = new Headers(init.headers);
        headers.set("authorization", `Bearer ${key}`);
        const response = await fetch(`${url}/mcp`, { ...init, headers, signal });
        if (response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
        // Read here, so that a reply which is cut short is tried again too.
        return new Response((await response.text()) || null, response);
      } catch (error) {
        if (found === tried && !signal.aborted) found = undefined;
        throw error;
      }
    };
    const response = await withRetries(attempt, {
      signal: init.signal ?? undefined,
      totalTimeoutMs: 90_000,
    });
    if (response.headers.get("content-type") === "application/problem+json")
      readAnswer(response.status, await response.text());
    return response;
  };
}

/** Gives a tool call an idempotency key, so that trying it again cannot repeat a write. */
function repeatable(request: JSONRPCRequest): JSONRPCRequest {
  const sent = request.params?.arguments ?? {};
  if (request.method !== "tools/call" || typeof sent !== "object" || Array.isArray(sent))
    return request;
  return {
    ...request,
    params: { ...request.params, arguments: { idempotency_key: randomKey(), ...sent } },
  };
}

/** Carries MCP between standard input and output and a Docket server, until the input ends. */
export async function bridge(find: () => Promise<Upstream>): Promise<void> {
  const options = { fetch: fetchFrom(find), reconnectionOptions: RECONNECTING };
  const transport = new StreamableHTTPClientTransport(
    new URL("http://docket.invalid/mcp"),
    options,
  );
  const unanswered = new Map<
    unknown,
    { method: string; cancel: AbortController; waits: boolean; acknowledged?: boolean }
  >();
  const write = (message: object) => process.stdout.write(`${JSON.stringify(message)}\n`);

  transport.onmessage = (message) => {
    if (
      isJSONRPCNotification(message) &&
      message.method === "notifications/subscriptions/acknowledged"
    ) {
      // The client need not know that its stream had to be opened again.
      const listening = unanswered.get(message.params?._meta?.[SUBSCRIPTION_ID_META_KEY]);
      if (listening?.acknowledged) return;
      if (listening) listening.acknowledged = true;
    } else if ("id" in message) {
      const isHandshake = unanswered.get(message.id)?.method === "initialize";
      if (isHandshake && "result" in message)
        transport.setProtocolVersion(`${message.result.protocolVersion}`);
      unanswered.delete(message.id);
    }
    write(message);
  };

  async function forward(request: JSONRPCRequest, requestSignal: AbortSignal): Promise<void> {
    const reopen = async () => {
      await sleep(RECONNECTING.initialReconnectionDelay);
      if (unanswered.has(request.id)) await forward(request, requestSignal);
    };
    try {
      await transport.send(request, { requestSignal, onRequestStreamEnd: () => void reopen() });
    } catch (error) {
      if (unanswered.delete(request.id))
        write({ jsonrpc: "2.0", id: request.id, error: rpcError(error) });
    }
  }

  async function receive(message: JSONRPCMessage): Promise<void> {
    if (isJSONRPCRequest(message)) {
      const cancel = new AbortController();
      const waits = Number(Object(message.params?.arguments).wait_seconds) > 0;
      unanswered.set(message.id, { method: message.method, cancel, waits });
      return forward(repeatable(message), cancel.signal);
    }
    if (isJSONRPCNotification(message) && message.method === "notifications/cancelled") {
      // Over HTTP, closing the request is what cancels it.
      unanswered.get(message.params?.requestId)?.cancel.abort();
      unanswered.delete(message.params?.requestId);
      return;
    }
    await transport.send(message).catch((error) => warn(rpcError(error).message));
  }

  await transport.start();
  const underWay = new Set<Promise<unknown>>();
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim() === "") continue;
    try {
      const work: Promise<unknown> = receive(parseJSONRPCMessage(JSON.parse(line))).finally(() =>
        underWay.delete(work),
      );
      underWay.add(work);
    } catch {
      write({
        jsonrpc: "2.0",
        id: null,
        error: { code: PARSE_ERROR, message: "Each line must be one JSON-RPC message." },
      });
    }
  }
  // With the input ended, nobody would work on a task that a wait went on to claim.
  const endWaits = setTimeout(() => {
    for (const { waits, cancel } of unanswered.values())
      if (waits) cancel.abort(new Error("The input ended while this call was waiting."));
  }, LAST_WAIT_MS);
  await Promise.all(underWay);
  clearTimeout(endWaits);
  unanswered.clear();
  await transport.close();
}

/** The server's own JSON-RPC error, if it sent one with an HTTP error status. */
function rpcError(error: unknown): { code: number; message: string } {
  if (error instanceof DocketError)
    return { code: SERVER_ERROR, message: `${error.code}: ${error.message}` };
  try {
    const sent = JSON.parse(Object(error).data.text).error;
    if (typeof sent.code === "number") return sent;
  } catch {
    // It is some other failure.
  }
  return { code: SERVER_ERROR, message: String(error) };
}
