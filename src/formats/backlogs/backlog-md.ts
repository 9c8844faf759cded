import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import type { BacklogFormat } from "../../model/import.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { listSome, quote } from "../../model/text.ts";
import { type Archive, readParts } from "../zip.ts";
import { draftOf, idOf, type Place, type Project } from "./backlog-md-task.ts";
import type { Collector } from "./collector.ts";
import { tidy } from "./draft.ts";
import { type Entry, entryOf, textAt } from "./json.ts";
import { RECORD_CHARACTERS, recordTooLong, type Text } from "./pieces.ts";
import { mismatch, type Reading } from "./source.ts";

// Finds the files of a Backlog.md folder, and splits each into front matter and Markdown.

/** In the order of reading. Milestones come before their tasks, and an archived task's id may be in use again. */
const PLACES: [Place, RegExp][] = [
  ["milestones", /(^|\/)(?<!archive\/)milestones\/[^/]+$/],
  ["tasks", /(^|\/)(?<!archive\/)tasks\/[^/]+$|^[a-z]+-\d[^/]*$/i],
  ["completed", /(^|\/)completed\/[^/]+$/],
  ["drafts", /(^|\/)(?<!archive\/)drafts\/[^/]+$/],
  ["archive", /(^|\/)archive\/(tasks\/|drafts\/)?[^/]+$/],
];
/** A folder's own description, and the copy of each file's attributes that macOS adds to a zip. */
const IGNORED = /(^|\/)(readme\.md|\._[^/]*)$/i;
const CONFIG = /(^|\/)(backlog\.)?config\.ya?ml$/;
const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;

/** The YAML parser takes hundreds of times the memory of its input. */
const MOST_YAML_CHARACTERS = 32 * 1024;

const READING: Reading = { format: "backlog.md", absent: ["docs"] };

export function isTaskFile(head: string): boolean {
  return /^id:/m.test(FRONT_MATTER.exec(tidy(head))?.[1] ?? "");
}

/** Reads one task's file, sent alone. */
export async function readTaskFile(
  { pieces }: Text,
  format: BacklogFormat | undefined,
  into: Collector,
): Promise<Reading> {
  if (format && format !== "backlog.md") throw mismatch(format, "Markdown with front matter");
  let text = "";
  for (const piece of pieces) {
    text += piece;
    if (text.length > RECORD_CHARACTERS) throw recordTooLong(1, "Shorten it.");
  }
  const file = await split(text, "tasks");
  if (typeof file === "string") {
    throw new Refusal("invalid_argument", `The file is not a task of Backlog.md: ${file}.`);
  }
  into.add(draftOf(1, file, "tasks", { config: {}, milestones: new Map() }));
  return READING;
}

/** Reads a zip of the folder, which may be inside other folders. */
export async function readTaskFolder(
  archive: Archive,
  format: BacklogFormat | undefined,
  into: Collector,
): Promise<Reading> {
  if (format && format !== "backlog.md") throw mismatch(format, "a zip but not an Excel workbook");
  // Some programs on Windows write backslashes.
  const files: Archive = new Map(
    archive.entries().map(([path, entry]) => [path.replaceAll("\\", "/"), entry]),
  );
  const paths = [...files.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const markdown = paths.filter((path) => /\.md$/i.test(path) && !IGNORED.test(path));
  const places = Map.groupBy(markdown, (path) => PLACES.find(([, at]) => at.test(path))?.[0]);
  const project: Project = { config: await configOf(files, paths), milestones: new Map() };

  // Only a finished dependency lets a task go.
  into.holdRules.cancelled = "subtasks and dependents";
  const ids = new Set<string>();
  let row = 0;
  for (const [place] of PLACES) {
    for (const path of places.get(place) ?? []) {
      into.files.set(++row, path);
      const file = await split(await textIn(files, path), place);
      if (typeof file === "string") {
        into.warn(row, `The file was left out: ${file}.`);
        continue;
      }
      const draft = draftOf(row, file, place, project);
      if (place === "archive" && ids.has(idOf(draft.id))) draft.id += " (archived)";
      ids.add(idOf(draft.id));
      into.add(draft);
    }
  }
  if (into.count === 0) {
    const message =
      "The file is a zip, but not an Excel workbook, and it holds no task of Backlog.md that can be read. Unpack it, and send the backlog in it.";
    throw new Refusal("invalid_argument", message);
  }
  const others = places.get(undefined)?.map(quote);
  if (others) into.warn(row + 1, `These are not tasks, and were left out: ${listSome(others, 3)}.`);
  return READING;
}

async function configOf(files: Archive, paths: string[]): Promise<Entry> {
  // A repository has other tools' files of this name too.
  for (const path of paths.filter((one) => CONFIG.test(one)).slice(0, 20)) {
    const config = await yamlIn(await textIn(files, path));
    if (config && "statuses" in config) return config;
  }
  return {};
}

async function textIn(files: Archive, path: string): Promise<string> {
  const message = `${quote(path)} is larger than ${formatBytes(RECORD_CHARACTERS)}. Shorten it.`;
  const entry = files.get(path);
  const only: Archive = new Map(entry && [[path, entry]]);
  const parts = await readParts(
    only,
    /./,
    LIMITS.documentBytes,
    new Refusal("limit_exceeded", message),
  );
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(parts.get(path));
  } catch {
    throw new Refusal("invalid_argument", `${quote(path)} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** A file's two parts, or else what is wrong with it. */
async function split(text: string, place: Place) {
  const whole = tidy(text);
  const [start, yaml] = FRONT_MATTER.exec(whole) ?? [];
  if (!start || !yaml) return "it has no front matter";
  const fields = await yamlIn(yaml);
  if (!fields) {
    return `its front matter is not plain YAML of at most ${formatBytes(MOST_YAML_CHARACTERS)}`;
  }
  if (!textAt(fields, "id") || !textAt(fields, "title")) return "it has no id or no title";
  if (place !== "milestones" && !("status" in fields)) return "it has no status";
  return { fields, body: whole.slice(start.length) };
}

async function yamlIn(text: string): Promise<Entry | undefined> {
  if (text.length > MOST_YAML_CHARACTERS) return undefined;
  const { parseDocument } = await loadParsers();
  try {
    // Values stay text, so that 1.10 is not 1.1. Aliases and the search for repeated keys take quadratic time.
    const yaml = parseDocument(text, {
      schema: "failsafe",
      customTags: ["null"],
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: "error",
    });
    // Backlog.md allows `assignee: @ana`, though YAML wants quotes there.
    if (yaml.errors.some(({ code }) => code !== "BAD_SCALAR_START")) return undefined;
    return entryOf(yaml.toJS({ maxAliasCount: 0 }));
  } catch {
    return undefined;
  }
}
