import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";

interface Attachment {
  name: string;
  mediaType: string;
  /** With it, HTTP itself shows a download that was cut short. */
  bytes?: number;
}

const encoder = new TextEncoder();

function disposition(name: string): string {
  const plain = name.replace(/[^\w.() -]/g, "_");
  const encoded = encodeURIComponent(name).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`;
}

/** A file that is fetched piece by piece, as fast as the client takes it. No browser will run it. */
export function download(
  c: Context,
  { name, mediaType, bytes }: Attachment,
  pieces: AsyncIterator<string | Uint8Array>,
): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      try {
        const { done, value } = await pieces.next();
        if (done) stream.close();
        else stream.enqueue(typeof value === "string" ? encoder.encode(value) : value);
      } catch (error) {
        // The status has been sent, so all that is left is to break off.
        stream.error(new Error(toFailure(c, error).message));
      }
    },
  });
  const headers = {
    "content-type": mediaType,
    "content-disposition": disposition(name),
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  return new Response(bytes ? body.pipeThrough(new FixedLengthStream(bytes)) : body, { headers });
}
