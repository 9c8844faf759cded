import { z } from "zod";
import { type Failure, Refusal, STATUS_OF } from "../model/failure.ts";
import { describeError, log } from "../model/log.ts";
import { type Context, publicOrigin } from "./context.ts";

const BINDINGS = [
  "WORKSPACES",
  "DIRECTORY",
  "METRICS",
  "THROTTLES",
  "ACCOUNTS",
  "OAUTH_KV",
] as const;

/** Turns anything thrown into what a caller may see. The unexpected goes only to the log. */
export function toFailure(c: Context, error: unknown): Failure {
  const trace = c.trace;
  if (error instanceof Refusal) {
    trace.code = error.code;
    // These are the server's fault, and the caller is not shown their cause.
    if (error.code === "internal" || (error.code === "unavailable" && error.cause)) {
      const cause = error.cause && describeError(error.cause);
      log(c.config, "error", "refused", { ...trace, message: error.message, cause });
    }
    return error;
  }
  trace.code = "internal";
  const missing = BINDINGS.filter((name) => !c.env[name]);
  const missing_bindings = missing.length > 0 ? missing : undefined;
  log(c.config, "error", "unexpected", { ...trace, missing_bindings, ...describeError(error) });
  return { code: "internal", message: `Request id ${trace.request_id}.` };
}

export const Problem = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe(Object.keys(STATUS_OF).join(", ")),
  detail: z.string(),
  request_id: z.string(),
  details: z
    .looseObject({
      argument: z.string().optional(),
      current_version: z.int().optional(),
      needs_option: z.string().optional(),
      reason: z.string().optional(),
      summary: z.string().optional(),
    })
    .optional()
    .describe("For programs: what the failure is about"),
});

/** A failure as an RFC 9457 problem. */
export function problem(c: Context, failure: Failure): Response {
  const { code, message, details } = failure;
  const status = STATUS_OF[code];
  const { request_id } = c.trace;
  const body = {
    title: code.replaceAll("_", " "),
    status,
    code,
    detail: message,
    request_id,
    details,
  };
  const headers = retryHeaders(failure);
  headers.set("content-type", "application/problem+json");
  const challenge = challengeFor(c, failure);
  if (challenge) headers.set("www-authenticate", challenge);
  return new Response(JSON.stringify(body satisfies z.infer<typeof Problem>), { status, headers });
}

export function retryHeaders({ details = {} }: Failure): Headers {
  const { retry_after_seconds: wait, quota } = details;
  const headers = new Headers(wait ? { "retry-after": `${wait}` } : {});
  if (quota) {
    headers.set("ratelimit-policy", `"${quota.name}";q=${quota.per_minute};w=60`);
    headers.set("ratelimit", `"${quota.name}";r=0;t=${wait}`);
  }
  return headers;
}

/** Tells a client where to sign in, and what to ask for. */
function challengeFor(c: Context, { code, details }: Failure): string | undefined {
  const needed = details?.needed_scope;
  if (code !== "unauthorized" && !needed) return undefined;
  if (!/^\/(mcp|v1)\b/.test(c.route))
    return `Bearer realm="${c.docket.site.name.replace(/[^\w .-]/g, "")}"`;

  const metadata = `resource_metadata="${publicOrigin(c)}/.well-known/oauth-protected-resource${c.docket.site.basePath}/mcp"`;
  // Write is asked for from the start, and consent narrows it: few clients step up reliably.
  const scope = `scope="read write${needed === "admin" ? " admin" : ""}"`;
  const error = needed ? "insufficient_scope" : c.req.header("authorization") && "invalid_token";
  return `Bearer ${[error && `error="${error}"`, scope, metadata].filter(Boolean).join(", ")}`;
}
