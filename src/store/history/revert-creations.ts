import { taskId } from "../../model/task.ts";
import type { Writing } from "../context.ts";
import { IN_LIST } from "../sql.ts";
import { trashUntouched } from "../tasks/mass-edits.ts";
import type { Step } from "./undo-report.ts";

// Undoing an import or a plan mostly moves to the trash tasks that nobody has touched since. Those go together.

interface Creation {
  seq: number;
  change: number;
  id: number;
  title: string;
  /** Its subtasks and dependents, as JSON. */
  referrers: string;
}

/** A task is left to revert-task.ts if a rule of review, a start or drift could bear on it. */
const UNTOUCHED_CREATIONS = `
  SELECT seq, change, tasks.id, title, (
    SELECT json_group_array(id) FROM (
      SELECT id FROM tasks WHERE parent_id = item UNION ALL SELECT task FROM blockers WHERE blocker = item
    )
  ) AS referrers
  FROM log CROSS JOIN tasks ON tasks.id = item AND last_entry = seq
  WHERE seq ${IN_LIST} AND kind = 'task' AND action = 'created' AND undone_by IS NULL AND reverts IS NULL
    AND deleted_at IS NULL AND tasks.claim IS NULL AND waiting_for IS NULL AND start IS NULL
    AND (review_rule IS NULL OR (actor_id = ? AND authors = '{}'))
    AND NOT EXISTS (SELECT 1 FROM drift WHERE task = item)`;

/** Reverses entries in the order given, up to the first that is not the creation of such a task. */
export function revertCreations(tx: Writing, seqs: number[]): Step[] {
  const rows = tx.sql.all<Creation>(UNTOUCHED_CREATIONS, JSON.stringify(seqs), tx.actor.id);
  const creations = new Map(rows.map((row) => [row.seq, row]));
  const going = new Set<number>();
  const steps: Step[] = [];
  for (const seq of seqs) {
    const creation = creations.get(seq);
    if (!creation) break;
    const { change, id, title } = creation;
    const referrers: number[] = JSON.parse(creation.referrers);
    if (!referrers.every((referrer) => going.has(referrer))) break;
    going.add(id);
    steps.push({ seq, change, target: taskId(id), title, action: "created" });
  }
  if (steps.length === 0) return [];

  trashUntouched(tx, [...going]);
  tx.sql.run(
    `UPDATE log SET undone_by = ? WHERE seq ${IN_LIST}`,
    tx.change.id ?? null,
    JSON.stringify(seqs.slice(0, steps.length)),
  );
  return steps;
}
