import type { MarkdownIt, Token } from "markdown-it";
import { createMarkdownParser, FRONT_MATTER, isSectionHeading } from "../../model/markdown.ts";

// Finds a document's headings with markdown-it's block parser. That keeps several numbers and tokens
// for each line, far too much for the longest documents, so it gets a window of lines at a time.

const WINDOW_LINES = 256;
/** How much of a line is repeated to open its block again in the next window. */
const REPEATED_CHARACTERS = 1000;
/** Quotes and lists that are deeper than this are read as paragraphs. Each level costs a pass over its lines. */
const DEEPEST_LEVEL = 6;
/** The line under a table's header, such as `--- | ---`. */
const TABLE_RULE = /\n(?=.*\|)[ \t|:]*-[ \t|:-]*(\n|$)/;

export interface Heading {
  level: number;
  /** As Markdown. */
  title: string;
  start: number;
}

interface Line {
  text: string;
  start: number;
}

let parser: MarkdownIt | undefined;

function createBlockParser(): MarkdownIt {
  // Tables hold no headings, and would cost three tokens for each cell.
  const created = createMarkdownParser().disable("table");
  const paragraph = created.block.ruler.getRules("").at(-1);
  created.block.ruler.before("blockquote", "too_deep", (state, ...range) => {
    return state.level >= DEEPEST_LEVEL && paragraph !== undefined && paragraph(state, ...range);
  });
  return created;
}

/** With `includeHidden`, this also gives what looks like a heading inside HTML, a list or a quote. */
export function* headingsOf(text: string, includeHidden = false): Generator<Heading> {
  const rest = linesOf(text);
  let lines: Line[] = [];
  let lastStart = -1;
  for (let isLast = false; !isLast; ) {
    const length = lines.length + WINDOW_LINES;
    for (let line = rest.next(); !line.done; line = rest.next()) {
      if (lines.push(line.value) === length) break;
    }
    isLast = lines.length < length;

    const tokens = blockTokensOf(lines, includeHidden);
    for (const [at, token] of tokens.entries()) {
      if (token.type !== "heading_open") continue;
      const title = tokens[at + 1]?.content ?? "";
      const start = lines[token.map?.[0] ?? 0]?.start ?? 0;
      const counts = includeHidden || isSectionHeading(token, title);
      // With tables turned off, a table above a line of dashes passes for a heading.
      if (!counts || start <= lastStart || TABLE_RULE.test(title)) continue;
      lastStart = start;
      yield { level: Number(token.tag[1]), title: title.replaceAll("\n", " "), start };
    }
    lines = unfinishedBlock(lines, tokens);
  }
}

function* linesOf(text: string): Generator<Line> {
  const line = /([^\r\n]*)(?:\r\n?|\n|$)/y;
  line.lastIndex = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  while (line.lastIndex < text.length) {
    const start = line.lastIndex;
    yield { text: line.exec(text)?.[1]?.replace(/^\uFEFF/, "") ?? "", start };
  }
}

function blockTokensOf(lines: Line[], ignoreHtml: boolean): Token[] {
  parser ??= createBlockParser();
  parser.set({ html: !ignoreHtml });
  const tokens: Token[] = [];
  parser.block.parse(lines.map(({ text }) => `${text}\n`).join(""), parser, {}, tokens);
  return tokens;
}

/** The lines to read again, as the window's last block or list item may go on in the next. */
function unfinishedBlock(lines: Line[], tokens: Token[]): Line[] {
  const last = tokens.findLast(
    ({ type, level, map }) => map && level === (type === "list_item_open" ? 1 : 0),
  );
  const [start = 0, end = 0] = last?.map ?? [];
  if (end < lines.length) return [];
  if (start > 0 || lines.length <= 3) return lines.slice(start);
  // Of a block that fills the window, the first lines say what it is, and the last whether it has ended.
  const opening = lines.slice(0, 2).map((line) => {
    return { ...line, text: line.text.slice(0, REPEATED_CHARACTERS) };
  });
  return [...opening, ...lines.slice(-1)];
}
