import { Refusal } from "../../model/failure.ts";
import { memoized } from "../../model/memoized.ts";
import { clip, didYouMean, fold, listSome, quote } from "../../model/text.ts";
import { headingsOf } from "./headings.ts";

/** A Markdown heading with all under it, down to the next heading of the same or a higher level. */
export interface Section {
  level: number;
  /** The titles from the outermost heading down to this one. */
  trail: string[];
  start: number;
  end: number;
}

const TITLE_LENGTH = 200;
/** A document can hold a million headings, which would not fit in memory. */
const MOST_SECTIONS = 50_000;
const CUT_NOTICE = `Only the first ${MOST_SECTIONS} headings start sections. The last runs to the end.`;

export function sectionsOf(text: string, includeHidden = false): Section[] {
  const sections: Section[] = [];
  const open: Section[] = [];
  for (const { level, title, start } of headingsOf(text, includeHidden)) {
    if (sections.length === MOST_SECTIONS) break;
    for (let last = open.at(-1); last && last.level >= level; last = open.at(-1)) {
      last.end = start;
      open.pop();
    }
    const trail = (open.at(-1)?.trail ?? []).concat(clip(title.trim(), TITLE_LENGTH));
    const section = { level, trail, start, end: text.length };
    sections.push(section);
    open.push(section);
  }
  return sections;
}

/** For each section, the shortest name that picks it out: `Title`, `Parent > Title`, or with `(2)`. */
export function namesOf(sections: Section[]): string[] {
  const tail = ({ trail }: Section, length: number) => trail.slice(-length).join(" > ");
  const titles = countsOf(sections.map((section) => fold(tail(section, 1))));
  const pairs = countsOf(sections.map((section) => fold(tail(section, 2))));
  const counts = new Map<string, number>();
  return sections.map((section) => {
    const title = tail(section, 1);
    const pair = tail(section, 2);
    const count = (counts.get(fold(title)) ?? 0) + 1;
    counts.set(fold(title), count);
    if (titles.get(fold(title)) === 1) return title;
    return pair !== title && pairs.get(fold(pair)) === 1 ? pair : `${title} (${count})`;
  });
}

function countsOf(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** The sections that a name can mean: as in the outline, by trail, or as a link's slug. */
export function sectionsNamed(sections: Section[], name: string): Section[] {
  const wanted = fold(name)
    .replace(/^#+\s*/, "")
    .trim();
  const endsWith = (text: string) => (section: Section) =>
    ` > ${fold(section.trail.join(" > "))}`.endsWith(` > ${text}`);

  const exact = titledLike(sections, wanted).filter(endsWith(wanted));
  if (exact.length > 0) return exact;
  const plain = sections.filter(({ trail }) =>
    ` > ${fold(unescaped(trail.join(" > ")))}`.endsWith(` > ${wanted}`),
  );
  if (plain.length > 0) return plain;
  const [, title, nth] = /^(.*) \((\d+)\)$/.exec(wanted) ?? [];
  const numbered = title
    ? titledLike(sections, title).filter(endsWith(title))[Number(nth) - 1]
    : undefined;
  if (numbered) return [numbered];
  return sections.filter(
    ({ trail }) => slug(wanted) && slug(fold(trail.at(-1) ?? "")) === slug(wanted),
  );
}

const foldedTitles = memoized((sections: Section[]) =>
  sections.map(({ trail }) => fold(trail.at(-1) ?? "")),
);

/** The few sections whose trail may end in a folded name. Titles are folded once, however many names are sought. */
function titledLike(sections: Section[], name: string): Section[] {
  const titles = foldedTitles(sections);
  const mayEnd = (title = "") => name.endsWith(title) || title.endsWith(name);
  return sections.filter((_, index) => mayEnd(titles[index]));
}

/** A title without the backslashes that keep its signs from being read as markup. */
function unescaped(title: string): string {
  return title.replace(/\\([!-/:-@[-`{-~])/g, "$1");
}

export function requireSection(path: string, sections: Section[], name: string): Section {
  const matches = sectionsNamed(sections, name);
  const [match] = matches;
  if (match && matches.length === 1) return match;
  const names = namesOf(sections);
  const nameOf = (section: Section) => names[sections.indexOf(section)] ?? name;
  if (match) {
    const choices = listSome(matches.slice(0, 20).map(nameOf).map(quote));
    throw new Refusal(
      "ambiguous",
      `${quote(path)} has ${matches.length} sections ${quote(name)}. Name one of: ${choices}.`,
    );
  }
  const known = names.length
    ? `Its sections are: ${listSome(names.map(quote), 20)}.`
    : "It has no headings.";
  const message = `${quote(path)} has no section ${quote(name)}.${didYouMean(name, names.slice(0, 2000))} ${known}`;
  throw new Refusal("not_found", message);
}

export function sectionAt(text: string, offset: number): string | undefined {
  const sections = sectionsOf(text);
  return namesOf(sections)[sections.findLastIndex(({ start }) => start <= offset)];
}

export function outlineOf(text: string): string {
  const sections = sectionsOf(text);
  const names = namesOf(sections);
  const lines = sections.map(({ level }, index) => `${"#".repeat(level)} ${names[index]}\n`);
  if (sections.length === MOST_SECTIONS) lines.push(`${CUT_NOTICE}\n`);
  return lines.join("");
}

/** What is left of a heading however a link spells it. */
export function slug(title: string): string {
  return title.replace(/[^\p{L}\p{N}]/gu, "");
}

/** A text with its sections, which are found only if they are asked for. */
export interface Outline {
  text: string;
  sections(): Section[];
  /** Earlier releases also took a `#` inside HTML or a list for a heading, and links to those remain. */
  formerSections(): Section[];
}

export function outlineOfText(text: string): Outline {
  let sections: Section[] | undefined;
  let formerSections: Section[] | undefined;
  return {
    text,
    sections: () => (sections ??= sectionsOf(text)),
    formerSections: () => (formerSections ??= sectionsOf(text, true)),
  };
}

/** Blank lines before the next heading belong to the layout, not to the section. */
export function sectionText({ text }: Outline, { start, end }: Section): string {
  return `${text.slice(start, end).trimEnd()}\n`;
}

/** The same text for sections that have the same title under the same headings. */
export function trailKey({ trail }: Pick<Section, "trail">): string {
  return trail.join("\n");
}
