import { startOf } from "../formats/encoding.ts";
import { Refusal } from "../model/failure.ts";
import { formatBytes, LIMITS, SECOND } from "../model/limits.ts";
import { isTooDeep } from "../model/parse.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

export function tooLarge(limit: number, what = "A request body"): Refusal {
  const message = `${what} holds at most ${formatBytes(limit)}. Send less at a time.`;
  return new Refusal("limit_exceeded", message);
}

/** Gives up on a sender who has gone quiet or away. */
async function received<Value>(reading: Promise<Value>, timeoutMs: number): Promise<Value> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(late.reject, timeoutMs);
  try {
    return await Promise.race([reading, late.promise]);
  } catch (cause) {
    const message = `The request's body was cut short, or stalled for ${timeoutMs / SECOND} s. Send it again.`;
    throw new Refusal("invalid_argument", message, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** A body as it arrives. */
export async function* chunksOf({ body }: Request): AsyncGenerator<Uint8Array> {
  const reader = body?.getReader();
  while (reader) {
    const { done, value } = await received(reader.read(), LIMITS.bodyPauseMs);
    if (done) return;
    yield value;
  }
}

/** Stops as soon as the chunks are past the limit. */
export async function gather(source: AsyncIterable<Uint8Array>, limit: number, what?: string) {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.byteLength;
    if (size > limit) throw tooLarge(limit, what);
    chunks.push(chunk);
  }
  return chunks;
}

/** A body that has no reason to be slow, and so comes whole in that time. */
const SMALL_BYTES = 64 * 1024;

export async function readBytes(
  request: Request,
  limit: number,
  what?: string,
): Promise<ArrayBuffer> {
  const declared = Number(request.headers.get("content-length") ?? Number.NaN);
  if (declared > limit) throw tooLarge(limit, what);
  // HTTP itself ends a body at its declared length.
  if (declared <= SMALL_BYTES) return received(request.arrayBuffer(), LIMITS.bodyPauseMs);
  const chunks = await gather(chunksOf(request), limit, what);
  return startOf(chunks, limit).buffer;
}

/** Returns `undefined` for an empty body. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request, LIMITS.requestBytes);
  if (bytes.byteLength === 0) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(bytes));
  } catch (cause) {
    const why = cause instanceof SyntaxError ? cause.message : "It is not UTF-8";
    throw new Refusal("invalid_argument", `The body must be JSON. ${why}.`, { cause });
  }
  if (!isTooDeep(value)) return value;
  throw new Refusal(
    "limit_exceeded",
    `JSON may be nested at most ${LIMITS.requestDepth} levels deep.`,
  );
}
