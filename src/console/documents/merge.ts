import { structuredPatch } from "diff";
import { diff3Merge } from "node-diff3";

const linesOf = (text: string) => text.split("\n");

/** Both sides' edits of one text. Where they clash, it holds both, between marks. */
export function merge(base: string, mine: string, theirs: string) {
  const regions = diff3Merge(linesOf(mine), linesOf(base), linesOf(theirs), {
    excludeFalseConflicts: true,
  });
  const lines = regions.flatMap(
    ({ ok, conflict }) =>
      ok ?? ["<<<<<<< yours", ...conflict.a, "=======", ...conflict.b, ">>>>>>> theirs"],
  );
  return { text: lines.join("\n"), clashes: regions.filter(({ conflict }) => conflict).length };
}

export function hasMarks(text: string): boolean {
  return /^(<{7} yours|>{7} theirs)$/m.test(text);
}

/** A text area has only LF. Lines that were left alone get their own ends back, and new ones the usual. */
export function withLineEnds(text: string, original: string): string {
  if (!original.includes("\r")) return text;
  const ends = new Map(
    [...original.matchAll(/([^\r\n]*)(\r\n?|\n)/g)].map(([, line, end]) => [line, end]),
  );
  const [usual = "\n"] = ends.values();
  return text.replace(/([^\n]*)\n/g, (_, line) => line + (ends.get(line) ?? usual));
}

export const withoutCr = (text: string) => text.replace(/\r\n?/g, "\n");

export function diffLines(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: 3000 });
  if (!patch) return ["@ These versions differ too much to compare."];
  return patch.hunks.flatMap(({ newStart, lines }) => [
    `@ line ${newStart}`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
}
