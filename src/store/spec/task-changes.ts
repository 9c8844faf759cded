import type { Writing } from "../context.ts";
import type { Detail } from "../log.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { atOrBelow } from "../tasks/graph.ts";
import { specLinks } from "../tasks/links.ts";
import { isSubmitted, type Task } from "../tasks/task.ts";
import { anchorOf, linkedText, outlineReader } from "./anchors.ts";
import {
  clearDrift,
  IS_WATCHING,
  OWN_PARTS,
  recordDrift,
  recordUnknownDrift,
  removeDrift,
  textOfPart,
  type Watcher,
} from "./drift.ts";
// What a write to a task means for its own spec, and for that of the tasks below it.

export function followTask(
  tx: Writing,
  before: Task,
  task: Task,
  changed: NonNullable<Detail["fields"]>,
): void {
  const { sql } = tx;
  // A reviewer's claim begins with what has changed since the submission.
  const isNewClaim = task.claim !== null && task.claim !== before.claim && !isSubmitted(task);
  const completesOrReopens = (task.status === "completed") !== (before.status === "completed");
  // Drift outlives a claim that is given up, or its holder could let go of the task and then complete it.
  if (isNewClaim || completesOrReopens || task.purged_at) clearDrift(sql, task.id);
  if (completesOrReopens && tx.reverts) restoreOutdated(sql, task);

  for (const part of task.claim !== null || isSubmitted(task) ? OWN_PARTS : []) {
    if (!changed[part]) continue;
    const texts = { before: textOfPart(before, part), after: textOfPart(task, part) };
    recordDrift(sql, [task], { part, ...texts }, tx.claim?.id);
  }
  if (changed.docs || changed.parent_id) followLinks(tx, before, task);
  if (changed.waiting_for && task.status !== "completed") clearDrift(sql, task.id);
}

/** After an undo, marks a completed task outdated if its linked text has changed since it was completed. */
export function restoreOutdated(sql: Sql, task: Task): void {
  if (task.completed_at === null) return;
  for (const [key, { link }] of specLinks(sql, task)) {
    if ((anchorOf(sql, link)?.changed_at ?? 0) > task.completed_at)
      recordUnknownDrift(sql, task, key);
  }
}

/** Links come into a spec or leave it when a task's links change, and when it gets another parent. */
function followLinks(tx: Writing, before: Task, task: Task): void {
  const specs = { had: specLinks(tx.sql, before), has: specLinks(tx.sql, task) };
  followSpecs(tx, [task.id], specs, `SELECT id FROM tasks WHERE parent_id ${IN_LIST}`);
}

/** As `followLinks`, for tasks that have moved together from one parent to another. */
export function followMove(tx: Writing, ids: number[], from: number | null, to: number | null) {
  const linksBelow = (parent_id: number | null) =>
    specLinks(tx.sql, { id: 0, docs: [], parent_id });
  followSpecs(tx, ids, { had: linksBelow(from), has: linksBelow(to) }, LISTED);
}

const LISTED = "SELECT value FROM json_each(?)";

/** `unchanged` selects, given `tops`, the highest tasks whose own links `had` and `has` do not speak of. */
function followSpecs(
  tx: Writing,
  tops: number[],
  { had, has }: Record<"had" | "has", ReturnType<typeof specLinks>>,
  unchanged: string,
): void {
  const { sql } = tx;
  const changed = [...had, ...has].filter(([key]) => had.has(key) !== has.has(key));
  if (changed.length === 0) return;

  const outlines = outlineReader(sql);
  const query = `SELECT id, claim, status FROM tasks WHERE id IN (${atOrBelow(LISTED)}) AND ${IS_WATCHING}`;
  const watchers = sql.all<Watcher & Pick<Task, "status">>(query, JSON.stringify(tops));
  for (const [part, { link }] of watchers.length > 0 ? changed : []) {
    const unaffected = followersWithin(sql, part, clause(unchanged, JSON.stringify(tops)));
    const affected = watchers.filter(({ id }) => !unaffected.has(id));
    const held = affected.filter(({ status }) => status !== "completed");
    if (held.length > 0) {
      const text = linkedText(sql, link, outlines);
      const texts = has.has(part)
        ? { before: undefined, after: text }
        : { before: text, after: undefined };
      recordDrift(sql, held, { part, ...texts }, tx.claim?.id);
    }
    // A completed task is not outdated by text that it no longer links to.
    const ids = JSON.stringify(
      affected.filter(({ status }) => status === "completed").map(({ id }) => id),
    );
    if (had.has(part))
      removeDrift(sql, `part = ? AND claim IS NULL AND task ${IN_LIST}`, part, ids);
  }
}

/** The tasks at or below some that have a link in their spec whatever is linked to above those. */
function followersWithin(sql: Sql, key: string, tops: Clause): Set<number> {
  const linking = `SELECT * FROM (SELECT task FROM task_links WHERE link = ? AND task IN (${atOrBelow(tops.sql)}))`;
  return new Set(sql.column<number>(atOrBelow(linking), key, ...tops.values));
}
