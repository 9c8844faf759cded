import { Refusal } from "../../model/failure.ts";
import type { BacklogFormat } from "../../model/import.ts";
import { isBead, readBeads } from "./beads.ts";
import type { Collector } from "./collector.ts";
import { isGitHubIssue, readGitHub } from "./github.ts";
import { jsonEntries, jsonLines } from "./json.ts";
import type { Text } from "./pieces.ts";
import { mismatch, type Reading } from "./source.ts";
import { readTaskMaster, TASKMASTER_PATHS } from "./taskmaster.ts";

export const JSON_FORMATS: BacklogFormat[] = ["beads", "taskmaster", "github"];

export function readJson(
  { head, pieces }: Text,
  format: BacklogFormat | undefined,
  into: Collector,
): Reading {
  const isList = head.trimStart().startsWith("[");
  const hasTasks = /"(title|tasks)"\s*:/.exec(head)?.[1] === "tasks" && !isList;
  if (format === "taskmaster" && !hasTasks) throw mismatch(format, 'JSON with no "tasks" list');
  if (hasTasks && format && format !== "taskmaster") throw mismatch(format, "Task Master's");
  if (hasTasks) {
    const absent = readTaskMaster(jsonEntries(pieces, TASKMASTER_PATHS), into);
    return { format: "taskmaster", absent };
  }
  if (/^\s*\{\s*?[\r\n]/.test(head)) throw unknownJson();

  const found = isList ? jsonEntries(pieces, ["$.*"]) : jsonLines(pieces);
  const first = found.next();
  if (first.done) return { format: format ?? "github", absent: [] };
  function* all() {
    if (!first.done) yield first.value;
    yield* found;
  }
  // Other JSON is not guessed at: its priorities might be read upside down.
  const { entry } = first.value;
  const known = format ?? (isBead(entry) ? "beads" : isGitHubIssue(entry) ? "github" : undefined);
  if (!known) throw unknownJson();
  return { format: known, absent: (known === "beads" ? readBeads : readGitHub)(all(), into) };
}

function unknownJson(): Refusal {
  return new Refusal(
    "invalid_argument",
    "The file is JSON, but does not look like an export of beads, Task Master or GitHub. If it is one, name it in format. Otherwise save the tasks as CSV with a title column.",
  );
}
