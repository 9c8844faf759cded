import { keyOf, taskRef } from "../../model/item.ts";
import { noteBorrowersFrom, noteLoansOf } from "../claims/lending.ts";
import { queueReopenings } from "../claims/updates.ts";
import type { Writing } from "../context.ts";
import { type EntryOfEach, recordEdits } from "../log.ts";
import { noticeOverride, overridableBy } from "../review/guard.ts";
import { followMove } from "../spec/task-changes.ts";
import { allOf, anyOf, type Clause, clause, IN_LIST } from "../sql.ts";
import { dependentsOf, parentsOfAll } from "./graph.ts";
import { inheritDown } from "./inheritance.ts";
import { tallyAll } from "./progress.ts";
import { blockDependents, freeDependents, refreshBlocked, refreshParents } from "./readiness.ts";
import { loadSummary, readyAt, requireTask, type Task, tasksPassing, titleKey } from "./task.ts";

// One edit of a parent can change thousands of tasks. Most of those are plain: nobody holds them, and no rule
// refuses the edit. For them, this file stores in a few statements just what `saveTask` would store for each.
// Any other task is handed to `saveOne`, in its turn.

type SaveOne = (task: Task) => void;

export function cancelAll(tx: Writing, ids: number[], saveOne: SaveOne): void {
  const breach = clause("review_rule NOT NULL");
  const isPlain = allOf(
    clause("claim IS NULL AND waiting_for IS NULL AND ask IS NULL AND rejections = 0"),
    clause("evidence = '[]' AND completed_by IS NULL"),
    isAllowed(tx, breach),
  );
  inRuns(tx, ids, isPlain, saveOne, (run) => {
    const fields = "json_object('status', json_array(status, 'cancelled'))";
    const assignments =
      "status = 'cancelled', open_title = NULL, open_due_at = NULL, first_for = NULL, first_until = NULL";
    storeEdits(tx, run, updateEntry(tx, run, fields, breach), clause(assignments));
    forgetQueueing(tx, run, "give_backs", "path_waits");
    for (const id of run) tx.change.unblocked.delete(id);
    freeDependents(tx, run);
    refreshParents(tx, parentsOfAll(tx.sql, run));
    noteLoansOf(tx, run);
  });
}

/** Makes cancelled tasks pending. They are plain if the change `cancellation` is the last that touched them. */
export function reopenAll(
  tx: Writing,
  ids: number[],
  cancellation: number,
  saveOne: SaveOne,
): void {
  const isPlain = clause(
    `(SELECT change = ? AND detail ->> '$.fields.status[0]' != 'waiting' FROM log WHERE seq = last_entry)`,
    cancellation,
  );
  inRuns(tx, ids, isPlain, saveOne, (run) => {
    const fields = "json_object('status', json_array(status, 'pending'))";
    const assignments = clause("status = 'pending', open_due_at = due_at");
    storeEdits(tx, run, updateEntry(tx, run, fields), assignments);
    keyTitles(tx, run);
    blockDependents(tx, run);
    refreshParents(tx, parentsOfAll(tx.sql, run));
    noteLoansOf(tx, run);
    queueReopenings(tx, run);
  });
}

/** The keys of this many of the longest titles fit in one bound value. */
const TITLES_AT_ONCE = 200;

/** Lets tasks that are open again be found by their titles. */
function keyTitles({ sql }: Writing, ids: number[]): void {
  for (let start = 0; start < ids.length; start += TITLES_AT_ONCE) {
    const tasks = sql.all<Pick<Task, "id" | "title">>(
      `SELECT id, title FROM tasks WHERE id ${IN_LIST}`,
      JSON.stringify(ids.slice(start, start + TITLES_AT_ONCE)),
    );
    sql.run(
      "UPDATE tasks SET open_title = value ->> 1 FROM json_each(?) WHERE tasks.id = value ->> 0",
      JSON.stringify(tasks.map(({ id, title }) => [id, titleKey(title)])),
    );
  }
}

/** Gives some subtasks of one parent another. The caller knows that this makes no cycle. */
export function moveAll(
  tx: Writing,
  ids: number[],
  { from, to }: Record<"from" | "to", number | null>,
  saveOne: SaveOne,
): void {
  if (ids.length === 0) return;
  const { sql, change } = tx;
  const parent = loadSummary(sql, to);
  // The rules' names sort by their strictness.
  const breach = clause(
    "max(ifnull(review, ''), ?) < ifnull(review_rule, '')",
    parent?.review_rule ?? "",
  );
  const isPlain = allOf(clause("claim IS NULL"), isAllowed(tx, breach));
  inRuns(tx, ids, isPlain, saveOne, (run) => {
    const alreadyUnblocked = run.filter((id) => change.unblocked.has(id));
    noteBorrowersFrom(tx, run);
    const fields = `json_object('parent_id', json_array(parent_id, ${to}))`;
    storeEdits(tx, run, updateEntry(tx, run, fields, breach), clause(`parent_id = ${to}`));
    refreshBlocked(tx, run);
    refreshParents(tx, [from, to]);
    inheritDown(tx, run, parent);
    noteLoansOf(tx, run);
    followMove(tx, run, from, to);
    // A task that is ready because of an edit to itself does not count as unblocked.
    for (const id of run) change.unblocked.delete(id);
    for (const id of tasksPassing(sql, alreadyUnblocked, readyAt(tx.now))) change.unblocked.add(id);
  });
}

/** Takes a task out of the blockers of its dependents. Those that are then ready count as unblocked. */
export function dropBlocker(tx: Writing, blocker: Task, saveOne: SaveOne): void {
  const { sql } = tx;
  const ids = dependentsOf(sql, blocker.id);
  const isPlain = clause(blocker.review_rule ? "FALSE" : "claim IS NULL");
  inRuns(tx, ids, isPlain, saveOne, (run) => {
    const others = `(SELECT json_group_array(value) FROM json_each(blocked_by) WHERE value != ${blocker.id})`;
    const fields = `json_object('blocked_by', json_array(json(blocked_by), json(${others})))`;
    storeEdits(tx, run, updateEntry(tx, run, fields), clause(`blocked_by = ${others}`));
    sql.run(
      `DELETE FROM blockers WHERE blocker = ? AND task ${IN_LIST}`,
      blocker.id,
      JSON.stringify(run),
    );
    refreshBlocked(tx, run);
    tx.change.borrowers.add(blocker.id);
  });
}

/** Gives some tasks a blocker that they lack. The caller knows that they have room, and that this makes no cycle. */
export function addBlocker(tx: Writing, ids: number[], blocker: number, saveOne: SaveOne): void {
  // Whoever holds a task, or one below it, is to be told.
  const isPlain = clause(
    "claim IS NULL AND NOT EXISTS (SELECT 1 FROM tasks AS subtask WHERE subtask.parent_id = tasks.id)",
  );
  inRuns(tx, ids, isPlain, saveOne, (run) => {
    const all = `json_insert(blocked_by, '$[#]', ${blocker})`;
    const fields = `json_object('blocked_by', json_array(json(blocked_by), ${all}))`;
    storeEdits(tx, run, updateEntry(tx, run, fields), clause(`blocked_by = ${all}`));
    tx.sql.run(
      "INSERT INTO blockers SELECT ?, value FROM json_each(?)",
      blocker,
      JSON.stringify(run),
    );
    refreshBlocked(tx, run);
    tx.change.borrowers.add(blocker);
  });
}

/** Reverses the creation of tasks that have not been edited since, and that only each other link to. */
export function trashUntouched(tx: Writing, ids: number[]): void {
  const { sql } = tx;
  const parents = parentsOfAll(sql, ids);
  noteLoansOf(tx, ids);
  sql.run(
    `DELETE FROM blockers WHERE (blocker, task) IN (
       SELECT value, tasks.id FROM tasks NOT INDEXED, json_each(blocked_by) WHERE tasks.id ${IN_LIST})`,
    JSON.stringify(ids),
  );
  const detail = clause(`CASE
    WHEN parent_id IS NULL AND blocked_by = '[]' THEN '{}'
    WHEN blocked_by = '[]' THEN json_object('fields', json_object(${LOST_PARENT}))
    WHEN parent_id IS NULL THEN json_object('fields', json_object(${LOST_BLOCKERS}))
    ELSE json_object('fields', json_object(${LOST_PARENT}, ${LOST_BLOCKERS})) END`);
  const assignments = clause(
    `deleted_at = ?, parent_id = NULL, blocked_by = '[]', blocked = 0, project = NULL, not_before = NULL,
     open_title = NULL, open_due_at = NULL`,
    tx.now,
  );
  storeEdits(tx, ids, { action: "deleted", detail, revertsLast: true }, assignments);
  forgetQueueing(tx, ids, "path_waits");
  for (const id of ids) tx.change.unblocked.delete(id);
  refreshParents(tx, parents);
}

const LOST_PARENT = "'parent_id', json_array(parent_id, NULL)";
const LOST_BLOCKERS = "'blocked_by', json_array(json(blocked_by), json_array())";

/** Goes through tasks in order, and takes each run of plain ones together. */
function inRuns(
  { sql }: Writing,
  ids: number[],
  isPlain: Clause,
  saveOne: SaveOne,
  saveRun: (ids: number[]) => void,
): void {
  const plain = new Set(tasksPassing(sql, ids, isPlain));
  let run: number[] = [];
  for (const id of ids) {
    if (plain.has(id)) {
      run.push(id);
      continue;
    }
    if (run.length > 0) saveRun(run);
    run = [];
    saveOne(requireTask(sql, id));
  }
  if (run.length > 0) saveRun(run);
}

/** `breach` tests for the tasks whose review the edit would get round. */
function isAllowed(tx: Writing, breach: Clause): Clause {
  return anyOf(clause(`NOT (${breach.sql})`, ...breach.values), overridableBy(tx));
}

function updateEntry(
  tx: Writing,
  ids: number[],
  fields: string,
  breach = clause("FALSE"),
): EntryOfEach {
  if (tasksPassing(tx.sql, ids, breach).length > 0) noticeOverride(tx);
  const detail = `iif(${breach.sql},
    json_object('fields', ${fields}, 'overrode_review', json('true')), json_object('fields', ${fields}))`;
  return { action: "updated", detail: clause(detail, ...breach.values) };
}

/** Stores the next version of each task, with its entry in the log and its effect on progress. */
function storeEdits(tx: Writing, ids: number[], entry: EntryOfEach, assignments: Clause): void {
  tallyAll(tx, ids, -1);
  const first = recordEdits(tx, ids, entry);
  tx.sql.run(
    `UPDATE tasks SET ${assignments.sql}, version = version + 1, updated_at = ?, last_entry = ? + place
     FROM (SELECT key AS place, value AS edited FROM json_each(?)) WHERE id = edited`,
    ...assignments.values,
    tx.now,
    first,
    JSON.stringify(ids),
  );
  tallyAll(tx, ids, 1);
  for (const id of ids) tx.change.touched.add(keyOf(taskRef(id)));
  tx.change.offersWork = true;
}

function forgetQueueing({ sql }: Writing, ids: number[], ...tables: string[]): void {
  for (const table of tables)
    sql.run(`DELETE FROM ${table} WHERE task ${IN_LIST}`, JSON.stringify(ids));
}
