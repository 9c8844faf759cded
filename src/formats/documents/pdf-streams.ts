import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";

/** Deflate expands at most about 1000 times, so one slice gives at most 4 MiB. */
const SLICE_BYTES = 4096;
const DICTIONARY_BYTES = 2048;

/** The offset of an ASCII word in the bytes, or -1. */
export function find(bytes: Uint8Array, word: string, from = 0): number {
  const [first = 0, ...rest] = new TextEncoder().encode(word);
  for (let at = bytes.indexOf(first, from); at >= 0; at = bytes.indexOf(first, at + 1)) {
    if (rest.every((byte, index) => bytes[at + 1 + index] === byte)) return at;
  }
  return -1;
}

/**
 * pdf.js inflates a stream whole, however large, and passes over one that is damaged. This
 * measures the streams first, keeping nothing, and returns how many are damaged.
 */
export async function checkStreams(bytes: Uint8Array): Promise<number> {
  const { Unzlib } = await loadParsers();
  let total = 0;
  let damaged = 0;
  for (const stream of deflatedStreams(bytes)) {
    let size = 0;
    let checksum = 1;
    const inflater = new Unzlib((chunk) => {
      size += chunk.length;
      checksum = adler32(chunk, checksum);
    });
    try {
      for (let at = 0; at < stream.length && size <= LIMITS.pdfStreamBytes; at += SLICE_BYTES) {
        inflater.push(stream.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= stream.length);
      }
      if (!endsIn(stream, checksum)) damaged += 1;
    } catch {
      damaged += 1;
    }
    total += size;
    if (size > LIMITS.pdfStreamBytes) throw tooLarge("A part of the PDF", LIMITS.pdfStreamBytes);
    if (total > LIMITS.unzippedBytes) throw tooLarge("The PDF", LIMITS.unzippedBytes);
  }
  // Encrypted streams look damaged from here.
  return damaged > 0 && find(bytes, "/Encrypt") < 0 ? damaged : 0;
}

/** Images and attachments are left out: reading text never inflates them. */
function* deflatedStreams(bytes: Uint8Array): Generator<Uint8Array> {
  const decoder = new TextDecoder();
  let from = 0;
  for (let at = find(bytes, "stream"); at >= 0; at = find(bytes, "stream", from)) {
    const before = decoder.decode(bytes.subarray(Math.max(from, at - DICTIONARY_BYTES), at));
    from = at + "stream".length;
    if (!before.trimEnd().endsWith(">>")) continue;
    const start = from + (bytes[from] === 0x0d && bytes[from + 1] === 0x0a ? 2 : 1);
    const end = find(bytes, "endstream", start);
    if (end < 0) return;
    from = end + "endstream".length;
    const dictionary = before.slice(before.lastIndexOf("obj") + 1);
    if (/\/Subtype\s*\/Image\b|\/EmbeddedFile\b/.test(dictionary)) continue;
    if (end - start > 2 && /\/Filter[\s[]*\/Fl/.test(dictionary)) yield bytes.subarray(start, end);
  }
}

/** Neither fflate nor pdf.js checks it, and a changed byte often inflates to wrong words. */
function adler32(bytes: Uint8Array, previous: number): number {
  let low = previous & 0xffff;
  let high = previous >>> 16;
  for (const byte of bytes) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return ((high << 16) | low) >>> 0;
}

/** A line break of up to two bytes may follow the checksum. */
function endsIn(stream: Uint8Array, checksum: number): boolean {
  const view = new DataView(stream.buffer, stream.byteOffset, stream.length);
  const offsets = [4, 5, 6].map((back) => stream.length - back);
  return offsets.some((at) => at >= 0 && view.getUint32(at) === checksum);
}

function tooLarge(what: string, limit: number): Refusal {
  return new Refusal(
    "limit_exceeded",
    `${what} unzips to more than the limit of ${formatBytes(limit)}. Split it, or upload its text.`,
  );
}
