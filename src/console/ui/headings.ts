export interface Heading {
  id: string;
  level: number;
  /** The titles from the outermost heading down to this one. */
  trail: string[];
}

/** What is left of a title however a link spells it. */
const bare = (title = "") => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function endingWith(headings: Heading[], titles: string[]): Heading[] {
  return headings.filter(({ trail }) =>
    titles.every((title, at) => bare(title) === bare(trail.at(at - titles.length))),
  );
}

/** The heading that a link means: `Errors`, `Auth > Errors`, or `Day (2)`, as the tools name sections. */
export function headingNamed(headings: Heading[], name: string): Heading | undefined {
  const [, title = "", nth] = /^(.*) \((\d+)\)$/.exec(name) ?? [];
  const numbered = nth ? endingWith(headings, [title])[Number(nth) - 1] : undefined;
  return (
    headings.find(({ trail }) => trail.at(-1) === name) ??
    numbered ??
    endingWith(headings, name.split(" > "))[0] ??
    endingWith(headings, [name])[0]
  );
}

const places = new WeakMap<Heading[], Map<string, Heading[]>>();

export function uniqueName(headings: Heading[], heading: Heading): string {
  const byTitle = places.get(headings) ?? Map.groupBy(headings, ({ trail }) => bare(trail.at(-1)));
  places.set(headings, byTitle);
  const title = heading.trail.at(-1) ?? "";
  const place = byTitle.get(bare(title))?.indexOf(heading) ?? 0;
  return place > 0 ? `${title} (${place + 1})` : title;
}
