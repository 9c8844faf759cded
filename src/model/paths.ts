import { fold } from "./text.ts";

// Whether two of the paths that tasks will touch could name the same file. Docket never sees the files, so
// any path may be a folder, and covers all below it. Where that leaves doubt, the two overlap.

/** One name in a path. For a glob, what every match of it starts and ends with. */
interface Segment {
  start: string;
  end: string;
  isGlob: boolean;
}

/** The names in a path, as far as their depth is known. With none, it may be anything. */
export type Pattern = Segment[];

const HAS_GLOB = /[*?[{]|[!@+]\(/;
/** `**`, or a group that a slash has cut in two, such as the `{a` of `{a/b,c}`. */
const SPANS_FOLDERS = /\*\*|\{[^}]*$|[!@+*?]\([^)]*$/;

export function patternOf(path: string): Pattern {
  const names = fold(path).split(/[\\/]/);
  // Many tools read `*.md` as at any depth, and `!docs` as all but that.
  if ((names.length === 1 && HAS_GLOB.test(path)) || path.startsWith("!")) return [];

  const pattern: Pattern = [];
  for (const [index, name] of names.entries()) {
    if (name === "" || name === ".") continue;
    if (SPANS_FOLDERS.test(name)) return names.slice(index).join().includes("..") ? [] : pattern;
    if (name !== "..") pattern.push(segmentOf(name));
    else if (!pattern.pop()) return [];
  }
  return pattern;
}

function segmentOf(name: string): Segment {
  if (!HAS_GLOB.test(name)) return { start: name, end: name, isGlob: false };
  const start = name.slice(0, name.search(HAS_GLOB));
  const end = name.split(/[*?[\]{})]/).at(-1) ?? "";
  return { start, end, isGlob: true };
}

function mayBeSame(a: Segment, b: Segment): boolean {
  if (!a.isGlob && !b.isGlob) return a.start === b.start;
  const startsAgree =
    (a.isGlob && b.start.startsWith(a.start)) || (b.isGlob && a.start.startsWith(b.start));
  const endsAgree = (a.isGlob && b.end.endsWith(a.end)) || (b.isGlob && a.end.endsWith(b.end));
  return startsAgree && endsAgree;
}

export function overlap(a: Pattern, b: Pattern): boolean {
  return a.every((segment, depth) => {
    const other = b[depth];
    return other === undefined || mayBeSame(segment, other);
  });
}
