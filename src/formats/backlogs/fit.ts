import { formatBytes, LIMITS } from "../../model/limits.ts";
import { LinkName } from "../../model/references.ts";
import { characterStart, clip, fold, quote, storable, takeBytes } from "../../model/text.ts";
import { type Draft, keep } from "./draft.ts";

const TEXT_LIMIT = formatBytes(LIMITS.textBytes);

/** Brings a draft within the model's rules, moving what does not fit to where it does. */
export function fit(draft: Draft): void {
  repairText(draft);
  fitTitle(draft);
  draft.labels = fitList(draft, "Labels", draft.labels, LIMITS.labels, LIMITS.nameCharacters);
  draft.docs = fitList(draft, "Documents", draft.docs, LIMITS.docs, 2 * LIMITS.docIdCharacters);
  const assignees = [draft.assignee];
  draft.assignee = fitList(draft, "Assignee", assignees, 1, LIMITS.nameCharacters)[0] ?? "";
  const { own } = draft;
  if (own?.checks) {
    own.checks = fitList(draft, "Checks", own.checks, LIMITS.checks, LIMITS.titleCharacters);
  }
  if (own?.links) own.links = fitLinks(draft, own.links);
  fitNotes(draft);
  fitDescription(draft);
}

/** Replaces what the store cannot hold, such as half of a surrogate pair. */
function repairText(draft: Draft): void {
  let broken = false;
  const repair = (text: string) => {
    const repaired = storable(text);
    broken ||= repaired !== text;
    return repaired;
  };
  for (const name of ["title", "description", "assignee"] as const) {
    draft[name] = repair(draft[name]);
  }
  for (const name of ["extras", "labels", "docs"] as const) draft[name] = draft[name].map(repair);
  for (const name of ["checks", "links"] as const) {
    if (draft.own?.[name]) draft.own[name] = draft.own[name].map(repair);
  }
  for (const note of draft.notes) {
    note.author = repair(note.author);
    note.text = repair(note.text);
  }
  if (broken) draft.warnings.push("Characters that are not valid text were replaced with \uFFFD.");
}

function oneLine(text: string): string {
  if (!/[\r\n]/.test(text)) return text.trim();
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  return lines.filter((line) => line !== "").join(" ");
}

/** A character takes one or two units of a string, so only some texts need to be counted. */
function isWithin(text: string, characters: number): boolean {
  if (text.length <= characters) return true;
  return text.length <= 2 * characters && [...text].length <= characters;
}

function fitTitle(draft: Draft): void {
  draft.title = oneLine(draft.title);
  if (draft.title === "") {
    draft.title = clip(oneLine(draft.description.trim().slice(0, 200)), 80) || "Untitled";
    draft.warnings.push(`The task has no title, so it is called ${quote(draft.title)}.`);
  }
  const { title, description } = draft;
  if (isWithin(title, LIMITS.titleCharacters)) return;
  const end = characterStart(title, LIMITS.titleCharacters - 1);
  draft.title = `${title.slice(0, end)}…`;
  draft.description = paragraphs(`…${title.slice(end)}`, description);
  draft.warnings.push(
    `The title is over ${LIMITS.titleCharacters} characters, so it continues in the description.`,
  );
}

/** Drops the items that repeat, in any letter case, and moves those past a limit to the description. */
function fitList(draft: Draft, name: string, items: string[], most: number, characters: number) {
  if (items.length === 0) return items;
  const kept = new Map<string, string>();
  const moved = [];
  for (const item of items.map(oneLine)) {
    // Folding is slow, and ASCII does not need it.
    const key = /^[ -~]*$/.test(item) ? item.toLowerCase() : fold(item);
    if (item === "" || kept.has(key)) continue;
    if (kept.size < most && isWithin(item, characters)) kept.set(key, item);
    else moved.push(item);
  }
  if (moved.length > 0) {
    keep(draft, name, moved.join(", "));
    draft.warnings.push(
      `${name}: a task takes ${most}, of up to ${characters} characters, so ${quote(moved.join(", "))} is in the description.`,
    );
  }
  return [...kept.values()];
}

/** Unlike names, links that differ only in letter case are different links. */
function fitLinks(draft: Draft, links: string[]): string[] {
  const kept = [];
  const moved = [];
  for (const link of new Set(links.map((one) => one.trim()))) {
    if (kept.length < LIMITS.links && LinkName.safeParse(link).success) kept.push(link);
    else if (link !== "") moved.push(link);
  }
  if (moved.length > 0) {
    keep(draft, "Links", moved.join("\n"));
    draft.warnings.push(
      `Links: a task takes ${LIMITS.links} valid ones, of up to ${LIMITS.urlCharacters} characters, so ${quote(moved.join(", "))} is in the description.`,
    );
  }
  return kept;
}

function fitNotes(draft: Draft): void {
  draft.notes = draft.notes.flatMap(({ author: name, at, text }) => {
    const line = oneLine(name) || "import";
    const most = LIMITS.nameCharacters;
    const author = isWithin(line, most) ? line : clip(line, most - 1);
    const parts = splitAtTextLimit(text);
    if (parts.length > 1) {
      draft.warnings.push(`A comment is over ${TEXT_LIMIT}, so it is ${parts.length} notes.`);
    }
    return parts.map((part) => ({ author, at, text: part }));
  });
}

function fitDescription(draft: Draft): void {
  const extras = newExtras(draft);
  const whole = paragraphs(draft.description, extras.join("\n").trimEnd());
  const [first = "", ...rest] = splitAtTextLimit(whole);
  draft.description = first;
  if (rest.length === 0) return;
  const continued = rest.map((text) => ({ author: "import", at: "", text }));
  draft.notes = [...continued, ...draft.notes];
  draft.warnings.push(`The description is over ${TEXT_LIMIT}, so it continues in the notes.`);
}

/** A sheet that has been here before has its other columns in its descriptions already. */
function newExtras({ description, extras }: Draft): string[] {
  if (extras.length === 0) return extras;
  const lines = new Set(description.split("\n"));
  const isInDescription = (extra: string) => {
    // The set spares a search of the whole description for each of many columns.
    if (!extra.split("\n").every((line) => lines.has(line))) return false;
    return !extra.includes("\n") || `\n${description}\n`.includes(`\n${extra}\n`);
  };
  return extras.filter((extra) => !isInDescription(extra.trimEnd()));
}

function paragraphs(first: string, second: string): string {
  return first && second ? `${first}\n\n${second}` : first || second;
}

function splitAtTextLimit(text: string): string[] {
  const parts = [];
  for (let at = 0; at < text.length; ) {
    const part = takeBytes(text.slice(at), LIMITS.textBytes);
    parts.push(part);
    at += part.length;
  }
  return parts;
}
