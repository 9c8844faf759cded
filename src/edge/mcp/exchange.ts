import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  ProtocolError,
  type Result,
  type Server,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import type { Failure } from "../../model/failure.ts";
import type { CallerContext } from "../context.ts";
import { toFailure } from "../failure.ts";

/** One HTTP request to `/mcp`. */
export interface Exchange {
  c: CallerContext;
  /** Absent for a batch, which 2025-03-26 allows. */
  method?: unknown;
  /** The workspace's own, if the answer gives the server's. */
  instructions?: string | undefined;
  /** The session that an `initialize` begins. */
  newSession?: string;
  /** A failure that clients must see as an HTTP status. It replaces the SDK's response. */
  refusal?: Failure;
}

export function failureIn(exchange: Exchange, error: unknown): Failure {
  const failure = toFailure(exchange.c, error);
  // In a batch, a status would hide the answers to the calls that did run.
  if (exchange.method !== undefined && needsStatus(exchange, failure)) exchange.refusal = failure;
  return failure;
}

/** These are for the client to act on, by signing in again or waiting; the rest are for the model. */
function needsStatus({ c }: Exchange, { code, details }: Failure): boolean {
  if (details?.needed_scope) return c.caller.credential.kind === "grant";
  return code === "unauthorized" || code === "rate_limited" || code === "unavailable";
}

/** The SDK sends whatever a handler throws to the client, so nothing unexpected may reach it. */
export async function guarded<Value>(
  exchange: Exchange,
  work: () => Promise<Value>,
): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    const { code, message, details } = failureIn(exchange, error);
    const callerCanMend =
      code === "not_found" || code === "invalid_argument" || code === "limit_exceeded";
    throw new ProtocolError(
      callerCanMend ? INVALID_PARAMS : INTERNAL_ERROR,
      `${code}: ${message}`,
      { code, details },
    );
  }
}

/** Registers a handler. Given the schema, the SDK blames malformed params on the client and not on itself. */
export function handle<Params extends StandardSchemaV1>(
  { server, exchange }: Serving,
  method: string,
  params: Params,
  handler: (params: StandardSchemaV1.InferOutput<Params>) => Promise<Result>,
): void {
  server.setRequestHandler(method, { params }, (parsed) =>
    guarded(exchange, () => handler(parsed)),
  );
}

/** The SDK's server for one exchange. */
export interface Serving {
  server: Server;
  exchange: Exchange;
}
