import { structuredPatch } from "diff";
import { diff3Merge, diffIndices } from "node-diff3";

const linesOf = (text: string) => text.split("\n");

/** Both sides' edits of one text. Where they clash, it holds both, between marks. */
export function merge(base: string, mine: string, theirs: string) {
  const regions = diff3Merge(linesOf(mine), linesOf(base), linesOf(theirs), {
    excludeFalseConflicts: true,
  });
  let clashes = 0;
  const lines = regions.flatMap(({ ok, conflict }) => {
    const merged = ok ?? mergeNeighbours(conflict.o, conflict.a, conflict.b);
    if (merged) return merged;
    clashes++;
    return [
      "<<<<<<< yours",
      ...(conflict?.a ?? []),
      "=======",
      ...(conflict?.b ?? []),
      ">>>>>>> theirs",
    ];
  });
  return { text: lines.join("\n"), clashes };
}

/** diff3 takes edits of lines that only touch for a clash. They are one only if they overlap, or add at the same place. */
function mergeNeighbours(base: string[], mine: string[], theirs: string[]): string[] | undefined {
  const edits = [mine, theirs]
    .flatMap((side) => diffIndices(base, side))
    .map(({ buffer1: [start, length], buffer2Content: lines }) => ({
      start,
      end: start + length,
      lines,
    }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const merged: string[] = [];
  let previous = { start: -1, end: 0 };
  for (const edit of edits) {
    if (edit.start < previous.end || (edit.start === previous.start && edit.end === previous.end))
      return undefined;
    merged.push(...base.slice(previous.end, edit.start), ...edit.lines);
    previous = edit;
  }
  return [...merged, ...base.slice(previous.end)];
}

const MARK = /^(<{7} yours|>{7} theirs)$/m;

/** Where the first mark of a clash is, or -1. */
export const firstMark = (text: string) => text.search(MARK);

/** Whether a text has more of the line that parts a clash than the stored one has. That line also underlines headings. */
export function hasStrayRule(text: string, stored: string): boolean {
  const count = (part: string) => part.match(/^={7}$/gm)?.length ?? 0;
  return count(text) > count(stored);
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
