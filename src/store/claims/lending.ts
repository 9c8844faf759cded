import type { Writing } from "../context.ts";
import { clause, IN_LIST, type Sql } from "../sql.ts";
import { atOrBelow, subtasksOf, subtasksOfAll } from "../tasks/graph.ts";
import { IS_OPEN, isActive, loadSummary, type TaskSummary, tasksPassing } from "../tasks/task.ts";

// An open project, and each open task in a project, lends its priority to all that is under it or blocks
// it, and those lend it on. Each task stores the highest that reaches it, so that a claim reads one index
// entry. A write notes whose may have changed, and works them out at its end.

/** The priority that a task lends: its own if it is a lender, or what it is lent if that is higher. */
export function offerOf(task: TaskSummary | undefined): number {
  if (!task) return 0;
  const lends = isActive(task) && (task.is_project || task.project !== null);
  return Math.max(task.lent, lends ? task.priority : 0);
}

const IS_ACTIVE = `${IS_OPEN} AND deleted_at IS NULL`;
/** The priority that a task lends of its own accord. */
const OWN_OFFER = `iif(${IS_ACTIVE} AND (is_project OR project NOT NULL), priority, 0)`;
/** `offerOf`, in SQL. */
const OFFER = `max(lent, ${OWN_OFFER})`;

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
      for (const id of openBlockersOver(tx.sql, task)) borrowers.add(id);
  }
  if (isRelinked || (before && isActive(before) !== isActive(after))) borrowers.add(after.id);

  const toSubtasks = { was: offerOf(before), is: offerOf(after) };
  for (const id of affected(tx.sql, toSubtasks, () => subtasksOf(tx.sql, after.id)))
    borrowers.add(id);
  const toBlockers = { was: offerToBlockers(before), is: offerToBlockers(after) };
  for (const id of affected(tx.sql, toBlockers, () => openBlockersOver(tx.sql, after)))
    borrowers.add(id);
}

/** Notes all that borrow from some tasks, whose offers may have changed. */
export function noteBorrowersFrom({ sql, change }: Writing, ids: number[]): void {
  for (const id of subtasksOfAll(sql, ids)) change.borrowers.add(id);
  for (const id of openBlockersOverAll(sql, ids)) change.borrowers.add(id);
}

/** Notes some tasks that are edited together, and all that borrow from them. */
export function noteLoansOf(tx: Writing, ids: number[]): void {
  for (const id of ids) tx.change.borrowers.add(id);
  noteBorrowersFrom(tx, ids);
}

interface OfferChange {
  was: number;
  is: number;
}

/** A changed offer matters only to a borrower that has less than it is now, or no more than it was. */
function affected(sql: Sql, { was, is }: OfferChange, borrowers: () => number[]): number[] {
  if (was === is) return [];
  const test = is > was ? clause("lent < ?", is) : clause("lent <= ?", was);
  return tasksPassing(sql, borrowers(), test);
}

const BLOCKERS_OVER = `
  WITH RECURSIVE line(parent, blockers) AS (
    SELECT ?, ?
    UNION ALL SELECT parent_id, blocked_by FROM line CROSS JOIN tasks ON id = parent WHERE blocked
  ) SELECT tasks.id FROM line, json_each(blockers) CROSS JOIN tasks ON tasks.id = value WHERE ${IS_OPEN}`;

/** The open blockers of a task and of its ancestors. */
function openBlockersOver(sql: Sql, task: TaskSummary): number[] {
  if (task.parent_id === null && task.blocked_by.length === 0) return [];
  return sql.column<number>(BLOCKERS_OVER, task.parent_id, JSON.stringify(task.blocked_by));
}

const BLOCKERS_OVER_ALL = `
  WITH RECURSIVE line(parent, blockers) AS (
    SELECT parent_id, blocked_by FROM tasks NOT INDEXED WHERE id ${IN_LIST} AND blocked
    UNION SELECT parent_id, blocked_by FROM line CROSS JOIN tasks ON id = parent WHERE blocked
  ) SELECT DISTINCT tasks.id FROM line, json_each(blockers) CROSS JOIN tasks ON tasks.id = value WHERE ${IS_OPEN}`;

function openBlockersOverAll(sql: Sql, ids: number[]): number[] {
  return ids.length === 0 ? [] : sql.column<number>(BLOCKERS_OVER_ALL, JSON.stringify(ids));
}

/** Works out the lent priority of the tasks that were noted, and of those that they lend it on to. */
export function settleLoans({ sql, change }: Writing): void {
  let stale = [...change.borrowers];
  if (stale.length === 0) return;
  // A new set, as a write that is rolled back goes on with the original.
  change.borrowers = new Set();
  const hasProjects = sql.first("SELECT 1 FROM tasks WHERE is_project LIMIT 1") !== undefined;
  if (!hasProjects && tasksPassing(sql, stale, clause("lent > 0")).length === 0) return;

  // This ends, as no task waits for itself.
  while (stale.length > 0) {
    const changed = parentsFirst(sql, stale)
      .flatMap((ids) => lendDown(sql, ids))
      .filter(({ isOpen }) => isOpen);
    // Blockers are found by climbing, so all that changed alike, at whatever depth, share one climb.
    const alike = Map.groupBy(changed, ({ was, is }) => `${was} ${is}`);
    stale = [...alike.values()].flatMap((changes) => {
      const ids = changes.flatMap((each) => each.ids);
      return changes[0] ? affected(sql, changes[0], () => openBlockersOverAll(sql, ids)) : [];
    });
  }
}

/** Subtasks that were settled beside their parent would take its earlier offer, and be written twice. */
function parentsFirst(sql: Sql, ids: number[]): number[][] {
  if (ids.length === 1) return [ids];
  const parents = new Set(tasksPassing(sql, ids, clause("has_subtasks")));
  return [[...parents], ids.filter((id) => !parents.has(id))];
}

/** Tasks whose lent priority comes out the same. */
interface Borrowers {
  /** As JSON. */
  ids: string;
  lent: number;
  own_offer: number;
  is_open: number;
  /** The highest offer of their parents, and of the open tasks that they block. */
  nearest_offer: number;
  /** The tasks that they block and that have subtasks, as JSON. */
  blocked_parents: string;
}

const BORROWERS = `
  SELECT json_group_array(id) AS ids, lent, own_offer, is_open, nearest_offer, blocked_parents FROM (
    SELECT id, lent, ${OWN_OFFER} AS own_offer, ${IS_ACTIVE} AS is_open,
      max(
        ifnull((SELECT ${OFFER} FROM tasks WHERE id = borrower.parent_id), 0),
        ifnull(iif(${IS_ACTIVE}, (
          SELECT max(${OFFER}) FROM blockers CROSS JOIN tasks ON id = task WHERE blocker = borrower.id AND ${IS_OPEN}
        ), 0), 0)
      ) AS nearest_offer,
      iif(${IS_ACTIVE}, (
        SELECT json_group_array(task) FROM blockers
        WHERE blocker = borrower.id AND EXISTS (SELECT 1 FROM tasks WHERE parent_id = task)
      ), '[]') AS blocked_parents
    FROM tasks AS borrower NOT INDEXED WHERE id ${IN_LIST}
  ) GROUP BY lent, own_offer, is_open, nearest_offer, blocked_parents`;

/** The highest offer of the open tasks at or below some. */
const OFFER_BELOW = `SELECT max(${OFFER}) FROM tasks NOT INDEXED
  WHERE id IN (${atOrBelow("SELECT value FROM json_each(?)")}) AND ${IS_OPEN}`;

/** Stores the lent priority of some tasks, and then of those below them, a level at a time. Returns the offers that changed. */
function lendDown(sql: Sql, ids: number[]) {
  const changes: (OfferChange & { ids: number[]; isOpen: boolean })[] = [];
  for (let stale = ids; stale.length > 0; ) {
    const changed = sql.all<Borrowers>(BORROWERS, JSON.stringify(stale)).flatMap((group) => {
      const { nearest_offer, blocked_parents, own_offer } = group;
      const fromBelow = blocked_parents === "[]" ? 0 : sql.number(OFFER_BELOW, blocked_parents);
      const lent = Math.max(nearest_offer, fromBelow);
      if (lent === group.lent) return [];
      sql.run(`UPDATE tasks SET lent = ? WHERE id ${IN_LIST}`, lent, group.ids);
      const offer = { was: Math.max(group.lent, own_offer), is: Math.max(lent, own_offer) };
      return { ...offer, ids: JSON.parse(group.ids), isOpen: group.is_open === 1 };
    });
    stale = changed.flatMap((each) => affected(sql, each, () => subtasksOfAll(sql, each.ids)));
    for (const each of changed) changes.push(each);
  }
  return changes;
}

/** Notes the loans of every project, after a restore. */
export function followAllLoans(tx: Writing): void {
  for (const id of tx.sql.column<number>("SELECT id FROM tasks WHERE is_project")) {
    const project = loadSummary(tx.sql, id);
    if (project) followLoans(tx, undefined, project);
  }
}
