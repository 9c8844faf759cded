/** Every code a caller can receive, with its HTTP status outside MCP. */
export const STATUS_OF = {
  invalid_argument: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  ambiguous: 409,
  claimed: 409,
  claim_ended: 409,
  limit_exceeded: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type FailureCode = keyof typeof STATUS_OF;

/** What a program needs beyond the code in order to react. HTTP carries these as headers. */
export interface Remedy {
  retryAfterSeconds?: number;
  /** The rate limit that was reached. */
  quota?: { name: string; perMinute: number };
  neededScope?: string;
}

export interface Failure {
  code: FailureCode;
  /** What was received, what was expected, and what to do next. */
  message: string;
  remedy?: Remedy | undefined;
}

/** An expected failure. Thrown inside a transaction, it rolls the transaction back. */
export class Refusal extends Error implements Failure {
  readonly code: FailureCode;
  readonly remedy: Remedy | undefined;

  constructor(code: FailureCode, message: string, remedy?: Remedy) {
    super(message);
    this.code = code;
    this.remedy = remedy;
  }
}

/** Errors lose their class over RPC, so refusals cross it as values. */
export type Outcome<T> = { ok: true; value: T } | { ok: false; failure: Failure };

export function attempt<T>(work: () => T): Outcome<T> {
  try {
    return { ok: true, value: work() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { code, message, remedy } = error;
    return { ok: false, failure: { code, message, remedy } };
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  const { code, message, remedy } = outcome.failure;
  throw new Refusal(code, message, remedy);
}
