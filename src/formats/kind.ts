import { Refusal } from "../model/failure.ts";

/** Each kind that nothing here reads: what it is, and what to do about it. */
const UNSUPPORTED = {
  image: "The file is an image, which has no text to read. Run it through OCR and upload the text.",
  media: "The file is audio or video, which is not supported. Upload a transcript.",
  ole: "The file is a legacy Office file (.doc, .xls, .ppt), or one encrypted with a password. Save it as .docx, .xlsx or PDF, without a password.",
  rtf: "RTF is not supported. Save the file as .docx or PDF.",
  gzip: "The file is compressed with gzip, which is not supported. Unpack it first.",
  archive: "The file is an archive, which is not supported. Unpack it and upload what it holds.",
  sqlite: "The file is a SQLite database, which is not supported. Export it as CSV.",
} as const;

export type UnsupportedKind = keyof typeof UNSUPPORTED;
export type Kind = "pdf" | "zip" | "text" | UnsupportedKind;

/** Matched against the first bytes in hex. Each is long enough that no text starts with it. */
const SIGNATURES: [Kind, RegExp][] = [
  ["zip", /^504b(0304|0506|0708)/],
  ["ole", /^d0cf11e0/],
  ["rtf", /^7b5c727466/],
  ["gzip", /^1f8b/],
  ["sqlite", /^53514c69746520666f726d6174203300/],
  // PNG, JPEG, GIF, TIFF, BMP; then WebP, HEIC and AVIF.
  ["image", /^(89504e47|ffd8ff|474946383[79]61|49492a00|4d4d002a|424d.{8}00000000)/],
  ["image", /^(52494646.{8}57454250|0000.{4}66747970(68656963|6d696631|61766966))/],
  // MP4, WAV, MP3, Ogg, WebM.
  ["media", /^(0000.{4}66747970|52494646.{8}57415645|4944330[234]|4f67675300|1a45dfa3)/],
  // 7z, RAR, xz, Zstandard, bzip2.
  ["archive", /^(377abcaf|526172211a|fd377a58|28b52ffd|425a683.314159)/],
];

/** What a file is, by its first bytes. "text" is whatever has no known signature. */
export function kindOf(start: Uint8Array): Kind {
  const hex = Array.from(start.subarray(0, 16), (byte) => byte.toString(16).padStart(2, "0"));
  const signed = SIGNATURES.find(([, signature]) => signature.test(hex.join("")));
  if (signed) return signed[0];
  // Some servers put a BOM or blank lines before a PDF.
  return /^\s*%PDF-/.test(new TextDecoder().decode(start.subarray(0, 1024))) ? "pdf" : "text";
}

export function unsupported(kind: UnsupportedKind): Refusal {
  return new Refusal("invalid_argument", UNSUPPORTED[kind]);
}
