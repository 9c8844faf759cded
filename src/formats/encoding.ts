import { loadParsers } from "../lazy/load.ts";
import { Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";

const PIECE_BYTES = 32 * 1024;
const SAMPLE_BYTES = 64 * 1024;
/** How much of the text before its first accent is in the sample. */
const CONTEXT_BYTES = 256;
const ESCAPE = 0x1b;
const DOLLAR = 0x24;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells data from text.
const CONTROLS = /[\0-\x06\x0e-\x19\x1c-\x1f]/g;

/** Byte order marks, in hex. The longer of two that start alike comes first. */
const MARKS = [
  ["efbbbf", "utf-8"],
  ["fffe0000", "UTF-32"],
  ["0000feff", "UTF-32"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
] as const;

/**
 * What the detector may answer, and TextDecoder's name for each. Other single-byte encodings are
 * left out, as the detector takes some Western texts for them, and would read `£5` as `Ł5`.
 */
const DETECTABLE: Record<string, string> = {
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  cp1252: "windows-1252",
  cp932: "shift_jis",
  euc_jis_2004: "euc-jp",
  iso2022_jp_2: "iso-2022-jp",
  cp949: "euc-kr",
  gb18030: "gb18030",
  big5hkscs: "big5",
};

/** TextDecoder's name for a file's encoding: by its byte order mark, by `charset`, or as detected. */
export async function encodingOf(chunks: readonly Uint8Array[], charset?: string): Promise<string> {
  const named = charset === undefined ? undefined : labelOf(charset);
  const start = startOf(chunks, 4096);
  const [, marked] = MARKS.find(([mark]) => start.toHex().startsWith(mark)) ?? [];
  if (marked === "UTF-32") {
    throw new Refusal("invalid_argument", "UTF-32 text is not supported. Save it as UTF-8.");
  }
  if (marked) return marked;

  const encoding = named ?? (await detect(chunks));
  const head = new TextDecoder(encoding).decode(start);
  if ((head.match(CONTROLS)?.length ?? 0) > Math.max(2, head.length / 20)) throw binary();
  return encoding;
}

async function detect(chunks: readonly Uint8Array[]): Promise<string> {
  const { chardet } = await loadParsers();
  const { encoding } = chardet.detect(sampleOf(chunks), {
    includeEncodings: Object.keys(DETECTABLE),
    compatNames: false,
  });
  const label = DETECTABLE[encoding ?? ""];
  if (!label) throw binary();
  return label;
}

/** The detector weighs only the start of what it gets, so it gets the place where plain ASCII ends. */
function sampleOf(chunks: readonly Uint8Array[]): Uint8Array {
  let offset = 0;
  for (const chunk of chunks) {
    // UTF-16 has zeros, and Japanese mail has escape sequences.
    const end = chunk.findIndex(
      (byte, at) => byte > 0x7f || byte === 0 || (byte === ESCAPE && chunk[at + 1] === DOLLAR),
    );
    if (end === -1) {
      offset += chunk.length;
      continue;
    }
    const from = Math.max(offset + end - CONTEXT_BYTES, 0);
    // An even offset keeps the pairs of UTF-16 together.
    const text = startOf(chunks, SAMPLE_BYTES, from - (from % 2));
    // Without the line ends, a text that starts with "BM" or "MZ" passes for an image or a program.
    return startOf([Uint8Array.of(0x0a, 0x0a), text], SAMPLE_BYTES);
  }
  return new Uint8Array();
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
  const decode = (bytes?: Uint8Array) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw refusal(
        `The file is not valid ${encoding} text: it is damaged or in another encoding.`,
      );
    }
  };
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const piece = decode(chunk.subarray(at, at + PIECE_BYTES));
      if (piece.includes("\0")) throw binary();
      yield piece;
    }
  }
  yield decode();
}

function labelOf(charset: string): string {
  try {
    return new TextDecoder(charset).encoding;
  } catch {
    throw refusal(`The charset ${quote(charset)} is unknown.`, "charset");
  }
}

function binary(): Refusal {
  return refusal(
    "The file holds binary data (NUL or control bytes), and is of no supported type. Is it text?",
  );
}

function refusal(problem: string, argument?: string): Refusal {
  return new Refusal("invalid_argument", problem, {
    advice:
      "Save it as UTF-8, or name its encoding in the charset parameter, such as shift_jis, gbk, euc-kr, windows-1251 or windows-1252.",
    needs_option: "charset",
    ...(argument && { argument }),
  });
}

/** The first bytes after `offset`, in one array. */
export function startOf(
  chunks: readonly Uint8Array[],
  most: number,
  offset = 0,
): Uint8Array<ArrayBuffer> {
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const start = new Uint8Array(Math.min(size - offset, most));
  let at = -offset;
  for (const chunk of chunks) {
    if (at >= start.length) break;
    start.set(chunk.subarray(Math.max(-at, 0), start.length - at), Math.max(at, 0));
    at += chunk.length;
  }
  return start;
}
