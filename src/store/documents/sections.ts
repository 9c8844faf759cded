import { Refusal } from "../../model/failure.ts";
import { clip, didYouMean, fold, listSome, quote } from "../../model/text.ts";

/** A Markdown heading with all under it, down to the next heading of the same or a higher level. */
export interface Section {
  level: number;
  /** The titles from the outermost heading down to this one. */
  trail: string[];
  start: number;
  end: number;
}

const FENCE = /^\s*(?:[-*+] |\d+[.)] )?(`{3,}(?!.*`)|~{3,})(.*)/;
const HASHES = /^ {0,3}(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^ {0,3}(=+|-{2,})\s*$/;
const PARAGRAPH = /^ {0,3}[^\s#>|*+\-`~]/;
const FRONT_MATTER = /^---\r?\n(?:.*\r?\n){0,200}?---\r?\n/;
const TITLE_LENGTH = 200;

function* headings(text: string) {
  let fence: string | undefined;
  /** The previous line, if it alone could be underlined into a heading. */
  let candidate: { title: string; start: number } | undefined;
  let afterBreak = true;
  let start = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  for (let end = 0; start < text.length; start = end) {
    end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.slice(start, Math.min(end, start + 2 * TITLE_LENGTH)).replace(/^\uFEFF/, "");
    const [, marks, rest] = FENCE.exec(line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && rest?.trim() === "") fence = undefined;
      continue;
    }
    fence = marks;
    const [, hashes, title] = HASHES.exec(line) ?? [];
    const underline = candidate && UNDERLINE.exec(line)?.[1];
    if (hashes && title)
      yield { level: hashes.length, title: title.replace(/[ \t]+#+\s*$/, ""), start };
    else if (candidate && underline)
      yield { level: underline.startsWith("=") ? 1 : 2, ...candidate };
    candidate =
      afterBreak && !underline && PARAGRAPH.test(line) ? { title: line, start } : undefined;
    afterBreak = Boolean(hashes || underline || marks) || line.trim() === "";
  }
}

export function sectionsOf(text: string): Section[] {
  const sections: Section[] = [];
  const open: Section[] = [];
  for (const { level, title, start } of headings(text)) {
    for (let last = open.at(-1); last && last.level >= level; last = open.at(-1)) {
      last.end = start;
      open.pop();
    }
    const trail = [...(open.at(-1)?.trail ?? []), clip(title.trim(), TITLE_LENGTH)];
    const section = { level, trail, start, end: text.length };
    sections.push(section);
    open.push(section);
  }
  return sections;
}

/** For each section, the shortest name that picks it out: `Title`, `Parent > Title`, or with `(2)`. */
export function namesOf(sections: Section[]): string[] {
  const tail = ({ trail }: Section, length: number) => trail.slice(-length).join(" > ");
  const alike = (length: number) => Map.groupBy(sections, (section) => fold(tail(section, length)));
  const byTitle = alike(1);
  const byPair = alike(2);
  const counts = new Map<string, number>();
  return sections.map((section) => {
    const title = tail(section, 1);
    const pair = tail(section, 2);
    const count = (counts.get(fold(title)) ?? 0) + 1;
    counts.set(fold(title), count);
    if (byTitle.get(fold(title))?.length === 1) return title;
    return pair !== title && byPair.get(fold(pair))?.length === 1 ? pair : `${title} (${count})`;
  });
}

/** The sections that a name can mean: as in the outline, by trail, or as a link's slug. */
export function sectionsNamed(sections: Section[], name: string): Section[] {
  const wanted = fold(name)
    .replace(/^#+\s*/, "")
    .trim();
  const endsWith = (text: string) => (section: Section) =>
    ` > ${fold(section.trail.join(" > "))}`.endsWith(` > ${text}`);

  const exact = sections.filter(endsWith(wanted));
  if (exact.length > 0) return exact;
  const plain = sections.filter(({ trail }) =>
    ` > ${fold(unescaped(trail.join(" > ")))}`.endsWith(` > ${wanted}`),
  );
  if (plain.length > 0) return plain;
  const [, title, nth] = /^(.*) \((\d+)\)$/.exec(wanted) ?? [];
  const numbered = title ? sections.filter(endsWith(title))[Number(nth) - 1] : undefined;
  if (numbered) return [numbered];
  return sections.filter(
    ({ trail }) => slug(wanted) && slug(fold(trail.at(-1) ?? "")) === slug(wanted),
  );
}

/** A title without the backslashes that keep its signs from being read as markup. */
function unescaped(title: string): string {
  return title.replace(/\\([!-/:-@[-`{-~])/g, "$1");
}

export function requireSection(path: string, sections: Section[], name: string): Section {
  const names = namesOf(sections);
  const matches = sectionsNamed(sections, name);
  const nameOf = (section: Section) => names[sections.indexOf(section)] ?? name;
  const [match] = matches;
  if (match && matches.length === 1) return match;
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
  return sections.map(({ level }, index) => `${"#".repeat(level)} ${names[index]}\n`).join("");
}

/** What is left of a heading however a link spells it. */
export function slug(title: string): string {
  return title.replace(/[^\p{L}\p{N}]/gu, "");
}

/** A text with its sections, which are found only if they are asked for. */
export interface Outline {
  text: string;
  sections(): Section[];
}

export function outlineOfText(text: string): Outline {
  let sections: Section[] | undefined;
  return { text, sections: () => (sections ??= sectionsOf(text)) };
}

/** Blank lines before the next heading belong to the layout, not to the section. */
export function sectionText({ text }: Outline, { start, end }: Section): string {
  return `${text.slice(start, end).trimEnd()}\n`;
}

/** The same text for sections that have the same title under the same headings. */
export function trailKey({ trail }: Pick<Section, "trail">): string {
  return trail.join("\n");
}
