import { fold } from "../../model/text.ts";
import { type Outline, type Section, sectionText, trailKey } from "../documents/sections.ts";

// Finds a section again after its document was edited. A section keeps its identity while it keeps its
// heading. If that goes, a heading that came in the same write takes its place if it has the same
// text, a like title, or at least half of the same words.

const LEAST_LIKENESS = 0.5;
/** Only so many of the nearest new headings are compared word by word. */
const MOST_COMPARED = 20;

/** Returns a function that gives what a section of `before` has become, or nothing if it is gone. */
export function sectionFollower(before: Outline, after: Outline) {
  const beforeByTrail = Map.groupBy(before.sections(), trailKey);
  const afterByTrail = Map.groupBy(after.sections(), trailKey);
  const isDisturbed = (section: Section) =>
    beforeByTrail.get(trailKey(section))?.length !== afterByTrail.get(trailKey(section))?.length;
  const newcomers = after.sections().filter(isDisturbed);
  const earlierTexts = new Set(
    before
      .sections()
      .filter(isDisturbed)
      .map((section) => sectionText(before, section)),
  );
  const byText = Map.groupBy(newcomers, (section) => sectionText(after, section));
  // A newcomer that is word for word some other earlier section is that one, moved.
  const candidates = newcomers.filter((section) => !earlierTexts.has(sectionText(after, section)));
  const byBody = Map.groupBy(candidates, (section) => bodyOf(after, section));
  const byTitle = Map.groupBy(candidates, titleOf);

  return (old: Section): Section | undefined => {
    const text = sectionText(before, old);
    const isSame = (section: Section | undefined) =>
      section !== undefined && sectionText(after, section) === text;
    if (!isDisturbed(old)) {
      const repeats = afterByTrail.get(trailKey(old)) ?? [];
      const inPlace = repeats[beforeByTrail.get(trailKey(old))?.indexOf(old) ?? 0];
      return repeats.length === 1 || isSame(inPlace) ? inPlace : (repeats.find(isSame) ?? inPlace);
    }
    const nearestFirst = (sections: Section[]) =>
      sections.toSorted((a, b) => Math.abs(a.start - old.start) - Math.abs(b.start - old.start));
    const body = bodyOf(before, old);
    const alike = byText.get(text) ?? (body ? byBody.get(body) : undefined);
    if (alike) return nearestFirst(alike)[0];
    return likeliest(old, body, nearestFirst(byTitle.get(titleOf(old)) ?? candidates), after);
  };
}

function likeliest(old: Section, body: string, candidates: Section[], after: Outline) {
  const words = wordsIn(body);
  const [best] = candidates
    .slice(0, MOST_COMPARED)
    .map((section) => ({ section, likeness: likenessOf(words, wordsIn(bodyOf(after, section))) }))
    .filter(({ section, likeness }) => likeness >= LEAST_LIKENESS || haveLikeTitles(section, old))
    .sort((a, b) => b.likeness - a.likeness);
  return best?.section;
}

function titleOf({ trail }: Section): string {
  return fold(trail.at(-1) ?? "");
}

/** One title holds the other, as "Authentication" does "Auth". */
function haveLikeTitles(a: Section, b: Section): boolean {
  return titleOf(a).includes(titleOf(b)) || titleOf(b).includes(titleOf(a));
}

/** What is under a heading, without the line that may underline it. */
function bodyOf(outline: Outline, section: Section): string {
  return sectionText(outline, section)
    .replace(/^.*\r?\n([=-]+\s*\n)?/, "")
    .trim();
}

function wordsIn(text: string): Set<string> {
  // One match at a time, as a long section has millions.
  const matches = text.toLowerCase().matchAll(/\p{Script=Han}|[\p{L}\p{N}]+/gu);
  return new Set(matches.map(([word]) => word));
}

/** The Dice coefficient: 1 for the same words, and 0 for none in common. */
function likenessOf(a: Set<string>, b: Set<string>): number {
  return a.size + b.size === 0 ? 1 : (2 * a.intersection(b).size) / (a.size + b.size);
}
