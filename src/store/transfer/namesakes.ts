import type { ImportedTask, ImportPlan } from "../../model/import.ts";
import { type Earlier, type Seen, sumOf } from "./earlier.ts";

// Which of the tasks of one title a row without an id is.

/** The fields that tell namesakes apart, and those that only show how far a task has come. */
const MARKS = ["description", "assignee", "due"] as const;
const STATE = ["status", "priority", "labels"] as const;
export const COMPARED = [...MARKS, ...STATE];
type Compared = (typeof COMPARED)[number];

const ORPHAN = sumOf(null);

/** Tests whether an earlier file had these fields as the row has them, as far as both had them. */
export function agreesOn({ absent }: ImportPlan, row: ImportedTask, names: readonly Compared[]) {
  const given = names.filter(
    (name) => !absent.includes(name) || (name === "description" && row[name]),
  );
  const sums = given.map((name) => [name, sumOf(row[name])] as const);
  return ({ seen }: { seen: Seen }) => sums.every(([name, sum]) => (seen[name] ?? sum) === sum);
}

/** `parent` is undefined where the file does not say. */
export function chooseNamesake(
  plan: ImportPlan,
  row: ImportedTask,
  parent: number | null | undefined,
  all: Earlier[],
): { earlier?: Earlier | undefined; guessed?: boolean } {
  const place = parent === undefined ? undefined : sumOf(parent);
  const siblings = all.filter(({ seen }) => place === undefined || seen.parent_id === place);
  const [only] = all;
  // A title that is unique on both sides may gain or lose a parent. Under another, it is another task.
  const mayMove = place === ORPHAN || only?.seen.parent_id === ORPHAN;
  if (all.length === 1 && !row.repeats && mayMove) return { earlier: only };
  if (siblings.length === 1 && row.repeats !== "title and parent") return { earlier: siblings[0] };

  const alike =
    siblings.find(agreesOn(plan, row, COMPARED)) ?? siblings.find(agreesOn(plan, row, MARKS));
  if (alike) return { earlier: alike };
  const singled = MARKS.filter((name) => row[name])
    .map((name) => siblings.filter(agreesOn(plan, row, [name])))
    .filter((agreeing) => agreeing.length === 1);
  const [earlier, rival] = new Set(singled.flat());
  return rival ? {} : { earlier, guessed: true };
}
