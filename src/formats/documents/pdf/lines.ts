import { type Box, boxAround, gapBetween, median, type Span, splitWhere } from "./geometry.ts";

/** The spans that stand side by side, from the start of the line to its end. */
export interface Line extends Box {
  spans: Span[];
  size: number;
  baseline: number;
}

/** A part of a line that a wide gap sets apart, such as a cell of a table without lines. */
export interface Phrase extends Box {
  text: string;
}

/** A bullet, or a number such as `3.`, `2.1.`, `(a)` or `iv)`. */
export const LIST_MARKER =
  /^(?:[•◦▪▫■□●○‣⁃∙·➢✓☐☑☒–*-]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivx]+)[.)])(?= |$)/;

const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** Groups spans into lines, from the top down. Raised and lowered text joins the line beside it. */
export function linesOf(spans: readonly Span[]): Line[] {
  const sorted = spans.toSorted((a, b) => a.bottom - b.bottom);
  const levels = splitWhere(sorted, (span, _, [first]) => span.bottom - first.bottom > 0.3);
  const lines = splitWhere(levels.map(lineOf), (level, _, group) => {
    const main = group.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
    // The cap keeps a large initial from drawing several lines into one.
    const size = Math.min(Math.max(level.size, main.size), 1.7 * Math.min(level.size, main.size));
    return level.baseline - main.baseline > 0.55 * size;
  });
  return lines.map((group) => lineOf(group.flatMap((level) => level.spans)));
}

/** The largest text gives a line its baseline, and among equals the longest. */
function weightOf({ size, spans }: Line): number {
  return size * 1000 + spans.reduce((length, span) => length + span.text.length, 0);
}

function lineOf(spans: Span[]): Line {
  const largest = spans.reduce((most, span) => Math.max(most, span.size), 0);
  const longest = spans.reduce((a, b) => (b.text.length > a.text.length ? b : a));
  const hasInitial = spans.some((span) => span.size > 2 * longest.size && span.text.length === 1);
  const size = hasInitial ? longest.size : largest;
  const main = spans.filter((span) => span.size >= 0.9 * size);
  const baseline = (main.includes(longest) ? longest : (main[0] ?? longest)).bottom;
  const sorted = spans.toSorted((a, b) => a.left - b.left);
  const unique = sorted.filter((span, index) => !isOverprint(span, sorted[index - 1]));
  return { ...boxAround(spans), spans: unique, size, baseline };
}

/** Bold type and shadows are sometimes made by drawing the same text twice. */
function isOverprint(span: Span, previous: Span | undefined): boolean {
  if (span.text !== previous?.text) return false;
  const distance = Math.hypot(span.left - previous.left, span.bottom - previous.bottom);
  return distance < 0.1 * span.size && distance < (span.right - span.left) / 2;
}

export function phrasesOf({ spans }: Line): Phrase[] {
  const gaps = spans.slice(1).map((span, index) => span.left - (spans[index]?.right ?? 0));
  const wideGaps = gaps.filter((gap) => gap > 0.5 * (spans[0]?.size ?? 0));
  const isJustified =
    wideGaps.length > 1 &&
    wideGaps.every((gap) => Math.abs(gap - median(wideGaps)) < 0.3) &&
    spans.every(({ text }) => !text.includes(" ")) &&
    spans.some(({ text }) => /^\p{Ll}/u.test(text));
  const groups = splitWhere(spans, (span, previous) => {
    const gap = (span.left - previous.right) / Math.max(span.size, previous.size);
    // A dash before an amount is an empty cell, and must not become its sign.
    if (/^[–-]$/.test(previous.text) && /^\P{L}*\d\P{L}*$/u.test(span.text)) return gap > 0.5;
    if (previous === spans[0] && isMarker(previous.text) && gap < 4) return false;
    // A space alone would make one number of `100` and `200`.
    if (/\d$/.test(previous.text) && /^\d/.test(span.text)) return gap > 0.5;
    // Prose has wider spaces too: after a sentence, or after the number of a section.
    const mayBeProse = /[.,:;?!]$|^[\d.]+$/.test(previous.text) || /^\p{Ll}/u.test(span.text);
    return gap > (isJustified ? 4 : mayBeProse ? 1.2 : 0.65);
  });
  return groups.map((group) => ({ ...boxAround(group), text: textOf(group) }));
}

function isMarker(text: string): boolean {
  return LIST_MARKER.exec(text)?.[0] === text;
}

export function textOfLine(line: Line): string {
  return phrasesOf(line)
    .map(({ text }) => text)
    .join(" | ");
}

/** Joins the spans of a phrase, writing raised text as `10^6` and lowered text as `x_1`. */
function textOf(spans: readonly Span[]): string {
  const runs = splitWhere(inReadingOrder(spans), (span, previous) => {
    const isLevel = Math.abs(span.bottom - previous.bottom) < 0.06 * span.size;
    return !isLevel || isSpaced(span, previous);
  });
  let text = "";
  let base: Span | undefined;
  for (const [index, run] of runs.entries()) {
    const [first] = run;
    const previous = runs[index - 1]?.at(-1);
    const next = runs[index + 1]?.[0];
    const words = run.map((span) => span.text).join("");
    // The number of a footnote stands before the text that shows it to be raised.
    const neighbour = base ?? (next && next.size > first.size ? next : first);
    const sign = scriptSign(first, neighbour, words);
    const followsScript = previous !== undefined && previous !== base;
    const wouldFuse = followsScript && !sign && /^[\p{L}\p{N}]/u.test(words) && /\d$/.test(text);
    const isLowered = followsScript && previous.bottom > first.bottom;
    const needsSpace = wouldFuse && (!isLowered || /^\d/.test(words));
    if (previous && (isSpaced(first, previous) || needsSpace)) text += " ";
    text += sign ? scriptOf(sign, words, text) : words;
    if (!sign) base = run.at(-1);
  }
  return text;
}

function scriptSign(span: Span, base: Span, words: string): "^" | "_" | undefined {
  const rise = (base.bottom - span.bottom) / base.size;
  const isSmaller = span.size < 0.9 * base.size;
  const isShort = span.size < 1.05 * base.size && words.length <= 4 && !isSpaced(span, base);
  if (!isSmaller && !isShort) return undefined;
  if (rise > 0.2) return "^";
  return rise < (isSmaller ? -0.07 : -0.15) ? "_" : undefined;
}

function scriptOf(sign: "^" | "_", words: string, before: string): string {
  // `H2O`, `1st` and `Acme®` are read rightly as they are.
  if (sign === "_" && !/\d$/.test(before)) return words;
  if (/^(?:st|nd|rd|th|[®™©°*†‡]+)$/.test(words)) return words;
  return /.[ +−=/-]/.test(words) ? `${sign}(${words})` : sign + words;
}

function isSpaced(a: Span, b: Span): boolean {
  const gap = gapBetween(a, b);
  const size = Math.min(Math.max(a.size, b.size), 1.7 * Math.min(a.size, b.size));
  // Two texts that are drawn over each other are not one word.
  return gap > 0.13 * size || gap < -0.9 * size;
}

/** Follows the direction of most of the letters, and turns round each stretch that runs against it. */
function inReadingOrder(spans: readonly Span[]): readonly Span[] {
  const fromLeft = spans[0]?.isMirrored ? spans.toReversed() : spans;
  if (!spans.some(({ text }) => RIGHT_TO_LEFT.test(text))) return fromLeft;
  const fromRight = readsFromRight(spans);
  const runsAgainst = ({ text }: Span) =>
    fromRight ? !RIGHT_TO_LEFT.test(text) && /[\p{L}\p{N}]/u.test(text) : RIGHT_TO_LEFT.test(text);
  const runsAlong = (span: Span) => !runsAgainst(span) && /\p{L}/u.test(span.text);
  const ordered = fromRight ? fromLeft.toReversed().map(withStopAtEnd) : fromLeft;
  const stretches = splitWhere(ordered, (span, previous) => runsAlong(span) || runsAlong(previous));
  return stretches.flatMap((stretch) => {
    const start = stretch.findIndex(runsAgainst);
    const end = stretch.findLastIndex(runsAgainst) + 1;
    if (start < 0) return stretch;
    return stretch.toSpliced(start, end - start, ...stretch.slice(start, end).reverse());
  });
}

/** Read from the right, a full stop stands on the left of the number that ends its sentence. */
function withStopAtEnd(span: Span, index: number, spans: readonly Span[]): Span {
  if (index < spans.length - 1 || RIGHT_TO_LEFT.test(span.text)) return span;
  return { ...span, text: span.text.replace(/^([.,:])(.+)/, "$2$1") };
}

export function readsFromRight(texts: readonly { text: string }[]): boolean {
  const balance = texts.reduce((sum, { text }) => {
    const letters = text.replace(/\P{L}+/gu, "").length;
    return sum + (RIGHT_TO_LEFT.test(text) ? letters : -letters);
  }, 0);
  return balance > 0;
}
