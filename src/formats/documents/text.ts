import { Refusal } from "../../model/failure.ts";
import { decodePieces, encodingOf } from "../encoding.ts";
import { markdownOfHtml } from "./html.ts";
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
  const declared = charset ?? declaredCharset(bytes);
  const encoding = encodingOf([bytes], declared);
  const warnings =
    declared === undefined && encoding === "windows-1252"
      ? ["The text was read as Windows-1252. If its accents are wrong, name its charset."]
      : [];
  const pieces = decodePieces([bytes], encoding);
  if (isPage(headOf(bytes, encoding))) {
    return { text: await markdownOfHtml(pieces), mediaType: "text/html", warnings };
  }
  let text = "";
  for (const piece of pieces) {
    text += piece;
    checkLength(text.length);
  }
  return { text, mediaType: "text/plain", warnings };
}

function headOf(bytes: Uint8Array, encoding: string): string {
  return new TextDecoder(encoding).decode(bytes.subarray(0, HEAD_BYTES));
}

function isPage(head: string): boolean {
  return PAGE.test(head.replace(PROLOGUE, ""));
}

/** A page saved again as UTF-8 often keeps its old declaration, so valid UTF-8 outranks it. */
function declaredCharset(bytes: Uint8Array): string | undefined {
  const head = headOf(bytes, "utf-8");
  const declared = isPage(head) ? META_CHARSET.exec(head)?.[1] : undefined;
  if (declared === undefined) return undefined;
  try {
    return encodingOf([bytes]) === "utf-8" ? "utf-8" : declared;
  } catch (error) {
    if (error instanceof Refusal) return declared;
    throw error;
  }
}
