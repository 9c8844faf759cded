import { fold } from "../../model/text.ts";

// Text is prepared here before FTS5 sees it, the same way for the index and for a query.

/** Scripts that put no spaces between words. Each of their characters is indexed as a word. */
export const UNSPACED =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, "gu");
/** Letters with a stroke or ligature that Unicode does not decompose. */
const SPELLED_OUT: Record<string, string> = { ø: "o", ł: "l", đ: "d", œ: "oe", æ: "ae" };
const ASCII = /^\p{ASCII}*$/u;
/** A word with a capital after its first letter. No other can have several parts. */
const MAYBE_COMPOUND = /(?<![\p{L}\p{N}\p{M}])[\p{L}\p{N}\p{M}]+?\p{Lu}[\p{L}\p{N}\p{M}]*/gu;
/** FTS5 knows only Unicode 6.1, and would take a later emoji for a letter of the word beside it. */
const SYMBOL = /[^\p{ASCII}\p{L}\p{N}\p{M}]/gu;
/** Where a new part starts in `getUser`, `utf8Decode` or `HTTPServer`. The plural in `URLs` starts none. */
const PART_START = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!.s(?!\p{Ll}))/u;
/** FTS5 takes this private-use character for a word. No query holds it, so no phrase runs across it. */
const BARRIER = " \ue000 ";
/** In a table's row, `<br>` is the end of a line and not a word. */
const TABLE_ROW = /^\|.*/gm;
const FULL_WIDTH_OFFSET = 0xfee0;
const LETTER_A = 0x61;
const LETTER_Z = 0x7a;
const UTF_16 = new TextDecoder("utf-16le");

/** Without case or accents. */
export function plain(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  const bare = fold(text)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[øłđœæ]/g, (letter) => SPELLED_OUT[letter] ?? letter).normalize("NFC");
}

/** Plain text in which FTS5 will find the same words as a reader does. */
export function tokenizable(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return plain(text).replace(SYMBOL, " ").replace(UNSPACED_CHARACTER, " $& ");
}

/** `getUserProfile` has three parts. An ordinary word has one. */
export function partsOf(word: string): string[] {
  return word === word.toLowerCase() ? [word] : word.split(PART_START);
}

/**
 * Hides words from the stemmer, which knows only the letters a to z, by writing them in full-width
 * letters. No other word in the index has those, since `plain` turns them into ordinary ones.
 */
export function unstemmed(text: string): string {
  // A loop is several times as fast as a replacement that calls back for each letter.
  const units = new Uint16Array(text.length);
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    units[at] = unit >= LETTER_A && unit <= LETTER_Z ? unit + FULL_WIDTH_OFFSET : unit;
  }
  return UTF_16.decode(units);
}

/**
 * What the index holds for a text: its words, then the parts of those that have several. All of
 * that comes twice: once to be stemmed, and once as it is spelled, for a search by a word's beginning.
 */
export function indexable(markdown: string): string {
  const text = markdown.replace(TABLE_ROW, (row) => row.replaceAll("<br>", " "));
  const words = new Set(text.normalize("NFKC").match(MAYBE_COMPOUND));
  const compounds = [...words].map(partsOf).filter((parts) => parts.length > 1);
  const passages = [text, ...compounds.map((parts) => parts.join(" "))];
  const stemmed = passages.map(tokenizable).join(BARRIER);
  const spelled = unstemmed(stemmed);
  return spelled === stemmed ? stemmed : stemmed + BARRIER + spelled;
}

/** Quoted, a term is only ever a run of words to FTS5, whatever punctuation it holds. */
export function phrase(words: string): string {
  return `"${words.replaceAll('"', " ")}"`;
}
