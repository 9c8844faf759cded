const LEVELS = ["debug", "info", "warn", "error", "off"];
export type Level = "debug" | "info" | "warn" | "error";

function isLogged(env: { LOG_LEVEL?: string }, level: Level): boolean {
  const threshold = LEVELS.indexOf(env.LOG_LEVEL?.toLowerCase() ?? "");
  return LEVELS.indexOf(level) >= (threshold === -1 ? LEVELS.indexOf("info") : threshold);
}

export function log(
  env: { LOG_LEVEL?: string },
  level: Level,
  event: string,
  fields: object,
): void {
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
