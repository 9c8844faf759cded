import { LIMITS, MINUTE } from "../../model/limits.ts";
import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";
import { reserveForWork, type Share } from "../memory-budget.ts";

interface Attachment {
  name: string;
  mediaType: string;
  /** With it, HTTP itself shows a download that was cut short. */
  bytes?: number;
}

/** The most that is handed to the runtime at once. */
const SLICE_BYTES = 64 * 1024;
/** Once the status has been sent, it is too late for a 503. */
const LATER_PIECE_WAIT_MS = 5 * MINUTE;

function disposition(name: string): string {
  const plain = name.replace(/[^\w.() -]/g, "_");
  const encoded = encodeURIComponent(name).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`;
}

/** No browser will run a file that has these. */
export function attachmentHeaders({ name, mediaType }: Attachment) {
  return {
    "content-type": mediaType,
    "content-disposition": disposition(name),
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
}

/**
 * A file that is fetched piece by piece, as fast as the client takes it. Each piece takes its own turn
 * in the memory budget, where it needs `workBytes` to be made.
 */
export async function download(
  c: Context,
  attachment: Attachment,
  pieces: AsyncIterator<Uint8Array>,
  workBytes: number,
): Promise<Response> {
  const { bytes } = attachment;
  const isSmall = bytes !== undefined && bytes <= LIMITS.smallBodyBytes;
  let share: Share | undefined;
  /** What is left to send of the present piece. */
  let rest: Uint8Array | undefined;
  let isOver = false;

  const dropPiece = () => {
    share?.release();
    // This frees the piece, even though the generator that made it still refers to it.
    if (rest?.buffer instanceof ArrayBuffer) rest.buffer.transfer(0);
    rest = undefined;
  };
  const stop = () => {
    isOver = true;
    dropPiece();
  };
  async function fetchPiece(waitMs: number): Promise<void> {
    dropPiece();
    if (!isSmall) share = await reserveForWork(c, workBytes, waitMs);
    // The request's shares end with the route's answer, and this one must outlast it.
    if (share) c.shares?.delete(share);
    try {
      const { done, value } = await pieces.next();
      if (!done && !isOver) rest = value;
    } finally {
      if (rest && rest.length > SLICE_BYTES) share?.endWork(rest.length);
      else share?.release();
    }
  }
  function awaitPeer(stream: ReadableStreamDefaultController, sentBytes: number): void {
    share?.countProgress(sentBytes);
    share?.awaitPeer((why) => {
      stop();
      stream.error(new Error(why.message));
    });
  }

  await fetchPiece(LIMITS.callQueueMs);
  const source: UnderlyingSource<Uint8Array> = {
    start: (stream) => awaitPeer(stream, 0),
    async pull(stream) {
      try {
        while (rest?.length === 0) await fetchPiece(LATER_PIECE_WAIT_MS);
      } catch (error) {
        // The status has been sent, so all that is left is to break off.
        return stream.error(new Error(toFailure(c, error).message));
      }
      if (isOver) return;
      if (!rest) return stream.close();
      // A copy, so that the runtime's queue does not keep the whole piece.
      const slice = rest.slice(0, SLICE_BYTES);
      rest = rest.subarray(slice.length);
      stream.enqueue(slice);
      awaitPeer(stream, slice.length);
    },
    cancel: stop,
  };
  const body = new ReadableStream(source);
  const headers = attachmentHeaders(attachment);
  return new Response(bytes ? body.pipeThrough(new FixedLengthStream(bytes)) : body, { headers });
}
