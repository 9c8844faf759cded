import { Refusal } from "../../model/failure.ts";
import type { ImportedTask, ImportPlan } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { checksum } from "../paging.ts";
import type { Sql } from "../sql.ts";
import { type Fields, loadTask, type Task } from "../tasks/task.ts";

// Which task a row of a file is, and what its fields were when a file last gave them.

/** A checksum of each field. */
export type Seen = Partial<Record<keyof Fields, number>>;

export type Identity = Pick<ImportedTask, "key" | "number" | "title" | "created_at">;

export interface Match {
  task: Task;
  /** Absent for a task that no import has touched. */
  seen?: Seen | undefined;
  /** What the last import that still stands did to it, and as part of which change. */
  last?: { change: number; created: boolean } | undefined;
}

export function sumOf(value: unknown): number {
  return checksum(typeof value === "string" ? value : JSON.stringify(value));
}

/** Every workspace has a T-1, so our own ids count only together with their time of creation. */
export function keyOf({ source }: ImportPlan, { key, number, created_at }: Identity): string {
  return `${source}:${key}${number && created_at ? `@${created_at}` : ""}`;
}

interface Row {
  task: number;
  key: string;
  seen: string;
  before: string | null;
  change: number | null;
  undone_by: number | null;
}

/** Looks up a batch at once, as most imports match nothing. */
export function matcher(sql: Sql, plan: ImportPlan, rows: Identity[]) {
  const found = sql.all<Row>(
    `SELECT task, imports.key, seen, before, change, undone_by FROM json_each(?) AS keys
     CROSS JOIN imports ON imports.key = keys.value LEFT JOIN log ON seq = entry`,
    JSON.stringify(rows.map((row) => keyOf(plan, row))),
  );
  const byKey = new Map(found.map((row) => [row.key, row]));
  return (row: Identity): Match | undefined => {
    const earlier = byKey.get(keyOf(plan, row));
    return earlier ? importedMatch(sql, earlier) : ownMatch(sql, row);
  };
}

function importedMatch(sql: Sql, row: Row): Match | undefined {
  const task = loadTask(sql, row.task);
  // A task that someone deleted stays deleted. One that went with an undone import is made again.
  const undone =
    task?.deleted_at && sql.number("SELECT reverts FROM log WHERE seq = ?", task.last_entry);
  if (!task || undone) return undefined;
  if (row.undone_by !== null) return { task, seen: JSON.parse(row.before ?? row.seen) };
  const last = row.change === null ? undefined : { change: row.change, created: !row.before };
  return { task, seen: JSON.parse(row.seen), last };
}

/** A row of this workspace's own CSV export. */
function ownMatch(sql: Sql, { number, title, created_at }: Identity): Match | undefined {
  const task = number === undefined ? undefined : loadTask(sql, number);
  const same = created_at === undefined ? task?.title === title : task?.created_at === created_at;
  return task && same ? { task } : undefined;
}

/** Ids such as 1, 2, 3 are in every backlog. Mostly other titles under them mean another backlog. */
export function refuseStranger(sql: Sql, plan: ImportPlan, sample: Identity[]): void {
  const matchOf = matcher(sql, plan, sample);
  const pairs = sample.flatMap((row) => {
    const match = matchOf(row);
    return match?.seen ? { row, ...match } : [];
  });
  const retitled = pairs.filter(
    ({ row, task, seen }) => row.title !== task.title && sumOf(row.title) !== seen?.title,
  );
  const [first] = retitled;
  if (!first || retitled.length < 2 || retitled.length * 2 <= pairs.length) return;
  throw new Refusal(
    "ambiguous",
    `This file has the ids of an earlier import under other titles: ${quote(first.row.title)} would replace ${taskId(first.task.id)}, ${quote(first.task.title)}. If it is another backlog, name it with source, such as source=mobile. If it is the same one, send source=default.`,
  );
}

export function forgetImport(sql: Sql, task: number): void {
  sql.run("DELETE FROM imports WHERE task = ?", task);
}
