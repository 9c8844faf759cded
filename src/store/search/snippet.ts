import { characterStart } from "../../model/text.ts";
import { plain } from "./words.ts";

const BEFORE = 60;
const LENGTH = 200;

/** Where the longest of the terms occurs, or the start of it, as the index also matches stems. */
export function placeOf(text: string, terms: string[]): number | undefined {
  // Each character is replaced by as many units, so that offsets carry over.
  const searched = text
    .replace(/\P{ASCII}/gu, (one) => plain(one).padEnd(one.length).slice(0, one.length))
    .toLowerCase();
  const longestFirst = terms.toSorted((a, b) => b.length - a.length);
  const stems = longestFirst.map((term) => term.slice(0, Math.max(3, term.length - 4)));
  return [...longestFirst, ...stems].map((term) => searched.indexOf(term)).find((at) => at !== -1);
}

export function snippetAt(text: string, at = 0): string {
  const earliest = characterStart(text, Math.max(at - BEFORE, 0));
  const start = earliest === 0 ? 0 : earliest + text.slice(earliest, at).search(/\s/) + 1;
  const end = characterStart(text, start + LENGTH);
  const body = text.slice(start, end).replace(/\s+/g, " ").trim();
  return `${start > 0 ? "…" : ""}${body}${end < text.length ? "…" : ""}`;
}
