import { diffLines } from "diff";
import { characterStart } from "../../model/text.ts";

/** One replacement. In a list, splices are in order, apart, and all placed in the text before any. */
export interface Splice {
  at: number;
  remove: number;
  insert: string;
}

/** Past this many changed lines a diff costs more than it saves, and one splice stands for all. */
const MAX_DIFF_LINES = 500;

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
  const parts = diffLines(before, after, { maxEditLength: MAX_DIFF_LINES });
  if (!parts) return [narrowest(before, after)];

  const splices: Splice[] = [];
  let at = 0;
  let removed = "";
  let added = "";
  for (const part of [...parts, { value: "", added: false, removed: false }]) {
    if (part.added) added += part.value;
    else if (part.removed) removed += part.value;
    else {
      if (removed || added) splices.push(narrowest(removed, added, at));
      at += removed.length + part.value.length;
      removed = added = "";
    }
  }
  return splices;
}
