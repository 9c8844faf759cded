import type { FailureCode } from "../model/failure.ts";

const LEVELS = ["debug", "info", "warn", "error", "off"];
type Level = "debug" | "info" | "warn" | "error";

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

function isLogged(env: Env, level: Level): boolean {
  const threshold = LEVELS.indexOf(env.LOG_LEVEL?.toLowerCase() ?? "");
  return LEVELS.indexOf(level) >= (threshold === -1 ? LEVELS.indexOf("info") : threshold);
}

export function log(env: Env, level: Level, event: string, fields: object): void {
  if (isLogged(env, level)) console[level](JSON.stringify({ level, event, ...fields }));
}

/** An unexpected error, without what its message quotes: that may be a user's text. */
export function describeError(error: unknown) {
  if (!(error instanceof Error)) return { error: typeof error };
  return {
    error: `${error.name}: ${error.message.replace(/["'].*["']/s, "…").slice(0, 200)}`,
    stack: error.stack?.match(/^ +at .*$/gm)?.map((frame) => frame.trim()),
  };
}
