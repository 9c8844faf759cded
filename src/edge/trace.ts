import type { FailureCode } from "../model/failure.ts";
import type { Level } from "../model/log.ts";

/** What is known of a request, for its log line. Names of ours only: no argument, result or secret. */
export interface Trace {
  request_id: string;
  route: string;
  tool?: string;
  /** The request changed nothing by design. Such requests are most of the traffic. */
  read?: boolean;
  object?: string;
  code?: FailureCode;
}

export function levelOf(trace: Trace, status: number): Level {
  if (status >= 500) return "error";
  if (status >= 400) return "warn";
  return trace.read && !trace.code ? "debug" : "info";
}
