import { fold } from "../../model/text.ts";

// Text is prepared here before FTS5 sees it, the same way for the index and for a query.

/** Scripts that put no spaces between words. Each of their characters is indexed as a word. */
const UNSPACED =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, "gu");
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{3,}`, "gu");
/** Letters with a stroke or ligature that Unicode does not decompose. */
const SPELLED_OUT: Record<string, string> = { ø: "o", ł: "l", đ: "d", œ: "oe", æ: "ae" };
const MOST_TERMS = 40;

/** Without case or accents. */
export function plain(text: string): string {
  if (/^\p{ASCII}*$/u.test(text)) return text.toLowerCase();
  const bare = fold(text)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[øłđœæ]/g, (letter) => SPELLED_OUT[letter] ?? letter).normalize("NFC");
}

export function indexable(text: string): string {
  return plain(text).replace(UNSPACED_CHARACTER, " $& ");
}

/** The words and quoted phrases of a query. */
export function termsOf(query: string): string[] {
  const terms = plain(query).match(/"[^"]+"|[^\s"]+/g) ?? [];
  const worded = terms
    .map((term) => term.replaceAll('"', ""))
    .filter((term) => /[\p{L}\p{N}]/u.test(term));
  return [...new Set(worded)].slice(0, MOST_TERMS);
}

/** A sentence without spaces is one long term. Its pairs of characters stand in for its words. */
export function looseTerms(terms: string[]): string[] {
  const pairs = (run: string) =>
    [...run].flatMap((first, index, all) => (all[index + 1] ? first + all[index + 1] : []));
  const parts = terms.flatMap((term) => [
    ...termsOf(term.replace(UNSPACED_RUN, " ")).map((rest) => (term.includes(" ") ? term : rest)),
    ...(term.match(UNSPACED_RUN) ?? []).flatMap(pairs),
  ]);
  return [...new Set(parts)].slice(0, MOST_TERMS);
}

/** Quoted, a term is only ever a run of words to FTS5, whatever punctuation it holds. */
export function phrase(term: string): string {
  return `"${indexable(term).replaceAll('"', " ")}"`;
}
