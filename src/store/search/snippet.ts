import { characterStart } from "../../model/text.ts";
import { partsOf, plain, UNSPACED } from "./words.ts";

// The index keeps no text, so the place of a hit is looked for again here.

const BEFORE = 60;
export const SNIPPET_LENGTH = 200;
const SHORTEST_STEM = 3;
const LONGEST_TERM = 100;
const WORD = new RegExp(`[${UNSPACED}]\\p{M}*|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+`, "gv");
const WORD_START = /(?<![\p{L}\p{N}\p{M}])/uy;
const WORD_END = /(?![\p{L}\p{N}\p{M}])/uy;

/** A text with all but its words left out, and those made plain. */
interface Letters {
  letters: string;
  /** For each offset in `letters` where a word or a part of one starts, its offset in the text. */
  starts: Map<number, number>;
}

function lettersOf(text: string): Letters {
  const starts = new Map<number, number>();
  let letters = "";
  for (const { 0: word, index } of text.matchAll(WORD)) {
    let offset = index;
    for (const part of partsOf(word)) {
      starts.set(letters.length, offset);
      letters += plain(part);
      offset += part.length;
    }
  }
  starts.set(letters.length, text.length);
  return { letters, starts };
}

/** Where `wanted` is a whole word, or else where it first begins one. */
function find({ letters, starts }: Letters, wanted: string): number | undefined {
  let beginning: number | undefined;
  for (let at = letters.indexOf(wanted); at !== -1; at = letters.indexOf(wanted, at + 1)) {
    if (!starts.has(at)) continue;
    if (starts.has(at + wanted.length)) return starts.get(at);
    beginning ??= starts.get(at);
  }
  return beginning;
}

/** Where the most of any one term is found. Its start may be all there is, as the index also matches stems. */
export function placeOf(text: string, terms: string[]): number | undefined {
  const longest = terms.reduce((a, b) => (b.length > a.length ? b : a), "");
  return placeOfPlainWord(text, longest) ?? placeInLetters(text, terms);
}

/** The usual case, which needs no pass over every word. */
function placeOfPlainWord(text: string, term: string): number | undefined {
  if (!/^[a-z\d]{1,100}$/i.test(term)) return undefined;
  // A pattern with Unicode classes takes over a millisecond to compile. So the pattern that is made
  // for each term has none, and two fixed patterns test the edges of what it finds.
  for (const { index } of text.matchAll(new RegExp(term, "gi"))) {
    const isWhole =
      matchesAt(WORD_START, text, index) && matchesAt(WORD_END, text, index + term.length);
    if (isWhole) return index;
  }
  return undefined;
}

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}

function placeInLetters(text: string, terms: string[]): number | undefined {
  const searched = lettersOf(text);
  const shortestFirst = terms
    .map((term) => lettersOf(term.slice(0, LONGEST_TERM)).letters)
    .sort((a, b) => a.length - b.length);
  for (let length = shortestFirst.at(-1)?.length ?? 0; length > 0; length--) {
    for (const term of shortestFirst) {
      const isTried = term.length === length || (term.length > length && length >= SHORTEST_STEM);
      const place = isTried ? find(searched, term.slice(0, length)) : undefined;
      if (place !== undefined) return place;
    }
  }
  return undefined;
}

export function snippetAt(text: string, at = 0): string {
  const earliest = characterStart(text, Math.max(at - BEFORE, 0));
  const start = earliest === 0 ? 0 : earliest + text.slice(earliest, at).search(/\s/) + 1;
  const end = characterStart(text, start + SNIPPET_LENGTH);
  const body = text.slice(start, end).replace(/\s+/g, " ").trim();
  return `${start > 0 ? "…" : ""}${body}${end < text.length ? "…" : ""}`;
}
