import { LIMITS } from "../../model/limits.ts";
import type { Sql } from "../sql.ts";
import { phrase } from "./words.ts";

// To match a beginning such as `re*`, FTS5 first merges the hits of every word that has it, however
// few are wanted. So a very common beginning is replaced by a list of its words, which are read lazily.

/** A beginning is very common if it occurs this often. The terms of a query share the number. */
const OCCURRENCES_PER_QUERY = 6000;
const FEWEST_OCCURRENCES = 1500;
/** Sorts after every character, which makes a beginning into a range. */
const HIGHEST = "\u{10FFFF}";
const NOT_OF_A_WORD = /([^\p{L}\p{N}]+)/u;

/** Words from `from` up to `to`, which have their first `shared` characters in common. */
interface Range {
  from: string;
  to: string;
  shared: number;
}

/** What the index holds of the beginnings in one query. */
export class Beginnings {
  /** Whether some words were left out of a list. */
  isCapped = false;
  readonly #sql: Sql;
  readonly #mostOccurrences: number;
  readonly #phrases = new Map<string, string[]>();

  constructor(sql: Sql, termCount: number) {
    this.#sql = sql;
    this.#mostOccurrences = Math.max(
      Math.floor(OCCURRENCES_PER_QUERY / Math.max(termCount, 1)),
      FEWEST_OCCURRENCES,
    );
  }

  /** FTS5 phrases, any of which matches these words with the last as a beginning. */
  phrasesOf(words: string): string[] {
    const known = this.#phrases.get(words);
    if (known) return known;
    const { before, last } = splitLastWord(words);
    const phrases = this.isVeryCommon(last)
      ? this.#wordsBeginning(last).map((word) => phrase(before + word))
      : [`${phrase(words)}*`];
    this.#phrases.set(words, phrases);
    return phrases;
  }

  isVeryCommon(beginning: string): boolean {
    const query = `SELECT 1 FROM search_words WHERE term >= ? AND term < ? LIMIT 1 OFFSET ${this.#mostOccurrences}`;
    return this.#sql.first(query, beginning, beginning + HIGHEST) !== undefined;
  }

  /** Takes one word for each next letter before a second for any, so `ref1` to `ref9999` cannot hide `refund`. */
  #wordsBeginning(beginning: string): string[] {
    const words: string[] = [];
    const ranges: Range[] = [
      { from: beginning, to: beginning + HIGHEST, shared: [...beginning].length },
    ];
    for (let range = ranges.shift(); range; range = ranges.shift()) {
      const { from, to, shared } = range;
      const query = "SELECT term FROM search_words WHERE term >= ? AND term < ? LIMIT 1";
      const [word] = this.#sql.column<string>(query, from, to);
      if (word === undefined) continue;
      if (words.length === LIMITS.wordsPerBeginning) {
        this.isCapped = true;
        break;
      }
      words.push(word);
      const letters = [...word];
      const afterWord = `${word}\u0001`;
      if (letters.length === shared) {
        ranges.unshift({ from: afterWord, to, shared });
        continue;
      }
      const afterNextLetter = letters.slice(0, shared + 1).join("") + HIGHEST;
      ranges.unshift({ from: afterNextLetter, to, shared });
      ranges.push({ from: afterWord, to: afterNextLetter, shared: shared + 1 });
    }
    return words;
  }
}

export function splitLastWord(words: string): { before: string; last: string } {
  // Words are at the even places, and what is between them at the odd.
  const parts = words.split(NOT_OF_A_WORD);
  const place = parts.findLastIndex((part, index) => index % 2 === 0 && part !== "");
  return { before: parts.slice(0, Math.max(place, 0)).join(""), last: parts[place] ?? words };
}
