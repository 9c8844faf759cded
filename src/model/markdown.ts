import MarkdownIt, { type StateInline } from "markdown-it";

const BREAK_TAG = /<br ?\/?>/iy;

/** The parser for the Markdown of documents, descriptions and notes. */
export function createMarkdownParser() {
  const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
  parser.linkify.set({ fuzzyLink: false });
  // An address is shown as it was written, without decoding such as that of %20.
  parser.normalizeLinkText = (address) => address;
  parser.inline.ruler.push("break_tag", breakTag);
  return parser;
}

/** `<br>` is the only way to end a line inside a table's cell. All other tags are shown as text. */
function breakTag(state: StateInline, isLookingAhead: boolean): boolean {
  BREAK_TAG.lastIndex = state.pos;
  if (!BREAK_TAG.test(state.src)) return false;
  if (!isLookingAhead) state.push("hardbreak", "br", 0);
  state.pos = BREAK_TAG.lastIndex;
  return true;
}
