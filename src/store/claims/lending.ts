import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { atOrBelow } from "../tasks/graph.ts";
import { IS_OPEN, isActive, loadSummary, type TaskSummary } from "../tasks/task.ts";

// An open project, and each open task in a project, lends its priority to all that is under it or blocks
// it, and those lend it on. Each task stores the highest that reaches it, so that a claim reads one index
// entry. A write notes whose may have changed, and works them out at its end.

/** The priority that a task lends: its own if it is a lender, or what it is lent if that is higher. */
export function offerOf(task: TaskSummary | undefined): number {
  if (!task) return 0;
  const lends = isActive(task) && (task.is_project || task.project !== null);
  return Math.max(task.lent, lends ? task.priority : 0);
}

/** `offerOf` an open task, in SQL. */
const OFFER = "max(lent, iif(is_project OR project NOT NULL, priority, 0))";

/** A closed task waits for nothing, so it passes priority on only to what is under it. */
function offerToBlockers(task: TaskSummary | undefined): number {
  return isActive(task) ? offerOf(task) : 0;
}

/** Notes whose lent priority may differ now that a task is stored. */
export function followLoans(
  tx: Writing,
  before: TaskSummary | undefined,
  after: TaskSummary,
): void {
  const { borrowers } = tx.change;
  const isRelinked = before
    ? before.parent_id !== after.parent_id || `${before.blocked_by}` !== `${after.blocked_by}`
    : Boolean(after.referenced);
  if (isRelinked) {
    // All that is under the task now waits for other blockers too.
    for (const task of before ? [before, after] : [after])
      for (const { id } of openBlockersOver(tx.sql, task)) borrowers.add(id);
  }
  if (isRelinked || (before && isActive(before) !== isActive(after))) borrowers.add(after.id);

  passOn(tx, offerOf(before), offerOf(after), () =>
    tx.sql.all<Borrower>("SELECT id, lent FROM tasks WHERE parent_id = ?", after.id),
  );
  passOn(tx, offerToBlockers(before), offerToBlockers(after), () =>
    openBlockersOver(tx.sql, after),
  );
}

type Borrower = Pick<TaskSummary, "id" | "lent">;

/** A changed offer matters only to a borrower that has less than it is now, or no more than it was. */
function passOn(tx: Writing, was: number, is: number, borrowersOf: () => Borrower[]): void {
  if (was === is) return;
  for (const { id, lent } of borrowersOf()) {
    if (is > was ? lent < is : lent <= was) tx.change.borrowers.add(id);
  }
}

const BLOCKERS_OVER = `
  WITH RECURSIVE line(parent, blockers) AS (
    SELECT ?, ?
    UNION ALL SELECT parent_id, blocked_by FROM line CROSS JOIN tasks ON id = parent WHERE blocked
  ) SELECT tasks.id, lent FROM line, json_each(blockers) CROSS JOIN tasks ON tasks.id = value WHERE ${IS_OPEN}`;

/** The open blockers of a task and of its ancestors. */
function openBlockersOver(sql: Sql, task: TaskSummary): Borrower[] {
  if (task.parent_id === null && task.blocked_by.length === 0) return [];
  return sql.all<Borrower>(BLOCKERS_OVER, task.parent_id, JSON.stringify(task.blocked_by));
}

/** The highest offer of the open tasks that one blocks, and of those under them. */
const AWAITED_BY = `SELECT max(${OFFER}) FROM tasks NOT INDEXED
  WHERE id IN (${atOrBelow("SELECT task FROM blockers WHERE blocker = ?")}) AND ${IS_OPEN}`;

/** Works out the lent priority of the tasks that were noted, and of those that they lend it on to. */
export function settleLoans(tx: Writing): void {
  const { sql, change } = tx;
  if (change.borrowers.size === 0) return;
  // A copy, as a write that is rolled back goes on with the original.
  change.borrowers = new Set(change.borrowers);
  const hasProjects = sql.first("SELECT 1 FROM tasks WHERE is_project LIMIT 1") !== undefined;

  // The set grows as it is walked. That ends, as no task waits for itself.
  for (const id of change.borrowers) {
    change.borrowers.delete(id);
    const task = loadSummary(sql, id);
    if (!task) continue;
    const lent = hasProjects ? lentTo(sql, task) : 0;
    if (lent === task.lent) continue;
    sql.run("UPDATE tasks SET lent = ? WHERE id = ?", lent, id);
    followLoans(tx, task, { ...task, lent });
  }
}

function lentTo(sql: Sql, task: TaskSummary): number {
  const fromAbove = offerOf(loadSummary(sql, task.parent_id));
  return Math.max(fromAbove, isActive(task) ? sql.number(AWAITED_BY, task.id) : 0);
}

/** Notes the loans of every project, after a restore. */
export function followAllLoans(tx: Writing): void {
  for (const id of tx.sql.column<number>("SELECT id FROM tasks WHERE is_project")) {
    const project = loadSummary(tx.sql, id);
    if (project) followLoans(tx, undefined, project);
  }
}
