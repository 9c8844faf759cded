import { characterStart, clip } from "../../model/text.ts";
import { lineEnd, lineNumbers, lineStart } from "./lines.ts";
import { applySplices, type Splice } from "./splices.ts";

const MOST_CHARACTERS = 4000;
/** How much of a long line is shown on each side of what changed in it. */
const CONTEXT = 160;

interface Hunk {
  start: number;
  end: number;
  splices: Splice[];
}

/** Groups the splices by the lines they touch. */
function* hunks(text: string, splices: Splice[]): Generator<Hunk> {
  let hunk: Hunk | undefined;
  for (const splice of splices) {
    if (hunk && splice.at >= hunk.end && hunk.end < text.length) {
      yield hunk;
      hunk = undefined;
    }
    const past = splice.at + splice.remove;
    const start = Math.max(lineStart(text, splice.at), characterStart(text, splice.at - CONTEXT));
    const wholeLines = lineStart(text, past) === past && endsLine(text, splice);
    hunk ??= { start, end: 0, splices: [] };
    hunk.end = wholeLines
      ? past
      : Math.min(lineEnd(text, past), characterStart(text, past + CONTEXT));
    hunk.splices.push({ ...splice, at: splice.at - hunk.start });
  }
  if (hunk) yield hunk;
}

function endsLine(text: string, { at, insert }: Splice): boolean {
  return insert ? insert.endsWith("\n") : lineStart(text, at) === at;
}

/** Shows what splices do to a text, as removed and added lines. It is for reading, not for patching. */
export function showDiff(text: string, splices: Splice[]): string {
  const shown: string[] = [];
  let length = 0;
  for (const { start, end, splices: local } of hunks(text, splices)) {
    const before = text.slice(start, end);
    const opening = lineStart(text, start) < start ? "…" : "";
    const closing = end < text.length && text[end - 1] !== "\n" && end > 0 ? "…" : "";
    const marked = (mark: string, part: string) => {
      const lines = clip(opening + part + closing, MOST_CHARACTERS / 2).replace(/\r?\n$/, "");
      return part === "" ? [] : lines.split(/\r?\n/).map((line) => mark + line);
    };
    const header = `@@ line ${lineNumbers(text, [start])} @@`;
    const hunk = [header, ...marked("-", before), ...marked("+", applySplices(before, local))].join(
      "\n",
    );
    length += hunk.length;
    if (length > MOST_CHARACTERS && shown.length > 0)
      return `${shown.join("\n")}\n… and more changes`;
    shown.push(hunk);
  }
  return shown.join("\n");
}
