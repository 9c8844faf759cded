export const LOG_LEVELS = ["debug", "info", "warn", "error", "off"] as const;
export type Level = "debug" | "info" | "warn" | "error";

/** The part of the configuration that logging needs. */
export interface Logging {
  LOG_LEVEL: (typeof LOG_LEVELS)[number];
}

export function isLogged({ LOG_LEVEL }: Logging, level: Level): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(LOG_LEVEL);
}

export function log(config: Logging, level: Level, event: string, fields: object): void {
  if (isLogged(config, level)) console[level](JSON.stringify({ level, event, ...fields }));
}

/** An unexpected error in a Durable Object, which described it there. */
export class ObjectError extends Error {
  readonly description: ErrorDescription;

  constructor(description: ErrorDescription) {
    super(description.error);
    this.description = description;
  }
}

export interface ErrorDescription {
  error: string;
  stack?: string[] | undefined;
  cause?: ErrorDescription | undefined;
}

/** An unexpected error, without what its message quotes: that may be a user's text. */
export function describeError(error: unknown, causes = 3): ErrorDescription {
  if (error instanceof ObjectError) return error.description;
  if (!(error instanceof Error)) return { error: typeof error };
  return {
    error: `${error.name}: ${error.message.replace(/["'].*["']/s, "…").slice(0, 200)}`,
    stack: error.stack?.match(/^ +at .*$/gm)?.map((frame) => frame.trim()),
    cause: error.cause && causes > 0 ? describeError(error.cause, causes - 1) : undefined,
  };
}
