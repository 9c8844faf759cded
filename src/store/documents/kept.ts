import type { Original } from "../../model/file.ts";
import { type Image, isImage } from "../../model/images.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { filePath } from "../../model/web.ts";
import type { Sql } from "../sql.ts";
import { type Document, requireDocument } from "./document.ts";
import { originalAt, readWholeOriginal } from "./originals.ts";

// A kept file is one from which no text could be read. Its document is empty until someone writes a
// caption in it, so every way of reading the document says that the file is there.

function describe({ media_type, bytes }: Original): string {
  return `This is a file (${media_type}, ${bytes} bytes) that was kept without text.`;
}

/** What `read_doc_contents` adds for a version that is a kept file. */
export function keptFileAt(sql: Sql, document: Document, version: number, baseUrl: string) {
  const original = originalAt(sql, document, version);
  if (!original?.kept) return undefined;
  const { media_type, bytes } = original;
  const query = version < document.version ? `?version=${version}` : "";
  const url = baseUrl + filePath(document.path) + query;
  const sentences = [describe(original)];
  if (isImage(media_type) && bytes > LIMITS.imageBytes) {
    const limit = formatBytes(LIMITS.imageBytes);
    sentences.push(`An image over ${limit} is not shown to a model; upload a smaller copy.`);
  }
  sentences.push(`To download it, GET ${url} with your key as the bearer token.`);
  return { file: { media_type, bytes, url }, notice: sentences.join(" ") };
}

/** The image that a version is, if a model can be shown it. */
export function imageAt(sql: Sql, path: string, version: number): Image | undefined {
  const document = requireDocument(sql, path);
  const original = originalAt(sql, document, version);
  if (!original || !isImage(original.media_type) || original.bytes > LIMITS.imageBytes)
    return undefined;
  const data = readWholeOriginal(sql, document.id, original).toBase64();
  return { mimeType: original.media_type, data };
}

/** For a reader that takes only text: a line about the kept file, if there is one, and then the text. */
export function withKeptFile({ original }: Document, text: string): string {
  if (!original?.kept) return text;
  const offer = isImage(original.media_type) ? "shows it" : "says how to download it";
  const line = `[${describe(original)} read_doc_contents ${offer}.]`;
  return text ? `${line}\n\n${text}` : line;
}
