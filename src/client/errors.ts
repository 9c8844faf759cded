import type { FailureCode, FailureDetails } from "../model/failure.ts";

/** The server's codes, and two for a request that got no answer. */
export type ErrorCode = FailureCode | "network" | "timeout";

export class DocketError extends Error {
  override readonly name = "DocketError";
  readonly code: ErrorCode;
  readonly status: number | undefined;
  readonly requestId: string | undefined;
  /** What the failure is about, for a program to act on. */
  readonly details: FailureDetails | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    more: {
      status?: number;
      requestId?: string;
      details?: FailureDetails | undefined;
      cause?: unknown;
    } = {},
  ) {
    super(message, { cause: more.cause });
    this.code = code;
    this.status = more.status;
    this.requestId = more.requestId;
    this.details = more.details;
  }
}

/** A key too short to be a secret is left, as it would also match ordinary words. */
export function withoutKey(text: string, key: string | undefined): string {
  return key && key.length > 8 ? text.replaceAll(key, "[the key]") : text;
}
