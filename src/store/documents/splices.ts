import { diffArrays } from "diff";
import { characterStart } from "../../model/text.ts";
import { lineEnd } from "./lines.ts";

/** One replacement. In a list, splices are in order, apart, and all placed in the text before any. */
export interface Splice {
  at: number;
  remove: number;
  insert: string;
}

/** Past this many changed lines a diff costs more than it saves, and one splice stands for all. */
const MAX_DIFF_LINES = 500;
/** So it does past this many lines in a text, which bounds a diff's memory. */
const MAX_LINES = 150_000;
/** This bounds its time, on texts whose lines repeat. */
const MAX_COMPARISONS = 3_000_000;

export function applySplices(text: string, splices: Splice[]): string {
  let result = "";
  let end = 0;
  for (const { at, remove, insert } of splices) {
    result += text.slice(end, at) + insert;
    end = at + remove;
  }
  return result + text.slice(end);
}

/** The narrowest single splice from one text to another that starts at `at`. */
function narrowest(before: string, after: string, at = 0): Splice {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  start = characterStart(before, start);

  const fromEnd = (text: string, count: number) => text.charCodeAt(text.length - 1 - count);
  let same = 0;
  while (same < shorter - start && fromEnd(before, same) === fromEnd(after, same)) same++;
  if (characterStart(before, before.length - same) < before.length - same) same--;

  const insert = after.slice(start, after.length - same);
  return { at: at + start, remove: before.length - same - start, insert };
}

/** Splices that turn one text into another, and leave alone the lines that the two share. */
export function splicesBetween(before: string, after: string): Splice[] {
  if (before === after) return [];
  const byLines = lineSplices(before, after, 0);
  if (byLines) return byLines;
  // What lies between the first change and the last may be small enough.
  const whole = narrowest(before, after);
  const removed = before.slice(whole.at, whole.at + whole.remove);
  const isMuchSmaller = whole.remove < before.length / 2;
  return (isMuchSmaller && lineSplices(removed, whole.insert, whole.at)) || [whole];
}

/** Each with its line end. Nothing, if they are too many. */
function linesOf(text: string): string[] | undefined {
  const lines = [];
  for (let start = 0; start < text.length; ) {
    if (lines.length === MAX_LINES) return undefined;
    const end = lineEnd(text, start);
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

/** The splices between two texts that start at `start`, unless finding them would pass a bound. */
function lineSplices(before: string, after: string, start: number): Splice[] | undefined {
  const oldLines = linesOf(before);
  const newLines = oldLines && linesOf(after);
  if (!oldLines || !newLines) return undefined;
  let comparisons = 0;
  const parts = diffArrays(oldLines, newLines, {
    maxEditLength: MAX_DIFF_LINES,
    // Once no lines match, the diff soon ends.
    comparator: (a, b) => ++comparisons <= MAX_COMPARISONS && a === b,
  });
  if (!parts) return undefined;

  const splices: Splice[] = [];
  let at = start;
  let removed = "";
  let added = "";
  for (const part of [...parts, { value: [], added: false, removed: false }]) {
    const text = part.value.join("");
    if (part.added) added += text;
    else if (part.removed) removed += text;
    else {
      if (removed || added) splices.push(narrowest(removed, added, at));
      at += removed.length + text.length;
      removed = added = "";
    }
  }
  return splices;
}
