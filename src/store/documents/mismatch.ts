import { characterStart, clip, fold } from "../../model/text.ts";
import { lineEnd, lineNumbers, lineStart } from "./lines.ts";

// Tells a model why its `old_str` did not pick out one place in a text.

const GRAM = 4;
const SHOWN_LINES = 8;
const SHOWN_MATCHES = 10;

function excerpt(text: string, at: number): string {
  const start = Math.max(lineStart(text, at), characterStart(text, at - 60));
  return clip(text.slice(start, lineEnd(text, at)).trimEnd(), 240);
}

export function explainMatches(text: string, matches: number[]): string {
  const shown = matches.slice(0, SHOWN_MATCHES);
  const lines = lineNumbers(text, shown);
  return shown.map((at, index) => `line ${lines[index]}: ${excerpt(text, at)}`).join("\n");
}

/** Returns advice for a model, and the lines that are most like what was wanted, if any are. */
export function explainMiss(text: string, wanted: string, replacement: string) {
  const applied = replacement.length > 20 && text.includes(replacement);
  const hint = applied ? "new_str is already there, so this edit may have been made. " : "";
  const at = likeliestPlace(text, wanted);
  if (at === undefined)
    return {
      advice: `${hint}Nothing in it is similar. Read it with read_doc_contents.`,
      nearest: "",
    };

  const [first = 1] = lineNumbers(text, [at]);
  const count = Math.min(wanted.trimEnd().split("\n").length, SHOWN_LINES);
  const lines: string[] = [];
  for (let from = at; lines.length < count && from < text.length; from = lineEnd(text, from)) {
    lines.push(`line ${first + lines.length}: ${excerpt(text, from)}`);
  }
  const nearest = `The nearest is:\n${lines.join("\n")}`;
  return {
    advice: `${hint}${difference(text, at, wanted)} Copy the text exactly. ${nearest}`,
    nearest,
  };
}

/**
 * Where `wanted` most likely starts. Short runs of it each vote for the start that their own place
 * in the text implies, which takes time in proportion to the text whatever the line lengths.
 */
function likeliestPlace(text: string, wanted: string): number | undefined {
  const lower = (value: string) => value.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const haystack = lower(text);
  const needle = lower(wanted.slice(0, 2000));
  const gram = Math.min(GRAM, Math.ceil(needle.length / 2));
  const votes = new Map<number, number>();
  const step = Math.ceil(needle.length / 100);
  for (let offset = 0; offset + gram <= needle.length; offset += step) {
    const run = needle.slice(offset, offset + gram);
    if (run.trim() === "") continue;
    const places: number[] = [];
    for (
      let at = haystack.indexOf(run);
      at !== -1 && places.length < 500;
      at = haystack.indexOf(run, at + 1)
    ) {
      places.push(at - offset);
    }
    // A rare run says more than a common one.
    for (const at of places) votes.set(at, (votes.get(at) ?? 0) + 1 / Math.sqrt(places.length));
  }
  const [best] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
  if (best === undefined) return undefined;

  // The best run may lie past a difference in length, so prefer a nearby exact start.
  const opening = needle.trimStart().slice(0, 2 * GRAM);
  const near = [haystack.lastIndexOf(opening, best), haystack.indexOf(opening, best)]
    .filter((at) => at !== -1 && Math.abs(at - best) <= 40 + needle.length / 4)
    .sort((a, b) => Math.abs(a - best) - Math.abs(b - best))[0];
  if (near === undefined) return characterStart(text, Math.max(best, 0));
  const indented = /^[ \t]/.test(wanted) && text.slice(lineStart(text, near), near).trim() === "";
  return indented ? lineStart(text, near) : near;
}

const LIKENESSES: [what: string, blur: (text: string) => string][] = [
  ["line ends", (text) => text.replaceAll("\r", "")],
  ["white space", (text) => text.replace(/\s+/g, "")],
  ["Unicode form", (text) => text.normalize()],
  ["letter case", fold],
  [
    "quotes or dashes",
    (text) => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[–—]/g, "-"),
  ],
];

function difference(text: string, at: number, wanted: string): string {
  const around = text.slice(Math.max(at - 200, 0), at + 2 * wanted.length + 200);
  const [kind] = LIKENESSES.find(([, blur]) => blur(around).includes(blur(wanted))) ?? [];

  let same = 0;
  while (same < wanted.length && wanted[same] === text[at + same]) same++;
  const from = characterStart(wanted, Math.max(same - 10, 0));
  const sample = (source: string) => JSON.stringify(clip(source, same - from + 30));
  const parting = `the document has ${sample(text.slice(at + from))} where old_str has ${sample(wanted.slice(from))}.`;
  return kind ? `They differ only in ${kind}: ${parting}` : `At the first difference, ${parting}`;
}
