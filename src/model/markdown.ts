import MarkdownIt, { type StateInline, type Token } from "markdown-it";

// The console and the store read Markdown by these same rules, so they find the same sections.

/** Fields between two lines of dashes, at the top of a document. */
export const FRONT_MATTER = /^---\r?\n((?:.*\r?\n){0,200}?)---\r?\n/;
const BREAK_TAG = /<br ?\/?>/iy;

/** The parser for the Markdown of documents, descriptions and notes. */
export function createMarkdownParser() {
  const parser = new MarkdownIt({ html: true, linkify: true, breaks: true });
  // A block of HTML is known so that no heading is found in it. Tags are only ever shown as text.
  parser.disable("html_inline");
  parser.linkify.set({ fuzzyLink: false });
  // An address is shown as it was written, without decoding such as that of %20.
  parser.normalizeLinkText = (address) => address;
  parser.inline.ruler.push("break_tag", breakTag);
  return parser;
}

/** A heading starts a section unless it is empty, or inside a list or a quote. */
export function isSectionHeading({ type, level }: Token, title: string): boolean {
  return type === "heading_open" && level === 0 && title.trim() !== "";
}

/** `<br>` is the only way to end a line inside a table's cell. All other tags are shown as text. */
function breakTag(state: StateInline, isLookingAhead: boolean): boolean {
  BREAK_TAG.lastIndex = state.pos;
  if (!BREAK_TAG.test(state.src)) return false;
  if (!isLookingAhead) state.push("hardbreak", "br", 0);
  state.pos = BREAK_TAG.lastIndex;
  return true;
}
