import {
  type ImportedTask,
  type ImportPlan,
  type Retitling,
  type RowIdentity,
  titleKeyOf,
} from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import type { Sql } from "../sql.ts";
import { loadTask, type Task } from "../tasks/task.ts";
import {
  checksumOf,
  type ImportRecord,
  importKeyOf,
  knownKeys,
  recordsWithKey,
} from "./import-records.ts";
import { isExact, OwnSheet } from "./own-sheet.ts";

// A row with an id is the task that was imported from the same source under that id. A row without one
// is the imported task with exactly its title and parent. When a file with no named source would
// retitle most of the tasks that it matches, the caller is asked.

export interface Match {
  task: Task;
  /** Absent for a task of our own sheet that no import has touched. */
  record?: ImportRecord | undefined;
}

/** The fields that tell apart several tasks of one title and parent. */
type Compared = "description" | "assignee" | "due" | "status";
type Warn = (message: string) => void;

/** How many tasks of one title are looked through, beyond one for each row of the batch. */
const SPARE_RECORDS = 1000;
const NO_PARENT = checksumOf(null);

/** Matches each row of a batch to the task that it stands for. No task is matched twice. */
export class Matcher {
  readonly ownSheet: OwnSheet;
  readonly #sql: Sql;
  readonly #plan: ImportPlan;
  readonly #knownKeys: Set<string>;
  /** For each key that was looked up, the records that no row has matched yet. */
  readonly #unmatched = new Map<string, ImportRecord[]>();
  readonly #matchedBefore: number[];
  readonly #mostRecords: number;

  constructor(
    sql: Sql,
    plan: ImportPlan,
    rows: RowIdentity[],
    earlierBatches: { isOwnSheet?: boolean | undefined; matched?: number[] },
  ) {
    const keys = rows.map((row) => importKeyOf(plan, row).key);
    this.ownSheet = new OwnSheet(sql, plan, rows, earlierBatches.isOwnSheet);
    this.#sql = sql;
    this.#plan = plan;
    this.#knownKeys = knownKeys(sql, keys);
    this.#matchedBefore = earlierBatches.matched ?? [];
    this.#mostRecords = rows.length + SPARE_RECORDS;
  }

  /** `parent` is undefined where the file does not say. */
  find(row: ImportedTask, parent: number | null | undefined, warn: Warn): Match | undefined {
    return titleKeyOf(row.key) ? this.#findByTitle(row, parent, warn) : this.findById(row, warn);
  }

  findById(row: RowIdentity, warn: Warn): Match | undefined {
    const { key, origin } = importKeyOf(this.#plan, row);
    const records = this.#recordsFor(key, []);
    const sameOrigin = records.findLast((record) => record.origin === origin);
    if (sameOrigin && origin) return this.#take(records, sameOrigin);

    const ownTask = this.ownSheet.taskOf(row);
    if (ownTask) return { task: ownTask, record: records.find(({ task }) => task === ownTask.id) };

    const candidates = records.filter(
      (record) => !record.own && mayShareOrigin(row, origin, record),
    );
    const sameTitle = candidates.find(({ seen }) => seen.title === checksumOf(row.title));
    const record = sameOrigin ?? sameTitle ?? candidates[0];
    if (record) return this.#take(records, record);

    const lookAlike = this.ownSheet.lookAlikeOf(row);
    if (lookAlike) warn(possibleDuplicateWarning(lookAlike, "id"));
    return undefined;
  }

  #findByTitle(row: ImportedTask, parent: number | null | undefined, warn: Warn) {
    const records = this.#recordsFor(importKeyOf(this.#plan, row).key, this.#matchedBefore);
    const [first] = records;
    if (!first) return undefined;

    const parentSum = parent === undefined ? undefined : checksumOf(parent);
    const siblings = records.filter(({ seen }) => (parentSum ?? seen.parent_id) === seen.parent_id);
    // A title that only one task and one row have may gain a parent, or lose it.
    const mayMove = parentSum === NO_PARENT || hasNoParent(first);
    if (records.length === 1 && !row.repeats && mayMove) return this.#take(records, first);

    const isOnlyOne = siblings.length === 1 && row.repeats !== "title and parent";
    if (isOnlyOne) return this.#take(records, siblings[0]);

    // Format 1 had no projects, and put into descriptions what now has fields of its own.
    const fromFormat1 = [...siblings, ...records.filter(hasNoParent)].filter(isFromFormat1);
    const agrees = (...fields: Compared[]) => agreement(this.#plan, row, fields);
    const record =
      siblings.find(agrees("description", "assignee", "due", "status")) ??
      siblings.find(agrees("description", "assignee", "due")) ??
      fromFormat1.find(agrees("assignee", "due"));
    if (record) return this.#take(records, record);
    warn(possibleDuplicateWarning(first.task, "title"));
    return undefined;
  }

  #recordsFor(key: string, except: number[]): ImportRecord[] {
    if (!this.#knownKeys.has(key)) return [];
    const records =
      this.#unmatched.get(key) ?? recordsWithKey(this.#sql, key, except, this.#mostRecords);
    this.#unmatched.set(key, records);
    return records;
  }

  #take(unmatched: ImportRecord[], record: ImportRecord | undefined): Match | undefined {
    if (!record) return undefined;
    unmatched.splice(unmatched.indexOf(record), 1);
    const task = loadTask(this.#sql, record.task);
    return task && { task, record };
  }
}

/** The origin of a T-1 is its time of creation, which counts only if no spreadsheet has rewritten it. */
function mayShareOrigin(row: RowIdentity, origin: string | null, record: ImportRecord): boolean {
  if (!origin || !record.origin) return true;
  return row.number !== undefined && !(isExact(Number(origin)) && isExact(Number(record.origin)));
}

function hasNoParent({ seen }: ImportRecord): boolean {
  return seen.parent_id === NO_PARENT;
}

function isFromFormat1({ seen }: ImportRecord): boolean {
  return seen.is_project === undefined;
}

/** Tests whether an earlier file had these fields as the row has them, as far as this file has them. */
function agreement({ absent }: ImportPlan, row: ImportedTask, fields: Compared[]) {
  // Without a column for it, the description holds the row's other columns.
  const stated = fields.filter(
    (name) => !absent.includes(name) || (name === "description" && row.description !== ""),
  );
  const sums = stated.map((name) => ({ name, sum: checksumOf(row[name]) }));
  return ({ seen }: ImportRecord) =>
    sums.every(
      ({ name, sum }) => seen[name] === sum || (name === "description" && seen.row_text === sum),
    );
}

function possibleDuplicateWarning(task: number, shared: "id" | "title"): string {
  return `The row has the ${shared} of ${taskId(task)}, but may be another task, so it was added. If they are the same, delete one.`;
}

/** Counts the rows that match an earlier import by their ids, and those that would retitle their task. */
export function countRetitling(sql: Sql, plan: ImportPlan, rows: RowIdentity[]): Retitling {
  const matcher = new Matcher(sql, plan, rows, {});
  const count: Retitling = { matched: 0, retitled: 0 };
  for (const row of rows) {
    const { task, record } = matcher.findById(row, () => {}) ?? {};
    // This workspace's own sheet says where it is from.
    if (!task || !record || matcher.ownSheet.taskOf(row)) continue;
    count.matched++;
    if (row.title === task.title || checksumOf(row.title) === record.seen.title) continue;
    count.retitled++;
    count.example ??= { id: taskId(task.id), from: task.title, to: row.title };
  }
  return count;
}
