import { characterStart, clip } from "../../model/text.ts";
import { lineEnd, lineNumbers } from "./lines.ts";
import { applySplices, type Splice } from "./splices.ts";

const MOST_CHARACTERS = 4000;
/** How much of a long line is shown on each side of what changed in it. */
const CONTEXT = 160;

interface Hunk {
  start: number;
  end: number;
  splices: Splice[];
}

const startsLine = (text: string, at: number) => at === 0 || text[at - 1] === "\n";

/** The part of its lines that is shown around a splice. Only that is scanned, as a line can be huge. */
function reach(text: string, { at, remove, insert }: Splice) {
  const past = at + remove;
  const earliest = characterStart(text, Math.max(at - CONTEXT, 0));
  const start = earliest + text.slice(earliest, at).lastIndexOf("\n") + 1;
  const endsLine = insert ? insert.endsWith("\n") : startsLine(text, at);
  if (endsLine && startsLine(text, past)) return { start, end: past };
  const rest = text.slice(past, characterStart(text, past + CONTEXT));
  return { start, end: past + lineEnd(rest, 0) };
}

/** Groups the splices by the lines they touch. */
function* hunks(text: string, splices: Splice[]): Generator<Hunk> {
  let hunk: Hunk | undefined;
  for (const splice of splices) {
    const apart = hunk && splice.at >= hunk.end && hunk.end < text.length;
    if (hunk && (apart || splice.at - hunk.start > MOST_CHARACTERS)) {
      yield hunk;
      hunk = undefined;
    }
    const { start, end } = reach(text, splice);
    hunk ??= { start, end, splices: [] };
    hunk.end = end;
    hunk.splices.push({ ...splice, at: splice.at - hunk.start });
  }
  if (hunk) yield hunk;
}

/** Shows what splices do to a text, as removed and added lines. It is for reading, not for patching. */
export function showDiff(text: string, splices: Splice[]): string {
  const shown: string[] = [];
  let length = 0;
  for (const { start, end, splices: local } of hunks(text, splices)) {
    const before = text.slice(start, end);
    const opening = startsLine(text, start) ? "" : "…";
    const closing = end === text.length || startsLine(text, end) ? "" : "…";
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
