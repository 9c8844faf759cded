import { strictness } from "../../model/task.ts";
import { resolveMoment } from "../../model/time.ts";
import { noteLoansOf, offerOf } from "../claims/lending.ts";
import type { Writing } from "../context.ts";
import { guardWeakerRule } from "../review/guard.ts";
import { IN_LIST, type Sql } from "../sql.ts";
import { subtasksOf, subtasksOfAll } from "./graph.ts";
import { noteReadiness } from "./readiness.ts";
import { isScheduled, loadSummary, readyAt, type TaskSummary, tasksPassing } from "./task.ts";

// A task stores what it takes from its ancestors: its project, its rule for review, and the time before which it may not start.

const INHERITED_NAMES = ["project", "review_rule", "not_before"] as const;
type Inherited = Pick<TaskSummary, (typeof INHERITED_NAMES)[number]>;
/** As much of a task as decides what its subtasks inherit. */
type Ancestor = Inherited & Pick<TaskSummary, "id" | "is_project">;

export function inherited(
  { now, settings }: Writing,
  { start, review }: Pick<TaskSummary, "start" | "review">,
  parent: Ancestor | undefined,
): Inherited {
  const own = start === null ? 0 : resolveMoment(start, now, settings.timezone);
  const latest = Math.max(own, parent?.not_before ?? 0);
  const above = parent?.review_rule ?? null;
  return {
    project: projectBelow(parent),
    review_rule: strictness(review) > strictness(above) ? review : above,
    not_before: latest > now ? latest : null,
  };
}

/** What a new task takes from its parent. Its lent priority is right unless it blocks something. */
export function inheritedAtFirst(
  tx: Writing,
  task: Pick<TaskSummary, "start" | "review">,
  parent: TaskSummary | undefined,
) {
  return { ...inherited(tx, task, parent), lent: offerOf(parent) };
}

/** What a task that is being edited inherits now. In the trash it keeps its rule, so that it cannot come back with less. */
export function inheritedAfter(
  tx: Writing,
  before: TaskSummary,
  task: TaskSummary,
): Partial<Inherited> {
  const causes = ["parent_id", "start", "review", "deleted_at"] as const;
  if (causes.every((name) => task[name] === before[name])) return {};
  const fresh = inherited(tx, task, loadSummary(tx.sql, task.parent_id));
  const isInTrash = task.deleted_at !== null && task.purged_at === null;
  return isInTrash ? { ...fresh, review_rule: before.review_rule } : fresh;
}

/** The project of a task's subtasks. */
function projectBelow(task: Ancestor | undefined): number | null {
  return task?.is_project ? task.id : (task?.project ?? null);
}

/** Brings up to date all that is under a task which was just stored. */
export function handDown(tx: Writing, before: TaskSummary | undefined, after: TaskSummary): void {
  if (handsDownOtherwise(before, after)) inheritDown(tx, subtasksOf(tx.sql, after.id), after);
}

function handsDownOtherwise(before: Ancestor | undefined, after: Ancestor): boolean {
  return (
    projectBelow(before) !== projectBelow(after) ||
    (before?.review_rule ?? null) !== after.review_rule ||
    (before?.not_before ?? null) !== after.not_before
  );
}

/** Tasks that inherit the same, and hand down the same. `id` is any one of them. */
type Group = Ancestor & Pick<TaskSummary, "start" | "review" | "deleted_at"> & { ids: number[] };

function groupsOf(sql: Sql, ids: number[]): Group[] {
  if (ids.length === 0) return [];
  const alike = "start, review, deleted_at, project, review_rule, not_before";
  const rows = sql.all<Omit<Group, "ids" | "is_project"> & { ids: string; is_project: number }>(
    `SELECT id, is_project, ${alike}, json_group_array(id) AS ids FROM tasks NOT INDEXED
     WHERE id ${IN_LIST} GROUP BY ${alike}, iif(is_project, id, 0)`,
    JSON.stringify(ids),
  );
  return rows.map((row) => ({
    ...row,
    is_project: row.is_project === 1,
    ids: JSON.parse(row.ids),
  }));
}

/** Brings up to date some subtasks of one parent, and all below them. Their versions do not change: nobody edited them. */
export function inheritDown(tx: Writing, ids: number[], top: TaskSummary | undefined): void {
  const stale: { ids: number[]; parent: Ancestor | undefined }[] = [{ ids, parent: top }];
  const lenders: number[][] = [];
  // The list grows as it is walked: no recursion, as plans can be deep.
  for (const { ids, parent } of stale) {
    for (const group of groupsOf(tx.sql, ids)) {
      const updated = inherit(tx, group, parent, offerOf(top));
      if (joinsOrLeavesProjects(group, updated)) lenders.push(group.ids);
      if (handsDownOtherwise(group, updated))
        stale.push({ ids: subtasksOfAll(tx.sql, group.ids), parent: updated });
    }
  }
  noteLoansOf(tx, lenders.flat());
}

function joinsOrLeavesProjects(before: Inherited, after: Inherited): boolean {
  return (before.project === null) !== (after.project === null);
}

/** `offer` is the priority that is lent from above. */
function inherit(tx: Writing, group: Group, parent: Ancestor | undefined, offer: number): Group {
  const { sql, now } = tx;
  const fresh = inherited(tx, group, parent);
  if (group.deleted_at !== null) fresh.review_rule = group.review_rule;
  // SQLite rewrites the indexes of every column that it is given.
  const changed = INHERITED_NAMES.filter((name) => fresh[name] !== group[name]);
  if (changed.length === 0) return group;
  if (strictness(fresh.review_rule) < strictness(group.review_rule)) guardWeakerRule(tx, group.ids);

  const startsOrStops = isScheduled(group, now) !== isScheduled(fresh, now);
  const ready = () => (startsOrStops ? tasksPassing(sql, group.ids, readyAt(now)) : []);
  const wereReady = ready();
  const assignments = changed.map((name) => `${name} = ?`);
  // lending.ts works this out later. It mostly finds this guess right, and then rewrites no row.
  if (joinsOrLeavesProjects(group, fresh))
    assignments.push(`lent = ${fresh.project === null ? 0 : offer}`);
  sql.run(
    `UPDATE tasks SET ${assignments} WHERE id ${IN_LIST}`,
    ...changed.map((name) => fresh[name]),
    JSON.stringify(group.ids),
  );
  noteReadiness(tx, [...wereReady, ...ready()]);
  tx.change.offersWork = true;
  return { ...group, ...fresh };
}

/** Works it all out again, after a restore or a change of time zone. */
export function inheritAll(tx: Writing): void {
  const { sql } = tx;
  const query =
    "SELECT id, parent_id FROM tasks WHERE is_project OR start NOT NULL OR review NOT NULL";
  for (const { id, parent_id } of sql.all<Pick<TaskSummary, "id" | "parent_id">>(query)) {
    inheritDown(tx, [id], loadSummary(sql, parent_id));
    const subtasks = subtasksOf(sql, id);
    if (subtasks.length > 0) inheritDown(tx, subtasks, loadSummary(sql, id));
  }
}

/** One claim moves no more tasks into the queue. */
const MOST_RELEASED = 1000;

/** Moves tasks whose start has come into the queue. Reads and claims compare the time, and need no such write. */
export function releaseStarted({ sql, now }: Writing): void {
  sql.run(
    `UPDATE tasks SET not_before = NULL WHERE id IN (SELECT id FROM tasks WHERE not_before <= ? LIMIT ${MOST_RELEASED})`,
    now,
  );
}
