import type { FailureCode } from "../model/failure.ts";

/** The server's codes, and two for a request that got no answer. */
export type ErrorCode = FailureCode | "network" | "timeout";

export class DocketError extends Error {
  override readonly name = "DocketError";
  readonly code: ErrorCode;
  readonly status: number | undefined;
  readonly requestId: string | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    details: { status?: number; requestId?: string; cause?: unknown } = {},
  ) {
    super(message, { cause: details.cause });
    this.code = code;
    this.status = details.status;
    this.requestId = details.requestId;
  }
}

/** A key too short to be a secret is left, as it would also match ordinary words. */
export function withoutKey(text: string, key: string | undefined): string {
  return key && key.length > 8 ? text.replaceAll(key, "[the key]") : text;
}
