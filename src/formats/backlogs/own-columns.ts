import { z } from "zod";
import { attempt } from "../../model/failure.ts";
import { hasTooManyValues } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import { line, parse } from "../../model/parse.ts";
import { LinkName, Metadata } from "../../model/references.ts";
import { Repeat } from "../../model/repeat.ts";
import { ReviewRule } from "../../model/task.ts";
import { BLANK, EDIT_ARGUMENTS, NEW_TASK_ARGUMENTS } from "../../model/task-fields.ts";
import { quote } from "../../model/text.ts";
import { jsonListIn, listIn } from "./cells.ts";
import type { Headings, Row } from "./columns.ts";
import { type Draft, keep } from "./draft.ts";

// The columns that only our own sheet has. In another tool's, `links` or `repeat` may mean anything.

function jsonIn(cell: string): unknown {
  if (hasTooManyValues(cell)) return cell;
  try {
    return JSON.parse(cell);
  } catch {
    return cell;
  }
}

const hasRoom = (metadata: object) => Object.keys(metadata).length <= LIMITS.metadataKeys;

/** Each throws a refusal for a cell that it cannot read. */
const READERS = {
  is_project: (cell: string) => parse(z.stringbool(), cell),
  repeat: (cell: string) => parse(Repeat, cell),
  links: (cell: string) => parse(z.array(LinkName).max(LIMITS.links), listIn(cell)),
  metadata: (cell: string) => parse(Metadata.refine(hasRoom), jsonIn(cell)),
  checks: (cell: string) => parse(NEW_TASK_ARGUMENTS.checks, listIn(cell)),
  review: (cell: string) => parse(ReviewRule, cell),
  paths: (cell: string) => parse(NEW_TASK_ARGUMENTS.paths, listIn(cell)),
  ask: (cell: string) => parse(line(), cell),
  evidence: (cell: string) => parse(EDIT_ARGUMENTS.evidence, jsonListIn(cell) ?? listIn(cell)),
  waiting_for: (cell: string) => parse(z.literal("review"), cell),
  source_id: (cell: string) => parse(line(LIMITS.titleCharacters), cell),
};

const EMPTY = { ...BLANK, source_id: undefined };

export type OwnColumn = keyof typeof READERS;

// Object.keys forgets the type of the keys.
const NAMES = Object.keys(READERS) as OwnColumn[];

export const OWN_HEADINGS: Headings = Object.fromEntries(NAMES.map((name) => [name, name]));

/** Reads those of the columns that the sheet has. */
export function readOwnColumns(draft: Draft, row: Row): void {
  for (const name of NAMES) {
    if (!row.columns.has(name)) continue;
    const cell = row.one(name);
    const read = attempt(() => (cell === "" ? EMPTY[name] : READERS[name](cell)));
    if (read.ok) draft.own = { ...draft.own, [name]: read.value };
    else {
      keep(draft, name, cell);
      draft.warnings.push(
        `${quote(cell)} could not be read as ${name}, so it is in the description.`,
      );
    }
  }
}
