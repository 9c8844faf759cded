import { type Draft, keep } from "./draft.ts";

/** The start of a list item: a bullet or a number, a box, and the `#1` that Backlog.md adds. */
const MARKER = /^(?:(?:[-*+•]|\d{1,3}[.)]) +|(?=\[[ x]\] ))(?:\[([ x])\] +(?:#\d+ +)?)?/i;
const HEADING = /^#+ |:$/;

/**
 * Adds a check for each item of a list, or for each line of a text that has no list. If the text
 * says more than the checks do, such as which are ticked, the description keeps it under `name`.
 */
export function addCriteria(draft: Draft, name: string, text: string): void {
  if (text === "") return;
  const lines = text.split("\n");
  const isList = lines.some((line) => MARKER.test(line.trim()));
  const checks = draft.own?.checks ?? [];
  let saysMore = false;
  let inItem = false;
  for (const line of lines) {
    const words = line.trim();
    const marker = MARKER.exec(words);
    if (words === "") inItem = false;
    else if (marker) {
      checks.push(words.slice(marker[0].length));
      inItem = true;
      saysMore ||= marker[1]?.toLowerCase() === "x" || /^\s/.test(line);
    } else if (inItem && /^\s/.test(line)) checks[checks.length - 1] += ` ${words}`;
    else if (isList || HEADING.test(words)) {
      inItem = false;
      saysMore = true;
    } else checks.push(words);
  }
  draft.own = { ...draft.own, checks };
  if (saysMore) keep(draft, name, text);
}
