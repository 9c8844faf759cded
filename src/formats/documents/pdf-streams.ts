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
  const { Unzlib } = await import("fflate");
  let total = 0;
  let damaged = 0;
  for (const stream of deflatedStreams(bytes)) {
    let size = 0;
    const inflater = new Unzlib((chunk) => {
      size += chunk.length;
    });
    try {
      for (let at = 0; at < stream.length && size <= LIMITS.pdfStreamBytes; at += SLICE_BYTES) {
        inflater.push(stream.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= stream.length);
      }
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

function tooLarge(what: string, limit: number): Refusal {
  return new Refusal(
    "limit_exceeded",
    `${what} unzips to more than the limit of ${formatBytes(limit)}. Split it, or upload its text.`,
  );
}
