import type { BacklogFormat } from "../../model/import.ts";
import { hasTooManyValues } from "../../model/json.ts";
import { isBead, readBeads } from "./beads.ts";
import type { Collector } from "./collector.ts";
import { isGitHubIssue, readGitHub } from "./github.ts";
import {
  type Entry,
  entryOf,
  type Found,
  jsonEntries,
  jsonLines,
  startingWith,
  unknownJson,
} from "./json.ts";
import { RECORD_CHARACTERS, type Text } from "./pieces.ts";
import { mismatch, type Reading } from "./source.ts";
import { isTaskMasterTask, NO_TASKS, readTaskMaster, TASKMASTER_PATHS } from "./taskmaster.ts";
import { readTrello } from "./trello.ts";

export const JSON_FORMATS: BacklogFormat[] = ["beads", "taskmaster", "github", "trello"];

const ISSUE_SOURCES = [
  { format: "beads", matches: isBead, read: readBeads },
  { format: "github", matches: isGitHubIssue, read: readGitHub },
] as const;

/**
 * JSON is read in one of three shapes: issues, in a list or one to a line; an object with a list of
 * `tasks`; or a board with `lists` and `cards`. Its first task must have a title, and either a field
 * that marks its tool or no field that the tool lacks. A named `format` waives all but the title.
 * Other JSON is not guessed at: its finished tasks might be read as open, or its priorities upside down.
 */
export function readJson(text: Text, format: BacklogFormat | undefined, into: Collector): Reading {
  if (text.head.trimStart().startsWith("[")) {
    if (format === "taskmaster" || format === "trello") throw mismatch(format, "a JSON list");
    return readIssues(jsonEntries(text.pieces, ["$.*"]), format, into);
  }

  const { entry, pieces } = withFirstLine(text.pieces);
  const namesIssues = format === "beads" || format === "github";
  const isIssue = ISSUE_SOURCES.some(({ matches }) => matches(entry));
  if (format ? namesIssues && (isIssue || "title" in entry) : isIssue) {
    return readIssues(jsonLines(pieces), format, into);
  }

  const hasTasks = /"tasks"\s*:\s*\[/.test(text.head);
  if (namesIssues) throw mismatch(format, hasTasks ? "Task Master's" : "JSON of another shape");
  if (format === "trello" || (!format && !hasTasks)) {
    return { format: "trello", absent: readTrello(pieces, into) };
  }
  if (!hasTasks) throw mismatch("taskmaster", 'JSON with no "tasks" list');

  const [first, all] = peek(jsonEntries(pieces, TASKMASTER_PATHS));
  const isKnown = first && (format ? "title" in first : isTaskMasterTask(first));
  if (!(isKnown ?? NO_TASKS.test(text.head))) throw unknownJson();
  return { format: "taskmaster", absent: readTaskMaster(all, into) };
}

function readIssues(
  found: Generator<Found>,
  named: BacklogFormat | undefined,
  into: Collector,
): Reading {
  const [first, all] = peek(found);
  // `gh issue list` writes an empty list for a repository without issues.
  if (!first) return { format: named ?? "github", absent: [] };
  const source = ISSUE_SOURCES.find(({ format, matches }) =>
    named ? format === named && (matches(first) || "title" in first) : matches(first),
  );
  if (!source) throw unknownJson();
  return { format: source.format, absent: source.read(all, into) };
}

/** The first entry, and all of them. */
function peek(found: Generator<Found>): [Entry | undefined, Iterable<Found>] {
  const first = found.next();
  return first.done ? [undefined, []] : [first.value.entry, startingWith([first.value], found)];
}

/** The object on the first line, which is empty unless that line is a whole record. */
function withFirstLine(all: Iterable<string>): { entry: Entry; pieces: Iterable<string> } {
  const rest = Iterator.from(all);
  const taken: string[] = [];
  let length = 0;
  for (let piece = rest.next(); !piece.done; piece = rest.next()) {
    taken.push(piece.value);
    length += piece.value.length;
    if (length > RECORD_CHARACTERS || /[\r\n]/.test(piece.value.trimStart())) break;
  }
  const [line = ""] = taken
    .join("")
    .trimStart()
    .split(/[\r\n]/, 1);
  const pieces = startingWith(taken, rest);
  if (hasTooManyValues(line)) return { entry: {}, pieces };
  try {
    return { entry: entryOf(JSON.parse(line)), pieces };
  } catch {
    return { entry: {}, pieces };
  }
}
