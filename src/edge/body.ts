import { startOf } from "../formats/encoding.ts";
import { Refusal } from "../model/failure.ts";
import { hasTooManyValues, tooManyValues } from "../model/json.ts";
import { formatBytes, LIMITS, SECOND } from "../model/limits.ts";
import { isTooDeep } from "../model/parse.ts";
import type { Context } from "./context.ts";
import { MB, type Need, reserve, type Share } from "./memory-budget.ts";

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

/** The chunks of a body that is kept in a share of the memory. Gives up on a slow sender whom others wait for. */
export async function* paced(source: AsyncIterator<Uint8Array>, currentShare: () => Share) {
  for (;;) {
    const share = currentShare();
    const { done, value } = await new Promise<IteratorResult<Uint8Array>>((resolve, reject) => {
      share.awaitPeer(reject);
      source.next().then(resolve, reject);
    });
    share.countProgress(done ? 0 : value.length);
    if (done) return;
    yield value;
  }
}

/** A body whose start has been read. */
export interface Body {
  /** All of a small body. */
  start: Uint8Array<ArrayBuffer>;
  /** Known if it was declared, or the body has ended. */
  length: number | undefined;
  /** The whole body, with its start. */
  chunks: AsyncGenerator<Uint8Array>;
}

function declaredLength(c: Context): number | undefined {
  const declared = c.req.header("content-length");
  return declared === undefined ? undefined : Number(declared);
}

/** Reads the whole of a small body. Of one that is declared to be large, it reads only `peekBytes`. */
export async function openBody(c: Context, peekBytes = 0): Promise<Body> {
  const source = chunksOf(c);
  const first: Uint8Array[] = [];
  let length = declaredLength(c);
  const wanted = (length ?? 0) > LIMITS.smallBodyBytes ? peekBytes : LIMITS.smallBodyBytes + 1;
  for (let size = 0; size < wanted; ) {
    const { done, value } = await source.next();
    if (done) {
      length = size;
      break;
    }
    size += value.length;
    first.push(value);
  }
  async function* whole() {
    yield* first.splice(0);
    yield* source;
  }
  return { start: startOf(first, wanted), length, chunks: whole() };
}

export interface BodyRule {
  limit: number;
  /** What a refusal calls the body. */
  what?: string;
  /** The memory that a body of a length takes. */
  needOf(length: number): Need;
}

/** Waits for a share of the memory, reads the body into it, and waits for the memory to work on it. */
export async function receive(c: Context, body: Body, { limit, what, needOf }: BodyRule) {
  const { length = limit } = body;
  if (length > limit) throw tooLarge(limit, what);
  const share = await reserve(c, needOf(length));
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of paced(body.chunks, () => share)) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit, what);
    chunks.push(chunk);
  }
  const { heldBytes, workBytes } = needOf(size);
  share.reduceTo(heldBytes, workBytes);
  await share.beginWork();
  return { chunks, share };
}

/** Empties `chunks`, so that the bytes are not kept twice. */
export function joined(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  return startOf(chunks.splice(0), Infinity);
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

/** A body that needs no share of the memory, and has no reason to be slow. */
export async function readSmallBody(c: Context): Promise<ArrayBuffer> {
  const limit = LIMITS.smallBodyBytes;
  const declared = declaredLength(c);
  if (declared === undefined) {
    const { start } = await openBody(c);
    if (start.length <= limit) return start.buffer;
  } else if (declared <= limit) {
    // HTTP itself ends a body at its declared length.
    return received(c, c.req.raw.arrayBuffer());
  }
  throw tooLarge(limit);
}

const LARGE_CALL: BodyRule = {
  limit: LIMITS.requestBytes,
  needOf: (length) => ({
    heldBytes: length,
    // A call is copied as it is decoded, parsed and sent on. Short values take the most for their length.
    workBytes: Math.min(40 * length, 16 * MB + 14 * length),
    waitMs: LIMITS.callQueueMs,
  }),
};

async function readCallBody(c: Context, checkSender: () => Promise<unknown>) {
  const body = await openBody(c);
  if ((body.length ?? Infinity) <= LIMITS.smallBodyBytes) return body.start;
  await checkSender();
  return joined((await receive(c, body, LARGE_CALL)).chunks);
}

/** Returns `undefined` for an empty body. */
export async function readJson(c: Context): Promise<unknown> {
  const mayBeLarge = (declaredLength(c) ?? Infinity) > LIMITS.smallBodyBytes;
  const { checkSender } = c;
  const bytes = await (mayBeLarge && checkSender ? readCallBody(c, checkSender) : readSmallBody(c));
  if (bytes.byteLength === 0) return undefined;
  let value: unknown;
  try {
    const json = decoder.decode(bytes);
    if (hasTooManyValues(json)) throw tooManyValues("A request");
    value = JSON.parse(json);
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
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
