import { LIMITS } from "../model/limits.ts";
import type { CallerContext, Context } from "./context.ts";
import { MB, reserveForWork, tryReserve } from "./memory-budget.ts";

/** Pages are far below this. An image or a whole document may be above it. */
const LARGE_CHARACTERS = 256 * 1024;
/** A text of two-byte characters, and the response that is made of it. */
const BYTES_A_CHARACTER = 5;
const MOST_BYTES = 32 * MB;
const SLICE_BYTES = 64 * 1024;

/**
 * Reads something that may turn out to be large. If it is, and the budget has no room for it, it is let go,
 * and read again when there is room.
 */
export async function readWithinBudget<Value>(
  c: Context,
  read: (isRepeat: boolean) => Promise<Value>,
  lengthOf: (value: Value) => number,
): Promise<Value> {
  const first = await read(false).then((value) => {
    const length = lengthOf(value);
    if (length <= LARGE_CHARACTERS) return { value };
    c.hasLargeResult = true;
    return tryReserve(c, length * BYTES_A_CHARACTER) && { value };
  });
  if (first) return first.value;

  const share = await reserveForWork(c, MOST_BYTES, LIMITS.callQueueMs);
  const value = await read(true);
  share.endWork(lengthOf(value) * BYTES_A_CHARACTER);
  return value;
}

/** Releases a request's shares of the budget: at once, or when a response that still takes memory has been sent. */
export function releaseOnceSent(
  c: Context & Pick<CallerContext, "connection">,
  response: Response,
): Response {
  const shares = [...(c.shares ?? [])];
  const release = () => {
    for (const share of shares) share.release();
  };
  // A wait or a stream keeps the message that began it.
  const isOpenEnded =
    c.connection?.isAnswering || response.headers.get("content-type") === "text/event-stream";
  if (!response.body || !(c.hasLargeResult || isOpenEnded)) {
    release();
    return response;
  }

  const source = response.body.getReader();
  let rest: Uint8Array = new Uint8Array();
  const stop = (why: unknown) => {
    release();
    rest = new Uint8Array();
    return source.cancel(why).catch(() => {});
  };
  const awaitPeer = (stream: ReadableStreamDefaultController, sentBytes: number) => {
    for (const share of shares) {
      share.countProgress(sentBytes);
      share.awaitPeer((why) => {
        stream.error(new Error(why.message));
        stop(why);
      });
    }
  };
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => awaitPeer(stream, 0),
    async pull(stream) {
      if (rest.length === 0) {
        const { done, value } = await source.read();
        if (done) {
          release();
          return stream.close();
        }
        rest = value;
      }
      const slice = rest.slice(0, SLICE_BYTES);
      rest = rest.subarray(slice.length);
      stream.enqueue(slice);
      awaitPeer(stream, slice.length);
    },
    cancel: stop,
  });
  return new Response(body, response);
}
