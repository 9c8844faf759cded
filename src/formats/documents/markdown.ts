import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";

/** What a converter makes of a file. Warnings name what the text lacks. */
export interface Extract {
  text: string;
  warnings: string[];
}

/** Given a count of characters, this stops a converter early: none takes less than a byte. */
export function checkLength(bytes: number): void {
  if (bytes <= LIMITS.documentBytes) return;
  throw new Refusal(
    "limit_exceeded",
    `The file's text is longer than the limit of ${formatBytes(LIMITS.documentBytes)} for a document. Split it into smaller files.`,
  );
}

/** Adds up what a converter has made so far, to stop it as soon as that is too long. */
export class LengthCounter {
  #length = 0;

  add(characters: number): void {
    this.#length += characters;
    checkLength(this.#length);
  }
}

/** The signs that could be read as markup where they stand. Any may be next to the ends of a text. */
const INLINE_MARKUP = anyOf(
  // These come first, to be passed over: `a * b`, `snake_case`, `Name: ____` and `[1] `.
  /(?<plain>(?<=\S )\*+(?= \S)|(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])|(?<=\S )_+(?!\S)|\[[\p{L}\p{N} ,.–-]*\](?=[^(:]))/u,
  /_+|[*`[\]]/,
  /\\(?![\p{L}\p{N}])/u,
  /~(?![^~])|(?<![^~])~/,
  // A tag, an address in angle brackets, and an entity.
  /<(?=[A-Za-z/!?]|[^\s<>]*@|\d*$)/,
  /&(?=#?\w+;)/,
);

/** What makes a line more than prose, when the line starts with it. */
const BLOCK_MARKUP = anyOf(
  /(?:#{1,6}|[-+*])(?!\S)/,
  />|```(?!.*```)|~~~/,
  // A rule, or the line under a heading or under a table's header.
  /=+[ \t]*$|[-:|][-:| \t]*$/,
);
const BLOCK_START = new RegExp(`^(?=${BLOCK_MARKUP.source})`, "gm");
const ITEM_NUMBER = /^\d{1,9}(?=[.)](?!\S))/gm;

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "gu");
}

/** A file's text, written so that Markdown shows it as it is. Join neighbouring runs of text first. */
export function escapeText(text: string): string {
  // Splitting leaves the web addresses at the odd places.
  return text
    .split(/((?:https?|ftp):\/\/\S+)/i)
    .map((part, index) => (index % 2 === 1 ? escapeAddress(part) : escapeSigns(part)))
    .join("");
}

function escapeSigns(text: string): string {
  return text.replace(INLINE_MARKUP, (signs, plain) => plain ?? signs.replace(/./g, "\\$&"));
}

/** A bare address becomes a link, which would show any backslash that was put into it. */
function escapeAddress(address: string): string {
  const escaped = escapeSigns(address);
  if (escaped === address) return address;
  const [, link, punctuation] = /^([!-;=?-~]+?)([.,;:)]{0,3})$/.exec(address) ?? [];
  return link?.includes("://") ? `<${link}>${punctuation}` : escaped.replaceAll("://", "\\://");
}

/**
 * Keeps the lines of a paragraph from being read as headings, lists, quotes or code. It takes text
 * that `escapeText` has been over, and drops indentation, which Markdown shows only as code.
 */
export function escapeStructure(text: string): string {
  return text
    .replace(/^[ \t]+/gm, "")
    .replace(BLOCK_START, "\\")
    .replace(ITEM_NUMBER, "$&\\");
}

/** Takes escaped text. Markdown would drop the last sign of a title such as `Order #`. */
export function headingOf(level: number, title: string): string {
  const line = title.trim().replace(/\s+/g, " ");
  return `${"#".repeat(level)} ${line.replace(/(?<!\S)#+$/, "\\$&")}`;
}

/** Scripts, embedded data and anchors in the same file lead nowhere from the text. */
export function targetOf(address = ""): string | undefined {
  const target = address.trim().replace(/[\t\r\n]/g, "");
  if (/^(#|$|data:|javascript:|vbscript:)/i.test(target)) return undefined;
  return target.replace(/[ ()<>"\\]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

/** The first row is the header. Cells are escaped Markdown, and their line ends become `<br>`. */
export function tableOf(rows: readonly (readonly string[])[]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lines: string[] = [];
  const length = new LengthCounter();
  for (const row of rows) {
    const cells = Array.from({ length: width }, (_, column) => cellOf(row[column] ?? ""));
    const line = `| ${cells.join(" | ")} |`;
    length.add(line.length);
    lines.push(line);
  }
  lines.splice(1, 0, `|${" --- |".repeat(width)}`);
  return lines.join("\n");
}

function cellOf(text: string): string {
  const lines = text.trim().split(/[\r\n]+/);
  // Only a space is sure to end a bare address.
  const ended = lines.map((line) => (line.includes("://") ? `${line} ` : line));
  return ended.join("<br>").trimEnd().replaceAll("|", "\\|");
}
