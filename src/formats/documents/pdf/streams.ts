import { loadParsers } from "../../../lazy/load.ts";
import { Refusal } from "../../../model/failure.ts";
import { formatBytes, LIMITS } from "../../../model/limits.ts";

/** Deflate expands at most about 1000 times, so one slice gives at most 4 MiB. */
const SLICE_BYTES = 4096;
const DICTIONARY_BYTES = 2048;
const ZLIB_HEADER_BYTES = 2;
const IMAGE = /\/Subtype\s*\/Image\b/;

/** Gives one character for each byte, so that offsets in the text are offsets in the file. */
const latin1 = new TextDecoder("latin1");

interface Stream {
  dictionary: string;
  dictionaryOffset: number;
  data: Uint8Array;
}

/** The offset of an ASCII word in the bytes, or -1. */
export function find(bytes: Uint8Array, word: string, from = 0): number {
  const [first = 0, ...rest] = new TextEncoder().encode(word);
  for (let at = bytes.indexOf(first, from); at >= 0; at = bytes.indexOf(first, at + 1)) {
    if (rest.every((byte, index) => bytes[at + 1 + index] === byte)) return at;
  }
  return -1;
}

/**
 * Copies the file, with each image relabelled as PostScript, which pdf.js passes over. Its own
 * option for skipping images works only if it also keeps quiet about damage.
 */
export function withoutImages(bytes: Uint8Array): { data: Uint8Array; images: number } {
  const data = new Uint8Array(bytes);
  const masks = new Set<string>();
  const images = new Set<string>();
  for (const { dictionary, dictionaryOffset } of streamsOf(bytes)) {
    const label = IMAGE.exec(dictionary);
    if (!label) continue;
    const labelEnd = dictionaryOffset + label.index + label[0].length;
    data.set(new TextEncoder().encode("PS   "), labelEnd - "Image".length);
    images.add(/^\d+/.exec(dictionary)?.[0] ?? `at ${dictionaryOffset}`);
    // The transparency of an image is stored as a second image.
    masks.add(/\/S?Mask\s+(\d+)/.exec(dictionary)?.[1] ?? "");
  }
  return { data, images: images.difference(masks).size };
}

/**
 * pdf.js inflates a stream whole, however large, and passes over one that is damaged. This
 * measures the streams first, keeping nothing, and says whether any is damaged. It also counts
 * the attached files.
 */
export async function checkStreams(bytes: Uint8Array) {
  let total = 0;
  let attachments = 0;
  let isDamaged = false;
  for (const { dictionary, data } of streamsOf(bytes)) {
    const isAttachment = /\/EmbeddedFile\b/.test(dictionary);
    if (isAttachment) attachments += 1;
    // Images and attachments are never inflated.
    if (isAttachment || IMAGE.test(dictionary)) continue;
    if (!/\/Filter[\s[]*\/Fl/.test(dictionary)) continue;
    const deflated = withoutPadding(data).subarray(ZLIB_HEADER_BYTES);
    if (deflated.length === 0) continue;
    const { size, checksum } = await inflate(data.subarray(ZLIB_HEADER_BYTES));
    total += size;
    if (size > LIMITS.pdfStreamBytes) throw tooLarge("A part of the PDF", LIMITS.pdfStreamBytes);
    if (total > LIMITS.unzippedBytes) throw tooLarge("The PDF", LIMITS.unzippedBytes);
    isDamaged ||= checksum === undefined || (await contradicts(data, deflated, checksum));
  }
  // Encrypted streams look damaged from here.
  return { isDamaged: isDamaged && find(bytes, "/Encrypt") < 0, attachments };
}

function* streamsOf(bytes: Uint8Array): Generator<Stream> {
  let from = 0;
  for (let at = find(bytes, "stream"); at >= 0; at = find(bytes, "stream", from)) {
    const before = latin1.decode(bytes.subarray(Math.max(from, at - DICTIONARY_BYTES), at));
    from = at + "stream".length;
    if (!before.trimEnd().endsWith(">>")) continue;
    const header = [...before.matchAll(/\b\d+\s+\d+\s+obj\b/g)].at(-1);
    const dictionary = before.slice(header?.index);
    // Some writers put spaces before the line end that opens the data.
    const opening = /^ *(\r\n|\r|\n)|^ ?/.exec(latin1.decode(bytes.subarray(from, from + 8)));
    const start = from + (opening?.[0].length ?? 0);
    const end = endOfData(bytes, start, dictionary);
    if (end < 0) return;
    from = end + "endstream".length;
    yield {
      dictionary,
      dictionaryOffset: at - dictionary.length,
      data: bytes.subarray(start, end),
    };
  }
}

/** The data may itself hold the word `endstream`, so a stated length that fits is believed. */
function endOfData(bytes: Uint8Array, start: number, dictionary: string): number {
  const statedEnd = start + Number(/\/Length\s+(\d+)\s*[/>]/.exec(dictionary)?.[1] ?? 0);
  const offset = find(bytes.subarray(statedEnd, statedEnd + 16), "endstream");
  return offset >= 0 ? statedEnd + offset : find(bytes, "endstream", start);
}

/** There is no checksum if the data is broken or cut short. Stops once past the limit. */
async function inflate(deflated: Uint8Array): Promise<{ size: number; checksum?: number }> {
  const { Inflate } = await loadParsers();
  let size = 0;
  let checksum = 1;
  const inflater = new Inflate((chunk) => {
    size += chunk.length;
    checksum = adler32(chunk, checksum);
  });
  try {
    for (let at = 0; at < deflated.length && size <= LIMITS.pdfStreamBytes; at += SLICE_BYTES) {
      inflater.push(deflated.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= deflated.length);
    }
    return { size, checksum };
  } catch {
    return { size };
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

/** Whether a stream states another checksum. Anything may follow one, and some writers omit it. */
async function contradicts(data: Uint8Array, deflated: Uint8Array, checksum: number) {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  for (let at = data.length - 4; at >= 0; at--) {
    if (view.getUint32(at) === checksum) return false;
  }
  // If the last byte is needed for inflating, no checksum follows.
  const shortened = await inflate(deflated.subarray(0, -1));
  return shortened.checksum !== undefined;
}

function withoutPadding(data: Uint8Array): Uint8Array {
  return data.subarray(0, data.findLastIndex((byte) => ![0x0a, 0x0d, 0x20].includes(byte)) + 1);
}

function tooLarge(what: string, limit: number): Refusal {
  return new Refusal(
    "limit_exceeded",
    `${what} unzips to more than the limit of ${formatBytes(limit)}. Split it, or upload its text.`,
  );
}
