import { decodePieces, encodingOf, encodingWarnings } from "../encoding.ts";
import { readHtml } from "./html.ts";
import { checkLength, type Extract } from "./markdown.ts";

const HEAD_BYTES = 8192;
const PROLOGUE = /^(\s*(<\?xml[^>]*>|<!--.*?-->))*\s*/s;
/** A whole page only: Markdown may well start with a <div> or a <p>. */
const PAGE = /^<(!doctype\s+html|html|head|body|meta|title)[\s>]/i;
const META_CHARSET = /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w:.-]+)/i;

/** HTML becomes Markdown, and any other text stays as it is. */
export async function readText(
  bytes: Uint8Array,
  charset: string | undefined,
): Promise<Extract & { mediaType: string }> {
  let encoding = await encodingOf([bytes], charset);
  const head = new TextDecoder(encoding).decode(bytes.subarray(0, HEAD_BYTES));
  if (!PAGE.test(head.replace(PROLOGUE, ""))) {
    const text = joined(decodePieces([bytes], encoding));
    return { text, mediaType: "text/plain", warnings: encodingWarnings(encoding, charset) };
  }

  // A page saved again as Unicode often keeps its old declaration.
  const declared = encoding.startsWith("utf-") ? undefined : META_CHARSET.exec(head)?.[1];
  if (declared) encoding = await encodingOf([bytes], charset ?? declared);
  const { text, warnings } = await readHtml(decodePieces([bytes], encoding));
  warnings.push(...encodingWarnings(encoding, charset));
  return { text, mediaType: "text/html", warnings };
}

function joined(pieces: Iterable<string>): string {
  let text = "";
  for (const piece of pieces) {
    text += piece;
    checkLength(text.length);
  }
  return text;
}
