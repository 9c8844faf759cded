import { escapeText, LengthCounter, targetOf } from "../markdown.ts";

/** A piece of a paragraph that is formatted in one way. */
export interface Span {
  text: string;
  /** The text is Markdown in square brackets, such as a note's mark, and is not escaped. */
  isMark?: boolean;
  isBold?: boolean;
  isItalic?: boolean;
  isStruck?: boolean;
  script?: "superscript" | "subscript" | undefined;
  link?: string | undefined;
}

/** Neighbouring spans that have something in common. */
type Group = [Span, ...Span[]];

/** Markdown that is still to be put between marks such as `**`, if it has any. */
interface Piece {
  markdown: string;
  marks: string;
}

const WORD_CHARACTER = /[^\s\p{P}\p{S}]/u;

/** The Markdown of a paragraph's content. */
export function markdownOfSpans(spans: Span[]): string {
  const filled = withScriptsWritten(spans.filter(({ text }) => text !== ""));
  const pieces = groupsOf(filled, ({ link }) => link).flatMap(withLink);
  return joinPieces(pieces)
    .replace(/[ \t]+/g, " ")
    .replace(/ ?\n[ \n]*/g, "\n")
    .replace(/^(\[[^\]\n]*\]):/, "$1\\:")
    .trim();
}

function groupsOf(spans: Span[], keyOf: (span: Span) => unknown): Group[] {
  const groups: Group[] = [];
  for (const span of spans) {
    const last = groups.at(-1);
    if (last && keyOf(last[0]) === keyOf(span)) last.push(span);
    else groups.push([span]);
  }
  return groups;
}

function textOf(spans: Span[]): string {
  return spans.map(({ text }) => text).join("");
}

/** Rewrites a text between the spaces at its ends. */
function insideSpaces(text: string, rewrite: (trimmed: string) => string): string {
  const trimmed = text.trim();
  return trimmed === "" ? text : text.replace(trimmed, rewrite);
}

/** A power or an index must not run into its base: `10^6` is not 106. */
function withScriptsWritten(spans: Span[]): Span[] {
  const groups = groupsOf(spans, ({ script }) => script);
  return groups.flatMap((group, index) => {
    const [first] = group;
    if (!first.script) return group;
    const before = groups[index - 1]?.at(-1)?.text ?? "";
    const after = groups[index + 1]?.[0].text ?? "";
    const text = textOf(group);
    if (first.script === "subscript") {
      // H2O is clear as it is.
      const joinsNumber = /\d$/.test(before) && /^\d/.test(text);
      return [{ ...first, text: joinsNumber ? `_${text}` : text }];
    }
    const touchesDigit = /^\d/.test(after) && !text.endsWith(" ");
    return [{ ...first, text: insideSpaces(text, (power) => raised(power, touchesDigit)) }];
  });
}

/** Writes a superscript as `^2` or `^(n+1)`. The ending of 1st, a note's mark and signs such as ™ stay as they are. */
export function raised(text: string, touchesDigit: boolean): string {
  if (/^(\[.*|st|nd|rd|th|[®™*†‡]+)$/s.test(text)) return text;
  const isSimple = /^[-+−]?[\p{L}\p{N}]+$/u.test(text) && !touchesDigit;
  return isSimple ? `^${text}` : `^(${text})`;
}

function withLink(spans: Group): Piece[] {
  const pieces = groupsOf(spans, ({ isStruck }) => Boolean(isStruck)).flatMap(withStrike);
  const { link } = spans[0];
  const target = targetOf(link);
  if (!target || link?.trim() === textOf(spans).trim()) return pieces;
  return [
    { markdown: insideSpaces(joinPieces(pieces), (text) => `[${text}](${target})`), marks: "" },
  ];
}

function withStrike(spans: Group): Piece[] {
  const pieces = groupsOf(spans, emphasisOf).map((group) => ({
    markdown: escaped(group),
    marks: emphasisOf(group[0]),
  }));
  return spans[0].isStruck ? [{ markdown: joinPieces(pieces), marks: "~~" }] : pieces;
}

function emphasisOf({ isBold, isItalic }: Span): string {
  return (isBold ? "**" : "") + (isItalic ? "*" : "");
}

function escaped(spans: Span[]): string {
  const pieces = groupsOf(spans, ({ isMark }) => Boolean(isMark)).map((group) => ({
    markdown: group[0].isMark ? textOf(group) : escapeText(textOf(group)),
    marks: "",
  }));
  return joinPieces(pieces);
}

/** Puts pieces together so that none changes what its neighbour means. */
function joinPieces(pieces: Piece[]): string {
  const written: string[] = [];
  const length = new LengthCounter();
  for (const [index, piece] of pieces.entries()) {
    const before = written.at(-1)?.at(-1) ?? " ";
    const after = pieces[index + 1]?.markdown[0] ?? " ";
    let markdown = withMarks(piece, before, after);
    // `[1](see below)` would be a link, and `![a link](…)` an image.
    if (before === "]" && markdown.startsWith("(")) markdown = `\\${markdown}`;
    if (after === "[" && markdown.endsWith("!")) markdown = `${markdown.slice(0, -1)}\\!`;
    written.push(markdown);
    length.add(markdown.length);
  }
  return written.join("");
}

/** Markdown does not see a mark that stands between a letter and a sign, as in `**Total:**5`. */
function withMarks({ markdown, marks }: Piece, before: string, after: string): string {
  if (marks === "") return markdown;
  const isSeen = (inner: string, outer: string) =>
    !/[\p{P}\p{S}]/u.test(inner) || !WORD_CHARACTER.test(outer);
  const opens = isSeen(markdown.charAt(0), before);
  const closes = isSeen(markdown.slice(-1), after);
  const enclosed = insideSpaces(markdown, (text) => marks + text + marks);
  // A strike changes the meaning, so spaces make room for it. Emphasis is given up.
  if (marks === "~~") return (opens ? "" : " ") + enclosed + (closes ? "" : " ");
  const touchesEmphasis = before === "*" && enclosed.startsWith("*");
  return opens && closes && !touchesEmphasis ? enclosed : markdown;
}
