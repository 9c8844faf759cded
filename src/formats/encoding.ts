import { loadParsers } from "../lazy/load.ts";
import { Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import { DETECTABLE } from "./detectable.ts";

const PIECE_BYTES = 8 * 1024;
const SAMPLE_BYTES = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL and escape are the signs of UTF-16 and ISO-2022.
const NOT_PLAIN_ASCII = /[^\x01-\x1a\x1c-\x7f]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells data from text.
const CONTROLS = /[\x01-\x06\x0e-\x19\x1c-\x1f]/g;

/** jschardet says only "utf-16" for either mark of UTF-16, and TextDecoder needs the byte order. */
const BYTE_ORDER_MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** TextDecoder's name for a file's encoding: as the file marks it, as `charset` says, or as detected. */
export async function encodingOf(chunks: readonly Uint8Array[], charset?: string): Promise<string> {
  const start = startOf(chunks, 3).toHex();
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  if (charset !== undefined) return labelOf(charset);

  const { chardet } = await loadParsers();
  const options = { includeEncodings: Object.keys(DETECTABLE), compatNames: false };
  const { encoding } = chardet.detect(sampleOf(chunks), options);
  // It names none for text with control characters, such as a terminal's colours.
  return DETECTABLE[encoding ?? ""] ?? "utf-8";
}

/** jschardet weighs only the start of what it gets, so it gets the part where plain ASCII ends. */
function sampleOf(chunks: readonly Uint8Array[]): Uint8Array {
  const pieces = [...piecesOf(chunks)];
  const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });
  const first = pieces.findIndex((piece) => NOT_PLAIN_ASCII.test(decoder.decode(piece)));
  const rest = first === -1 ? [] : pieces.slice(Math.max(first - 1, 0));
  // Without the line ends, a text that starts with "BM" or "MZ" passes for an image or a program.
  return startOf([Uint8Array.of(0x0a, 0x0a), ...rest], SAMPLE_BYTES);
}

/** Any encoding but Unicode is uncertain, unless the caller has named it. */
export function encodingWarnings(encoding: string, charset: string | undefined): string[] {
  if (charset !== undefined || encoding.startsWith("utf-")) return [];
  const name = encoding.replace("windows", "Windows");
  return [
    `The text was read as ${name}. If its letters are wrong, send it again with its encoding as charset, such as windows-1250.`,
  ];
}

/** Decodes in small pieces, so that a large file is never one string. Drops a byte order mark. */
export function* decodePieces(chunks: Iterable<Uint8Array>, encoding: string): Generator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: false });
  try {
    for (const piece of piecesOf(chunks)) {
      const text = decoder.decode(piece, { stream: true });
      checkIsText(text);
      yield text;
    }
    yield decoder.decode();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw refusal(
      `The file is not valid ${encoding} text: it is damaged, binary or in another encoding.`,
    );
  }
}

function checkIsText(text: string): void {
  const controls = text.match(CONTROLS)?.length ?? 0;
  if (!text.includes("\0") && controls <= Math.max(2, text.length / 20)) return;
  throw refusal(
    "The file holds binary data (NUL or control bytes) or UTF-32, and is of no supported type. Is it text?",
  );
}

function* piecesOf(chunks: Iterable<Uint8Array>): Generator<Uint8Array> {
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      yield chunk.subarray(at, at + PIECE_BYTES);
    }
  }
}

function labelOf(charset: string): string {
  try {
    return new TextDecoder(charset).encoding;
  } catch {
    throw refusal(`The charset ${quote(charset)} is unknown.`, "charset");
  }
}

function refusal(problem: string, argument?: string): Refusal {
  return new Refusal("invalid_argument", problem, {
    advice:
      "Save it as UTF-8, or name its encoding in the charset parameter, such as shift_jis, gbk, euc-kr, windows-1251 or windows-1252.",
    needs_option: "charset",
    ...(argument && { argument }),
  });
}

/** The first bytes, in one array. */
export function startOf(chunks: readonly Uint8Array[], most: number): Uint8Array<ArrayBuffer> {
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const start = new Uint8Array(Math.min(size, most));
  let at = 0;
  for (const chunk of chunks) {
    if (at >= start.length) break;
    start.set(chunk.subarray(0, start.length - at), at);
    at += chunk.length;
  }
  return start;
}
