import { IdempotencyKey, type RetryKey } from "../model/access.ts";
import { isObject, parse, strict } from "../model/parse.ts";
import { sha256 } from "../model/sha256.ts";

const Keyed = strict({ idempotency_key: IdempotencyKey });

/** Pairs a caller's idempotency key, if it sent one, with a fingerprint of the parsed request. */
export async function retryKeyOf(key: unknown, request: unknown): Promise<RetryKey | undefined> {
  if (key === undefined || key === null || key === "") return undefined;
  const { idempotency_key } = parse(Keyed, {
    idempotency_key: typeof key === "number" ? `${key}` : key,
  });
  const sorted = (_: string, value: unknown) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return { key: idempotency_key, fingerprint: await sha256(JSON.stringify(request, sorted)) };
}
