import { z } from "zod";
import { type Outcome, Refusal, unwrap } from "../../model/failure.ts";
import { SECOND } from "../../model/limits.ts";
import { describeError, log } from "../../model/log.ts";
import { VERSION } from "../../model/version.ts";
import type { Context } from "../context.ts";
import { requireWritableDisk } from "../platform-faults.ts";
import { route } from "../route.ts";
import { callMetrics } from "../rpc.ts";

/** Anyone may ask, so all who ask within this time share one check, whether it passes or fails. */
const REUSE_MS = 5 * SECOND;

export const health = route({
  method: "GET",
  path: "/health",
  summary: "Check that the server answers and its storage takes writes",
  credential: "none",
  output: z.object({ status: z.literal("ok"), version: z.string() }),
  async handle(c) {
    c.trace.read = true;
    unwrap(await recentCheck(c));
    return { status: "ok" as const, version: VERSION };
  },
});

function recentCheck(c: Context): Promise<Outcome<void>> {
  const now = Date.now();
  const recent = c.docket.healthChecks.get(c.env);
  if (recent && recent.until > now) return recent.outcome;
  const outcome = checkStorage(c);
  c.docket.healthChecks.set(c.env, { outcome, until: now + REUSE_MS });
  // Other requests wait for this check, so it must go on if its own caller leaves.
  c.executionCtx.waitUntil(outcome);
  return outcome;
}

async function checkStorage(c: Context): Promise<Outcome<void>> {
  try {
    if (!c.env.WORKSPACES || !c.env.DIRECTORY)
      throw new Error("The binding WORKSPACES or DIRECTORY is missing");
    await requireWritableDisk(c);
    await callMetrics(c, (stub) => stub.tryWrite(), `health ${dataCentre(c)}`);
    return { ok: true, value: undefined };
  } catch (error) {
    log(c.config, "error", "unhealthy", describeError(error));
    const hasKnownCause = error instanceof Refusal && error.details?.reason !== undefined;
    const { code, message, details } = hasKnownCause
      ? error
      : new Refusal("unavailable", "Storage does not answer.", { retry_after_seconds: 5 });
    return { ok: false, failure: { code, message, details } };
  }
}

/** Each data centre writes to an object of its own, near it. Under `docket serve` a caller could forge `cf`. */
function dataCentre({ env, req }: Context): string {
  return env.HOST_DISK ? "local" : `${req.raw.cf?.colo ?? "local"}`;
}
