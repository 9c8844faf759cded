import { escapeStructure, escapeText } from "../markdown.ts";
import { boxAround, splitWhere, widthOf } from "./geometry.ts";
import { LIST_MARKER, type Line, type Phrase, phrasesOf } from "./lines.ts";

/** Stands for a hyphen that ended a line, until `resolveHyphens` has seen the whole document. */
const LINE_END_HYPHEN = "\u00ad";
const BROKEN_WORD = /(?<!\p{L})(\p{L}+)\u00ad(\p{L}+)/gu;
const BULLET = /^[•◦▪●○‣⁃∙] /;
/** Scripts that put no spaces between words. */
const UNSPACED = /[\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]/;

interface TextLine extends Line {
  phrases: Phrase[];
  text: string;
}

/** The Markdown of one column of text. */
export function markdownOf(lines: readonly Line[]): string {
  const bulletLefts: number[] = [];
  let markdown = "";
  for (const { text, left } of paragraphsOf(lines)) {
    const isBullet = BULLET.test(text);
    const escaped = escapeStructure(escapeText(text.replace(BULLET, "")));
    markdown += isBullet && bulletLefts.length > 0 ? "\n" : "\n\n";
    if (!isBullet) {
      bulletLefts.length = 0;
      markdown += escaped;
      continue;
    }
    while ((bulletLefts.at(-1) ?? -Infinity) > left - 4) bulletLefts.pop();
    markdown += `${"  ".repeat(bulletLefts.length)}- ${escaped}`;
    bulletLefts.push(left);
  }
  return markdown.trimStart();
}

/** Joins the lines that were only wrapped. In a cell, `rightEdge` is where its text must wrap. */
export function paragraphsOf(lines: readonly Line[], rightEdge?: number) {
  const textLines = lines.map((line, index) => {
    const nearby = lines.slice(Math.max(index - 2, 0), index + 3);
    const phrases = withoutStretching(phrasesOf(line), nearby);
    return { ...line, phrases, text: phrases.map(({ text }) => text).join(" | ") };
  });
  alignCells(textLines);
  const spacing = usualSpacing(lines);
  const blocks = splitWhere(textLines, (line, previous) => {
    const size = Math.max(line.size, previous.size);
    if (line.baseline - previous.baseline > (spacing + 0.25) * size) return true;
    return Math.abs(line.size - previous.size) > 0.12 * size || BULLET.test(line.text);
  });
  const columnEdge = rightEdge ?? boxAround(lines).right;
  return blocks.map((block) => ({
    left: block[0].left,
    text: joinLines(block, columnEdge, rightEdge !== undefined),
  }));
}

/** Justifying a narrow column can leave wide gaps between words. The lines nearby end level with it. */
function withoutStretching(phrases: Phrase[], nearby: readonly Line[]): Phrase[] {
  const box = boxAround(phrases);
  const areWords = phrases.every(({ text }) => /^\S*\p{L}\S*$/u.test(text));
  const isFullLine = (line: Line) =>
    Math.abs(line.right - box.right) < 1 &&
    line.left < box.left + 1 &&
    phrasesOf(line).length === 1;
  if (phrases.length === 1 || !areWords || !nearby.some(isFullLine)) return phrases;
  return [{ ...box, text: phrases.map(({ text }) => text).join(" ") }];
}

/** The distance between the lines of a paragraph, in font sizes. */
function usualSpacing(lines: readonly Line[]): number {
  const distances = lines
    .slice(1)
    .map((line, index) => (line.baseline - (lines[index]?.baseline ?? 0)) / line.size)
    .filter((distance) => distance > 0.9 && distance < 2.5)
    .sort((a, b) => a - b);
  return distances.length < 3 ? 1.4 : (distances[Math.floor(distances.length / 5)] ?? 0);
}

/** Shows the empty cells of a table without lines, so that a credit is not read as a debit. */
function alignCells(lines: readonly TextLine[]): void {
  const isRow = (line: TextLine) => line.phrases.length > 1;
  for (const rows of splitWhere(lines, (line, previous) => !isRow(line) || !isRow(previous))) {
    const phrases = rows.flatMap((row) => row.phrases).sort((a, b) => a.left - b.left);
    const columnStarts: number[] = [];
    let right = -Infinity;
    for (const phrase of phrases) {
      if (phrase.left > right) columnStarts.push(phrase.left);
      right = Math.max(right, phrase.right);
    }
    // With many more columns than any row has cells, the lines are not one table.
    if (rows.every((row) => row.phrases.length < columnStarts.length - 1)) continue;
    for (const row of rows) {
      const columns = Map.groupBy(row.phrases, ({ left }) =>
        columnStarts.findLastIndex((x) => x <= left),
      );
      const cells = columnStarts.flatMap(
        (_, index) => columns.get(index)?.map(({ text }) => text) ?? "",
      );
      row.text = cells.join(" | ").replaceAll("  ", " ").trim();
    }
  }
}

function joinLines(block: readonly TextLine[], columnEdge: number, isCell: boolean): string {
  const blockEdge = isCell ? columnEdge : boxAround(block).right;
  const continues = (line: TextLine, previous: TextLine) =>
    mayWrap(previous, line, blockEdge) &&
    /^[\p{Ll}\p{Lo}]/u.test(line.text) &&
    (isCell || widthOf(previous) > 8 * previous.size);
  // Once one line has run on in mid-sentence, the other full lines of the block do so too.
  const isProse =
    splitWhere(block, (line, previous) => !continues(line, previous)).length < block.length;
  const wrapped = splitWhere(block, (line, previous) => {
    if (isProse) return !mayWrap(previous, line, blockEdge);
    const isLong = widthOf(previous) > 25 * previous.size && /[\p{L},-]$/u.test(previous.text);
    return !(isLong && mayWrap(previous, line, columnEdge));
  });
  return wrapped.map((lines) => lines.map(withEnding).join("")).join("\n");
}

/** Whether the first word of `next` had no room on `line`, and nothing speaks against joining them. */
function mayWrap(line: TextLine, next: TextLine, rightEdge: number): boolean {
  if (line.phrases.length > 1 || next.phrases.length > 1) return false;
  if (LIST_MARKER.test(next.text)) return false;
  if (/\d$/.test(line.text) && /^\d/.test(next.text)) return false;
  // A code that was cut for lack of room must not gain a space. Dots lead to a page's number.
  if (/^\S*\d\S*\w$|\. ?\. ?\. ?\d+$/.test(line.text)) return false;
  const wordLength = UNSPACED.test(next.text.charAt(0)) ? 2 : `${next.text} `.indexOf(" ") + 1;
  const wordWidth = (widthOf(next) * wordLength) / next.text.length;
  return line.right + 1.2 * wordWidth + line.size > rightEdge;
}

/** The text of a line, with what joins it to the next one. */
function withEnding({ text }: TextLine, index: number, lines: readonly TextLine[]): string {
  const next = lines[index + 1]?.text;
  if (next === undefined) return text;
  if (UNSPACED.test(text.slice(-1)) && UNSPACED.test(next.charAt(0))) return text;
  // As in "pre- and post-tax".
  if (/^(?:and|or|und|oder|en|of|och|og) /.test(next)) return `${text} `;
  if (/\p{L}[-‐]$/u.test(text) && /^\p{L}/u.test(next)) return text.slice(0, -1) + LINE_END_HYPHEN;
  return /\S[-‐–—]$/.test(text) ? text : `${text} `;
}

/**
 * A hyphen at the end of a line may belong to the word, as in "re-sign". It is dropped only if the
 * document has the word elsewhere without it, and nowhere with it.
 */
export function resolveHyphens(text: string): string {
  const isUsed = new Map<string, boolean>();
  for (const [, start, end] of text.matchAll(BROKEN_WORD)) {
    isUsed.set(`${start}${end}`.toLowerCase(), false);
    isUsed.set(`${start}-${end}`.toLowerCase(), false);
  }
  if (isUsed.size === 0) return text;
  for (const [word] of text.matchAll(/[\p{L}\u00ad]+(?:-\p{L}+)?/gu)) {
    if (isUsed.has(word.toLowerCase())) isUsed.set(word.toLowerCase(), true);
  }
  const uses = (word: string) => isUsed.get(word.toLowerCase());
  return text
    .replace(BROKEN_WORD, (word, start, end) =>
      uses(start + end) && !uses(`${start}-${end}`) ? start + end : word,
    )
    .replaceAll(LINE_END_HYPHEN, "-");
}
