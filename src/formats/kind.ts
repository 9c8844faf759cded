import { Refusal } from "../model/failure.ts";

/** Each kind that nothing here reads: what it is, and what to do about it. */
const UNSUPPORTED = {
  image: "The file is an image, which has no text to read. Run it through OCR and upload the text.",
  media: "The file is audio or video, which is not supported. Upload a transcript.",
  ole: "The file is a legacy Office file (.doc, .xls, .ppt), or one encrypted with a password. Save it as .docx, .xlsx, .pptx or PDF, without a password.",
  rtf: "RTF is not supported. Save the file as .docx or PDF.",
  gzip: "The file is compressed with gzip, which is not supported. Unpack it first.",
  archive: "The file is an archive, which is not supported. Unpack it and upload what it holds.",
  sqlite: "The file is a SQLite database, which is not supported. Export it as CSV.",
} as const;

export type UnsupportedKind = keyof typeof UNSUPPORTED;
export type Kind = "pdf" | "zip" | "text" | UnsupportedKind;

type Signature = [kind: Kind, mediaType: string, start: RegExp];

/** Matched against the first bytes in hex. Each is long enough that no text starts with it. */
const SIGNATURES: Signature[] = [
  ["zip", "application/zip", /^504b(0304|0506|0708)/],
  ["ole", "application/x-ole-storage", /^d0cf11e0/],
  ["rtf", "application/rtf", /^7b5c727466/],
  ["gzip", "application/gzip", /^1f8b/],
  ["sqlite", "application/vnd.sqlite3", /^53514c69746520666f726d6174203300/],
  ["image", "image/png", /^89504e47/],
  ["image", "image/jpeg", /^ffd8ff/],
  ["image", "image/gif", /^474946383[79]61/],
  ["image", "image/webp", /^52494646.{8}57454250/],
  ["image", "image/tiff", /^(49492a00|4d4d002a)/],
  ["image", "image/bmp", /^424d.{8}00000000/],
  ["image", "image/heif", /^0000.{4}66747970(68656963|6d696631)/],
  ["image", "image/avif", /^0000.{4}6674797061766966/],
  ["media", "video/quicktime", /^0000.{4}6674797071742020/],
  ["media", "video/mp4", /^0000.{4}66747970/],
  ["media", "audio/wav", /^52494646.{8}57415645/],
  ["media", "audio/mpeg", /^4944330[234]/],
  ["media", "application/ogg", /^4f67675300/],
  ["media", "video/webm", /^1a45dfa3/],
  ["archive", "application/x-7z-compressed", /^377abcaf/],
  ["archive", "application/vnd.rar", /^526172211a/],
  ["archive", "application/x-xz", /^fd377a58/],
  ["archive", "application/zstd", /^28b52ffd/],
  ["archive", "application/x-bzip2", /^425a683.314159/],
];

function identify(start: Uint8Array): { kind: Kind; mediaType: string } {
  const hex = start.subarray(0, 16).toHex();
  const signed = SIGNATURES.find(([, , signature]) => signature.test(hex));
  if (signed) return { kind: signed[0], mediaType: signed[1] };
  // Some servers put a BOM or blank lines before a PDF.
  const isPdf = /^\s*%PDF-/.test(new TextDecoder().decode(start.subarray(0, 1024)));
  if (isPdf) return { kind: "pdf", mediaType: "application/pdf" };
  return { kind: "text", mediaType: "application/octet-stream" };
}

/** What a file is, by its first bytes. "text" is whatever has no known signature. */
export function kindOf(start: Uint8Array): Kind {
  return identify(start).kind;
}

/** The media type of a file that could not be read, by its first bytes. */
export function mediaTypeOf(start: Uint8Array): string {
  return identify(start).mediaType;
}

export function unsupported(kind: UnsupportedKind): Refusal {
  return new Refusal("invalid_argument", UNSUPPORTED[kind]);
}
