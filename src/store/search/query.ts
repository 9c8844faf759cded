import type { Sql } from "../sql.ts";
import { Beginnings, splitLastWord } from "./beginnings.ts";
import { isReindexing } from "./reindex.ts";
import { partsOf, phrase, tokenizable, UNSPACED, unstemmed } from "./words.ts";

// Turns what a caller typed into FTS5 expressions.

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{3,}`, "gu");
const UNSPACED_END = new RegExp(`[${UNSPACED}]$`, "u");
const MOST_TERMS = 40;
/** Stemming leaves at least this much of nearly every word. */
const SHORTEST_STEM = 3;

/** A word of a query, or a quoted phrase. Its letter case is kept, as that shows its parts. */
interface Term {
  text: string;
  isQuoted: boolean;
}

export interface Match {
  expression: string;
  /** If any one term is enough, an expression for each. */
  alternatives?: () => string[];
}

/** One way to read a query. The next is tried only if this one finds nothing. */
interface Attempt {
  /** The hits of each rank above those of the next. A match reads the index, so it is made only if needed. */
  matches: (() => Match)[];
  partial: boolean;
}

export function readQuery(sql: Sql, query: string) {
  const terms = termsOf(query);
  const loose = looseTerms(terms);
  const beginnings = new Beginnings(sql, loose.length);

  const wholeOrBegun = (term: Term) => [
    ...wholeWords(term),
    ...(mayBegin(term) ? spelledBeginnings(beginnings, term) : []),
  ];
  // This also finds beginnings in the rows that reindex.ts has not reached yet.
  const stemBegun = (term: Term) => {
    const words = tokenizable(term.text);
    const stemStart = [...splitLastWord(words).last].slice(0, SHORTEST_STEM).join("");
    return beginnings.isVeryCommon(stemStart) && !isReindexing(sql)
      ? [...wholeWords(term), ...spelledBeginnings(beginnings, term)]
      : [`${phrase(words)}*`];
  };
  const every = (phrasesOf: PhrasesOf) => () => ({
    expression: expressionsOf(terms, phrasesOf).join(" AND "),
  });
  const any = (phrasesOf: PhrasesOf) => () => ({
    expression: expressionsOf(loose, phrasesOf).join(" OR "),
    alternatives: () => expressionsOf(loose, wholeOrBegun),
  });

  const attempts: Attempt[] = [];
  if (terms.length > 0) {
    attempts.push({ matches: [every(wholeWords), every(wholeOrBegun)], partial: false });
    attempts.push({ matches: [every(stemBegun)], partial: false });
  }
  if (loose.length > 1)
    attempts.push({ matches: [any(wholeWords), any(wholeOrBegun)], partial: true });
  const texts = new Set([...terms, ...loose].map(({ text }) => text));
  return { attempts, terms: [...texts], beginnings };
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

/** Gives the FTS5 phrases, any of which matches a term. */
type PhrasesOf = (term: Term) => string[];

function expressionsOf(terms: Term[], phrasesOf: PhrasesOf): string[] {
  return terms.map((term) => `(${phrasesOf(term).join(" OR ")})`);
}

function wholeWords(term: Term): string[] {
  return spellings(term).map(phrase);
}

/** A single character begins too many words to be of use, and T-1 is not the beginning of T-12. */
function mayBegin(term: Term): boolean {
  return !term.isQuoted && !/^(.|t-\d+)$/iu.test(term.text);
}

/** A character of an unspaced script is a whole word of the index, and begins no other. */
function spelledBeginnings(beginnings: Beginnings, term: Term): string[] {
  if (UNSPACED_END.test(term.text)) return [];
  return spellings(term).flatMap((words) => beginnings.phrasesOf(unstemmed(words)));
}

/** A term as it is written and, if that differs, split into its parts. */
function spellings({ text }: Term): string[] {
  return [...new Set([text, partsOf(text).join(" ")])].map(tokenizable);
}
