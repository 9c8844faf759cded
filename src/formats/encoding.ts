import { Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";

const SLICE_BYTES = 64 * 1024;
const SAMPLE_BYTES = 4096;
const ASK =
  "Save it as UTF-8, or name its encoding in the charset parameter, such as shift_jis, gbk, euc-kr, windows-1251 or windows-1252.";

/** The TextDecoder label under which the whole file reads as text. A BOM outranks `charset`. */
export function encodingOf(chunks: readonly Uint8Array[], charset?: string): string {
  const start = [...startOf(chunks, SAMPLE_BYTES)];
  const named = charset === undefined ? undefined : labelOf(charset);
  const stated = markedEncoding(start) ?? named;
  if (stated) {
    if (isValid(chunks, stated)) return stated;
    throw refusal(`The file is not valid ${stated} text: it is damaged or in another encoding.`);
  }
  const unicode = unmarkedUtf16(start) ?? "utf-8";
  if (isValid(chunks, unicode) && !isIso2022(start)) return unicode;
  if (isValid(chunks, "windows-1252") && looksWestern(chunks) && !isIso2022(start)) {
    return "windows-1252";
  }
  throw refusal("The text is not valid UTF-8, UTF-16 or Windows-1252.");
}

/** The file as text, without its BOM. */
export function decodeText(bytes: Uint8Array, charset?: string): string {
  return new TextDecoder(encodingOf([bytes], charset)).decode(bytes);
}

/** Decodes in small pieces, so that a large file is never one string. */
export function* decodePieces(
  chunks: Iterable<Uint8Array>,
  label: string,
  pieceBytes = SLICE_BYTES,
): Generator<string> {
  const decoder = new TextDecoder(label, { fatal: true, ignoreBOM: false });
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += pieceBytes) {
      yield decoder.decode(chunk.subarray(at, at + pieceBytes), { stream: true });
    }
  }
  yield decoder.decode();
}

function refusal(problem: string, argument?: string): Refusal {
  const details = { needs_option: "charset", ...(argument && { argument }) } as const;
  return new Refusal("invalid_argument", problem, { advice: ASK, ...details });
}

function labelOf(charset: string): string {
  try {
    return new TextDecoder(charset).encoding;
  } catch {
    throw refusal(`The charset ${quote(charset)} is unknown.`, "charset");
  }
}

function markedEncoding([a, b, c, d]: number[]): string | undefined {
  const mark = [a, b, c, d].join();
  if (mark === "255,254,0,0" || mark === "0,0,254,255") {
    throw new Refusal("invalid_argument", "UTF-32 text is not supported. Save it as UTF-8.");
  }
  if (a === 0xef && b === 0xbb && c === 0xbf) return "utf-8";
  if (a === 0xff && b === 0xfe) return "utf-16le";
  if (a === 0xfe && b === 0xff) return "utf-16be";
  return undefined;
}

/** In UTF-16, spaces, digits and Latin letters put a zero on one side of their byte pair. */
function unmarkedUtf16(start: number[]): string | undefined {
  const zeros = (side: number) => start.filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) < Math.max(2, start.length / 20)) return undefined;
  if (odd > even * 4) return "utf-16le";
  return even > odd * 4 ? "utf-16be" : undefined;
}

/** Japanese mail switches alphabets by escape sequences, and so passes for ASCII. */
function isIso2022(start: number[]): boolean {
  return start.some((byte, at) => byte === 0x1b && start[at + 1] === 0x24);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells data from text.
const CONTROLS = /[\0-\x06\x0e-\x19\x1c-\x1f]/g;

/** Whether the bytes are valid in the encoding. Refuses those that decode, but not to text. */
function isValid(chunks: readonly Uint8Array[], label: string): boolean {
  let length = 0;
  let controls = 0;
  let hasNul = false;
  try {
    for (const piece of decodePieces(chunks, label)) {
      length += piece.length;
      controls += piece.match(CONTROLS)?.length ?? 0;
      hasNul ||= piece.includes("\0");
    }
  } catch {
    return false;
  }
  if (!hasNul && controls <= Math.max(2, length / 20)) return true;
  throw refusal(
    "The file holds binary data (NUL or control bytes), and is of no supported type. Is it text?",
  );
}

const LETTER = "[À-ÖØ-öø-ÿŠšŒœŽžŸ]";
const SIGN = "[\u00a0\u00ad€„…‘’“”•–—™¡¢£¥§©ª«®°±²³´µ¶·º»¼½¾¿×÷]";
const WESTERN_RUN = new RegExp(`^${SIGN}{0,3}${LETTER}{0,3}${SIGN}{0,3}$|^(${SIGN})\\1+$`);
const FOREIGN_SIGNS = [
  // UTF-8 with a damaged byte elsewhere.
  /[ÂÃ][\u0080-¿Œ-™]|â€/,
  // A whole word of accented letters, as Cyrillic, Greek and Chinese appear.
  /^[^a-z][À-ÿ]{2,}[^a-z]$/i,
  // A sign inside a word, as Polish letters appear.
  /[a-zÀ-ÿ][£¥±³¶¹¼¾¿][a-zÀ-ÿ]|[a-z][³¹¿]{2}/,
];

/** Any bytes decode as Windows-1252, but only Western text has its accents a few at a time. */
function looksWestern(chunks: readonly Uint8Array[]): boolean {
  let runs = 0;
  let foreign = 0;
  for (const piece of decodePieces(chunks, "windows-1252")) {
    for (const { 0: run, index } of piece.matchAll(/[\u0080-\uffff]+/g)) {
      const inContext = `${piece[index - 1] ?? " "}${run}${piece[index + run.length] ?? " "}`;
      runs += 1;
      if (!WESTERN_RUN.test(run) || FOREIGN_SIGNS.some((sign) => sign.test(inContext)))
        foreign += 1;
    }
  }
  return foreign <= runs / 20;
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
