import { DOUBTFUL, likenessOf } from "./characters.ts";

// Finds the passage of a text that looks like what was wanted, and the characters that set them apart.

export interface Difference {
  /** The offset in the text. */
  at: number;
  /** What the text has there, and what was wanted in its place. Either may be empty. */
  found: string;
  wanted: string;
}

interface LookAlike {
  at: number;
  differences: Difference[];
}

const MOST_CANDIDATES = 50;
/** Comparing takes time in proportion to this, for each candidate. */
const LONGEST_PASSAGE = 20_000;

/** Texts that look the same have the same skeleton. */
function skeletonOf(text: string): string {
  const likenesses = new Map<string, string>();
  return text.replace(DOUBTFUL, (character) => {
    const likeness = likenesses.get(character) ?? likenessOf(character);
    likenesses.set(character, likeness);
    return likeness;
  });
}

export function findLookAlike(text: string, wanted: string): LookAlike | undefined {
  if (wanted.length > LONGEST_PASSAGE) return undefined;
  const candidates = placesOf(text, skeletonOf(wanted)).map((at) => ({
    at,
    differences: compare(text, at, wanted),
  }));
  const different = candidates.filter(({ differences }) => differences.length > 0);
  return different.sort((a, b) => visibility(a) - visibility(b))[0];
}

/** A space or a line end that only one side has can be seen, which makes that place a less likely one. */
function visibility({ differences }: LookAlike): number {
  const gaps = differences.filter(
    ({ found, wanted }) => !(found && wanted) && /[ \n]/.test(found + wanted),
  );
  return differences.length + gaps.length;
}

/** The offsets of the first passages that have a skeleton. */
function placesOf(text: string, skeleton: string): number[] {
  if (skeleton === "") return [];
  const whole = skeletonOf(text);
  const places: number[] = [];
  let next = whole.indexOf(skeleton);
  let offset = 0;
  let reached = 0;
  for (const character of text) {
    if (next === -1 || places.length === MOST_CANDIDATES) break;
    reached += character > " " && character <= "~" ? 1 : likenessOf(character).length;
    if (reached > next) {
      places.push(offset);
      next = whole.indexOf(skeleton, reached);
    }
    offset += character.length;
  }
  return places;
}

export function characterAt(text: string, at: number): string {
  const code = text.codePointAt(at);
  return code === undefined ? "" : String.fromCodePoint(code);
}

/** The invisible characters and white space that start at an offset. */
function gapAt(text: string, at: number): string {
  let gap = "";
  for (;;) {
    const character = characterAt(text, at + gap.length);
    if (character === "" || likenessOf(character) !== "") return gap;
    gap += character;
  }
}

/** Walks through both from the first visible character, a gap and then a character at a time. */
function compare(text: string, start: number, wanted: string): Difference[] {
  const lead = gapAt(wanted, 0);
  const before = gapBefore(text, start, lead);
  const differences = before.endsWith(lead) ? [] : differ(start - before.length, before, lead);

  let at = start;
  let offset = lead.length;
  const advance = (found: string, expected: string) => {
    differences.push(...differ(at, found, expected));
    at += found.length;
    offset += expected.length;
  };
  while (offset < wanted.length && at < text.length) {
    advance(...charactersAt(text, at, wanted, offset));
    const gap = gapAt(wanted, offset);
    if (offset + gap.length < wanted.length) advance(gapAt(text, at), gap);
    else if (text.startsWith(gap, at)) break;
    else advance(gapAfter(text, at, gap), gap);
  }
  return differences;
}

/** The next character of each; or several, where one stands for more, as é does for e and an accent. */
function charactersAt(text: string, at: number, wanted: string, offset: number): [string, string] {
  let found = characterAt(text, at);
  let expected = characterAt(wanted, offset);
  while (found !== expected) {
    const surplus = skeletonOf(found).length - skeletonOf(expected).length;
    const moreFound = surplus < 0 ? characterAt(text, at + found.length) : "";
    const moreExpected = surplus > 0 ? characterAt(wanted, offset + expected.length) : "";
    if (moreFound + moreExpected === "") break;
    found += moreFound;
    expected += moreExpected;
  }
  return [found, expected];
}

/** The gap that ends at an offset, over no more lines than `lead`. */
function gapBefore(text: string, end: number, lead: string): string {
  let start = end;
  while (start > 0 && likenessOf(text.charAt(start - 1)) === "") start--;
  const lines = text.slice(start, end).split("\n");
  return lines.slice(-lead.split("\n").length).join("\n");
}

/** The gap that starts at an offset, over no more lines than `trail`. */
function gapAfter(text: string, start: number, trail: string): string {
  const lines = gapAt(text, start).split("\n").slice(0, trail.split("\n").length);
  const gap = lines.join("\n");
  return trail.endsWith("\n") ? gap.slice(0, gap.lastIndexOf("\n") + 1 || undefined) : gap;
}

/** What is left of two short texts without the start and the end that they share, if anything is. */
function differ(at: number, found: string, wanted: string): Difference[] {
  if (found === wanted) return [];
  const ours = [...found];
  const theirs = [...wanted];
  const shortest = Math.min(ours.length, theirs.length);
  let head = 0;
  while (head < shortest && ours[head] === theirs[head]) head++;
  let tail = 0;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const middle = (characters: string[]) =>
    characters.slice(head, characters.length - tail).join("");
  const shared = ours.slice(0, head).join("");
  return [{ at: at + shared.length, found: middle(ours), wanted: middle(theirs) }];
}
