import { beingUpdated, Refusal } from "../model/failure.ts";
import type { Context } from "./context.ts";

// The runtime reports these faults only in an error's message, so that is what has to be read.

const RETRY_AFTER_SECONDS = 60;

/** The runtime hides the cause when it cannot even open a database. */
const MAY_BE_THE_DISK = /internal error|SQLITE_(FULL|IOERR|CANTOPEN|READONLY)/;

/**
 * For a `catch` around a call to an object or to KV. It throws a refusal that names the cause if storage is
 * full or the object runs an earlier release. Any other error is thrown on as it is.
 */
export async function explainPlatformFault(c: Context, error: unknown): Promise<never> {
  const cause = error instanceof Refusal ? error.cause : error;
  if (!(cause instanceof Error)) throw error;
  const { message } = cause;

  if (message.includes("does not implement the method")) throw beingUpdated();
  if (/in Durable Objects free tier|^KV \w+\(\) limit exceeded for the day/.test(message)) {
    const store = message.startsWith("KV") ? "KV" : "Durable Objects";
    const problem = `The server has used up what Cloudflare's free plan allows of ${store} in a day. That starts again at 00:00 UTC, or its operator can move to the paid plan.`;
    throw storageFault(problem, "daily_limit", cause);
  }
  if (MAY_BE_THE_DISK.test(message)) await requireWritableDisk(c, cause);
  if (message.includes("SQLITE_FULL")) {
    const problem =
      "The database cannot grow: it has reached the platform's limit, or its disk is full. Tell the server's operator.";
    throw storageFault(problem, "disk_full", cause);
  }
  throw error;
}

/** Under `docket serve`, asks the host whether it can write to the data folder. */
export async function requireWritableDisk({ env }: Context, cause?: unknown): Promise<void> {
  const response = await env.HOST_DISK?.fetch("http://host/");
  const code = await response?.text();
  if (!code) return;
  if (code === "ENOSPC" || code === "EDQUOT") {
    const problem =
      "The server's disk is full, so it cannot store anything until its operator makes room.";
    throw storageFault(problem, "disk_full", cause);
  }
  const problem = `The server cannot write to its data folder (${code}). Tell its operator.`;
  throw storageFault(problem, "disk_failed", cause);
}

function storageFault(
  problem: string,
  reason: "disk_full" | "disk_failed" | "daily_limit",
  cause: unknown,
): Refusal {
  return new Refusal("unavailable", problem, {
    reason,
    retry_after_seconds: RETRY_AFTER_SECONDS,
    cause,
  });
}
