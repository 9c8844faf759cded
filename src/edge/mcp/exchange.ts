import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import type { Failure } from "../../model/failure.ts";
import type { Principal } from "../auth/principal.ts";
import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";

/** One HTTP request to `/mcp`. */
export interface Exchange {
  c: Context;
  principal: Principal;
  /** Absent for a batch, which 2025-03-26 allows. */
  method?: unknown;
  /** A failure that clients must see as an HTTP status. It replaces the SDK's response. */
  refusal?: Failure;
}

export const SESSION_HEADER = "mcp-session-id";

/** A session is only a name for a set of subscriptions, so any id that a client still has will do. */
export function sessionOf(c: Context): string | undefined {
  return c.req.header(SESSION_HEADER)?.slice(0, 64) || undefined;
}

export function failureIn(exchange: Exchange, error: unknown): Failure {
  const failure = toFailure(exchange.c, error);
  // In a batch, a status would hide the answers to the calls that did run.
  if (exchange.method !== undefined && needsStatus(exchange, failure)) exchange.refusal = failure;
  return failure;
}

/** These are for the client to act on, by signing in again or waiting; the rest are for the model. */
function needsStatus({ principal }: Exchange, { code, details }: Failure): boolean {
  if (details?.needed_scope) return principal.proof.kind === "grant";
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
