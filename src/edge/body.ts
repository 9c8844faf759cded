import { startOf } from "../formats/encoding.ts";
import { Refusal } from "../model/failure.ts";
import { formatBytes, LIMITS, SECOND } from "../model/limits.ts";
import { isTooDeep } from "../model/parse.ts";
import type { Context } from "./context.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

export function tooLarge(limit: number, what = "A request body"): Refusal {
  const message = `${what} holds at most ${formatBytes(limit)}. Send less at a time.`;
  return new Refusal("limit_exceeded", message);
}

function cutShort(cause?: unknown): Refusal {
  const message = `The request's body was cut short, or stalled for ${LIMITS.bodyPauseMs / SECOND} s. Send it again.`;
  return new Refusal("invalid_argument", message, { cause });
}

/** Gives up on a sender who has gone quiet or away. */
function received<Value>(c: Context, reading: Promise<Value>): Promise<Value> {
  const read = reading.catch((cause) => Promise.reject(cutShort(cause)));
  return c.docket.timeouts.within(c, LIMITS.bodyPauseMs, read, cutShort);
}

/** A body as it arrives. */
export async function* chunksOf(c: Context): AsyncGenerator<Uint8Array> {
  const reader = c.req.raw.body?.getReader();
  while (reader) {
    const { done, value } = await received(c, reader.read());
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

/** The same bytes in pieces of one size, but for the last. */
export async function* inPieces(source: AsyncIterable<Uint8Array>, size: number) {
  let piece = new Uint8Array(size);
  let filled = 0;
  for await (let chunk of source) {
    while (chunk.length > 0) {
      const taken = chunk.subarray(0, size - filled);
      piece.set(taken, filled);
      filled += taken.length;
      chunk = chunk.subarray(taken.length);
      if (filled < size) continue;
      yield piece;
      piece = new Uint8Array(size);
      filled = 0;
    }
  }
  if (filled > 0) yield piece.slice(0, filled);
}

/** A body that has no reason to be slow, and so comes whole in that time. */
const SMALL_BYTES = 64 * 1024;

export async function readBytes(c: Context, limit: number, what?: string): Promise<ArrayBuffer> {
  const declared = Number(c.req.header("content-length") ?? Number.NaN);
  if (declared > limit) throw tooLarge(limit, what);
  // HTTP itself ends a body at its declared length.
  if (declared <= SMALL_BYTES) return received(c, c.req.raw.arrayBuffer());
  const chunks = await gather(chunksOf(c), limit, what);
  return startOf(chunks, limit).buffer;
}

/** Returns `undefined` for an empty body. */
export async function readJson(c: Context): Promise<unknown> {
  const bytes = await readBytes(c, LIMITS.requestBytes);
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

/** A form wraps the file in lines of its own, which would be stored as part of it. */
export function refuseForm(request: Request): void {
  if (!/^multipart\/form-data/i.test(request.headers.get("content-type") ?? "")) return;
  throw new Refusal(
    "invalid_argument",
    "Send the file itself as the body, not a form. With curl, use --data-binary @FILE instead of -F.",
  );
}
