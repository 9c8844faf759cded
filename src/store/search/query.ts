import { partsOf, tokenizable, UNSPACED, unstemmed } from "./words.ts";

// Turns what a caller typed into FTS5 expressions.

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{3,}`, "gu");
const MOST_TERMS = 40;

/** A word of a query, or a quoted phrase. Its letter case is kept, as that shows its parts. */
interface Term {
  text: string;
  isQuoted: boolean;
}

/** One way to read a query. The next is tried only if this one finds nothing. */
interface Attempt {
  /** FTS5 expressions. The hits of each rank above those of the next. */
  matches: string[];
  partial: boolean;
}

export function readQuery(query: string): { attempts: Attempt[]; terms: string[] } {
  const terms = termsOf(query);
  const loose = looseTerms(terms);
  const attempts = [
    { matches: wholeWordsFirst(terms, " AND "), partial: false },
    // This also finds beginnings in the rows that reindex.ts has not reached yet.
    { matches: terms.length > 0 ? [terms.map(stemBeginning).join(" AND ")] : [], partial: false },
    { matches: loose.length > 1 ? wholeWordsFirst(loose, " OR ") : [], partial: true },
  ];
  return { attempts, terms: [...new Set([...terms, ...loose].map(({ text }) => text))] };
}

function termsOf(query: string): Term[] {
  const written = query.normalize("NFKC").match(/"[^"]+"|[^\s"]+/g) ?? [];
  const worded = [...new Set(written)].filter((term) => /[\p{L}\p{N}]/u.test(term));
  return worded
    .slice(0, MOST_TERMS)
    .map((term) => ({ text: term.replaceAll('"', ""), isQuoted: term.startsWith('"') }));
}

/** A sentence without spaces is one long term. Its pairs of characters stand in for its words. */
function looseTerms(terms: Term[]): Term[] {
  const pairsOf = (run: string) =>
    [...run].flatMap((first, index, all) => (all[index + 1] ? first + all[index + 1] : []));
  const loose = terms.flatMap((term) => {
    const rest = termsOf(term.text.replace(UNSPACED_RUN, " "));
    const pairs = (term.text.match(UNSPACED_RUN) ?? []).flatMap(pairsOf);
    const spaced = term.isQuoted && rest.length > 0 ? [term] : rest;
    return [...spaced, ...pairs.map((text) => ({ text, isQuoted: true }))];
  });
  return [...new Map(loose.map((term) => [term.text, term])).values()].slice(0, MOST_TERMS);
}

function wholeWordsFirst(terms: Term[], operator: " AND " | " OR "): string[] {
  if (terms.length === 0) return [];
  const expression = (phrasesOf: (term: Term) => string[]) =>
    terms.map((term) => `(${phrasesOf(term).join(" OR ")})`).join(operator);
  const whole = expression(wholeWords);
  const wholeOrBegun = expression((term) => [...wholeWords(term), ...beginnings(term)]);
  return whole === wholeOrBegun ? [whole] : [whole, wholeOrBegun];
}

function wholeWords(term: Term): string[] {
  return spellings(term).map(phrase);
}

/** A single character begins too many words to be of use, and T-1 is not the beginning of T-12. */
function beginnings(term: Term): string[] {
  if (term.isQuoted || /^(.|t-\d+)$/iu.test(term.text)) return [];
  return spellings(term).map((words) => `${phrase(unstemmed(words))}*`);
}

function stemBeginning({ text }: Term): string {
  return `${phrase(tokenizable(text))}*`;
}

/** A term as it is written and, if that differs, split into its parts. */
function spellings({ text }: Term): string[] {
  return [...new Set([text, partsOf(text).join(" ")])].map(tokenizable);
}

/** Quoted, a term is only ever a run of words to FTS5, whatever punctuation it holds. */
function phrase(words: string): string {
  return `"${words.replaceAll('"', " ")}"`;
}
