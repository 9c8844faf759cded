import { characterStart, clip, fold } from "../../model/text.ts";
import { nameCharacters } from "./characters.ts";
import { lineEnd, lineNumbers, lineStart } from "./lines.ts";
import { characterAt, type Difference, findLookAlike } from "./look-alikes.ts";

// Tells a model why its `old_str` did not pick out one place in a text.

const GRAM = 4;
const SHOWN_LINES = 8;
const SHOWN_MATCHES = 10;
const SHOWN_DIFFERENCES = 5;
/** Anything but printable ASCII and a line feed. */
const UNUSUAL = /[^ -~\n]/u;

function excerpt(text: string, at: number): string {
  const start = Math.max(lineStart(text, at), characterStart(text, at - 60));
  return clip(text.slice(start, lineEnd(text, at)).trimEnd(), 240);
}

export function explainMatches(text: string, matches: number[]): string {
  const shown = matches.slice(0, SHOWN_MATCHES);
  const lines = lineNumbers(text, shown);
  return shown.map((at, index) => `line ${lines[index]}: ${excerpt(text, at)}`).join("\n");
}

/** Returns advice for a model, and for a person what is most like the text that was wanted, if anything is. */
export function explainMiss(text: string, wanted: string, replacement: string) {
  const applied = replacement.length > 20 && text.includes(replacement);
  const hint = applied ? "new_str is already there, so this edit may have been made. " : "";
  const lookAlike = findLookAlike(text, wanted);
  const at = lookAlike?.at ?? likeliestPlace(text, wanted);
  if (at === undefined) {
    const unseen = /[^\S \n]|\p{Default_Ignorable_Code_Point}/u.exec(wanted);
    const named = unseen ? ` old_str holds ${nameCharacters(unseen[0])}.` : "";
    return {
      advice: `${hint}Nothing in it is similar.${named} Read it with read_doc_contents.`,
      summary: "",
    };
  }

  const differences = lookAlike?.differences ?? firstDifference(text, at, wanted);
  const sentences = (wantedName: string) => nameDifferences(text, differences, wantedName);
  const overall = lookAlike
    ? `They differ only in ${kindsOf(differences)}.`
    : contrast(text, at, wanted);
  const nearest = nearestLines(text, at, wanted);
  return {
    advice: [hint + overall, ...sentences("old_str"), "Copy the text exactly.", nearest].join(" "),
    summary: [...sentences("yours"), nearest].join(" "),
  };
}

function nearestLines(text: string, at: number, wanted: string): string {
  const [first = 1] = lineNumbers(text, [at]);
  const count = Math.min(wanted.trimEnd().split("\n").length, SHOWN_LINES);
  const lines: string[] = [];
  for (let from = at; lines.length < count && from < text.length; from = lineEnd(text, from)) {
    lines.push(`line ${first + lines.length}: ${excerpt(text, from)}`);
  }
  return `The nearest is:\n${lines.join("\n")}`;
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

/** The kind of a difference is the first of these that it fits. */
const KINDS: [name: string, fits: (difference: Difference) => boolean][] = [
  ["line ends", ({ found, wanted }) => /^[\r\n]+$/.test(found + wanted)],
  ["white space", ({ found, wanted }) => /^\p{White_Space}+$/u.test(found + wanted)],
  ["Unicode form", ({ found, wanted }) => found.normalize() === wanted.normalize()],
  ["quotes or dashes", ({ found, wanted }) => /[\p{Quotation_Mark}\p{Dash}]/u.test(found + wanted)],
  [
    "invisible characters",
    ({ found, wanted }) => /\p{C}/u.test(found + wanted) || !found || !wanted,
  ],
];

function kindsOf(differences: Difference[]): string {
  const kindOf = (difference: Difference) =>
    KINDS.find(([, fits]) => fits(difference))?.[0] ?? "characters that look alike";
  return [...new Set(differences.map(kindOf))].join(" and ");
}

/** A sentence for each kind of difference, at the first place where it occurs. */
function nameDifferences(text: string, differences: Difference[], wantedName: string): string[] {
  const groups = [
    ...Map.groupBy(differences, ({ found, wanted }) => `${found}\0${wanted}`).values(),
  ];
  const sentences = groups.slice(0, SHOWN_DIFFERENCES).flatMap(([first, ...repeats]) => {
    if (!first) return [];
    const [line] = lineNumbers(text, [first.at]);
    const charactersBefore = Iterator.from(text.slice(lineStart(text, first.at), first.at));
    const column = charactersBefore.reduce((count) => count + 1, 1);
    const also = repeats.length > 0 ? ` (and ${repeats.length} more like it)` : "";
    return `At line ${line}, column ${column}${also}, ${nameDifference(first, wantedName)}.`;
  });
  const unnamed = groups.slice(SHOWN_DIFFERENCES).flat().length;
  return unnamed > 0 ? [...sentences, `Other differences: ${unnamed}.`] : sentences;
}

function nameDifference({ found, wanted }: Difference, wantedName: string): string {
  if (!found) return `${wantedName} has ${nameCharacters(wanted)}, which the document lacks`;
  if (!wanted) return `the document has ${nameCharacters(found)}, which ${wantedName} lacks`;
  return `the document has ${nameCharacters(found)} where ${wantedName} has ${nameCharacters(wanted)}`;
}

function sharedLength(text: string, at: number, wanted: string): number {
  let same = 0;
  while (same < wanted.length && wanted[same] === text[at + same]) same++;
  return characterStart(wanted, same);
}

/** The characters at which the two part, unless anyone can tell those apart. */
function firstDifference(text: string, at: number, wanted: string): Difference[] {
  const same = sharedLength(text, at, wanted);
  const found = characterAt(text, at + same);
  const expected = characterAt(wanted, same);
  return UNUSUAL.test(found + expected) ? [{ at: at + same, found, wanted: expected }] : [];
}

/** Quotes both where they part. */
function contrast(text: string, at: number, wanted: string): string {
  const around = text.slice(Math.max(at - 200, 0), at + 2 * wanted.length + 200);
  const same = sharedLength(text, at, wanted);
  const from = characterStart(wanted, Math.max(same - 10, 0));
  const sample = (source: string) => JSON.stringify(clip(source, same - from + 30));
  const parting = `the document has ${sample(text.slice(at + from))} where old_str has ${sample(wanted.slice(from))}.`;
  return fold(around).includes(fold(wanted))
    ? `They differ only in letter case: ${parting}`
    : `At the first difference, ${parting}`;
}
