import { type Failure, Refusal, STATUS_OF } from "../model/failure.ts";
import { describeError, log } from "../model/log.ts";
import type { Context } from "./context.ts";

/** Turns anything thrown into what a caller may see. The unexpected goes only to the log. */
export function toFailure(c: Context, error: unknown): Failure {
  const trace = c.get("trace");
  if (error instanceof Refusal) {
    trace.code = error.code;
    return error;
  }
  trace.code = "internal";
  log(c.env, "error", "unexpected", { ...trace, ...describeError(error) });
  return { code: "internal", message: `Request id ${trace.request_id}.` };
}

/** A failure as an RFC 9457 problem. */
export function problem(c: Context, { code, message, retryAfterSeconds }: Failure): Response {
  const status = STATUS_OF[code];
  const headers = new Headers({ "content-type": "application/problem+json" });
  if (status === 401) headers.set("www-authenticate", 'Bearer realm="Docket"');
  if (retryAfterSeconds) headers.set("retry-after", String(retryAfterSeconds));
  const body = {
    title: code.replaceAll("_", " "),
    status,
    code,
    detail: message,
    request_id: c.get("trace").request_id,
  };
  return new Response(JSON.stringify(body), { status, headers });
}
