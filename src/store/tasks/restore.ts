import type { Action } from "../../model/change.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { type Fields, goesWithStatus, isFieldName } from "../../model/task-fields.ts";
import { listSome } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Entry, entries, OF_ITEM } from "../log.ts";
import type { Sql } from "../sql.ts";
import { mayBlockInCycle, mayMoveInCycle, unlessCycle } from "./graph.ts";
import { addBlocker, moveAll } from "./mass-edits.ts";
import { saveTask } from "./save.ts";
import { loadTask, missingTask, requireTask, type Task } from "./task.ts";
/** Brings a task back from the trash, and with `version` gives it the fields that it had then, but for its status. */
export function restoreTask(tx: Writing, id: number, version: number | undefined): Task {
  const found = loadTask(tx.sql, id);
  if (!found || found.purged_at) throw missingTask(id, found);
  if (found.deleted_at !== null) leaveTrash(tx, found);
  else if (version === undefined) {
    throw new Refusal("conflict", `${taskId(id)} is not in the trash.`, {
      advice: "To go back to an earlier version of it, send version.",
      task_id: taskId(id),
    });
  }
  if (version !== undefined) {
    const task = requireTask(tx.sql, id);
    saveWithLinks(tx, task, fieldsAt(tx.sql, task, version), "updated");
  }
  return requireTask(tx.sql, id);
}

/** Deleting a task took away its links, and its neighbours' links to it. They come back where they still can. */
function leaveTrash(tx: Writing, task: Task): void {
  const [deletion] = entries(tx.sql, "seq = ?", task.last_entry).toArray();
  saveWithLinks(tx, task, { ...valuesBefore(deletion), deleted_at: null }, "restored");
  if (!deletion) return;

  takeBackSubtasks(tx, task.id, deletion);
  takeBackDependents(tx, task.id, deletion);
}

/** Tests for the edits that came before a deletion in its change. Binds that change, then the deletion's `seq`. */
const BEFORE_DELETION =
  "seq >= ?1 AND seq < ?2 AND change = ?1 AND kind = 'task' AND action = 'updated'";

/** Moves back the subtasks that are still where the deletion put them. */
function takeBackSubtasks(tx: Writing, id: number, deletion: Entry): void {
  const { sql } = tx;
  const places = sql.all<{ parent_id: number | null; ids: string }>(
    `SELECT parent_id, json_group_array(DISTINCT id) AS ids FROM log CROSS JOIN tasks ON id = item
     WHERE ${BEFORE_DELETION} AND deleted_at IS NULL
       AND detail ->> '$.fields.parent_id[0]' = ?3 AND detail ->> '$.fields.parent_id[1]' IS parent_id
     GROUP BY parent_id`,
    deletion.change,
    deletion.seq,
    id,
  );
  const moveOne = (subtask: Task) => saveWithLinks(tx, subtask, { parent_id: id }, "updated");
  for (const place of places) {
    const ids: number[] = JSON.parse(place.ids);
    if (mayMoveInCycle(sql, ids, id)) for (const subtask of ids) moveOne(requireTask(sql, subtask));
    else moveAll(tx, ids, { from: place.parent_id, to: id }, moveOne);
  }
}

/** Blocks again the tasks that the deletion freed, if they have room for another blocker. */
function takeBackDependents(tx: Writing, id: number, deletion: Entry): void {
  const { sql } = tx;
  const isAmong = (list: string) => `?3 IN (SELECT value FROM json_each(${list}))`;
  const ids = sql.column<number>(
    `SELECT DISTINCT id FROM log CROSS JOIN tasks ON id = item
     WHERE ${BEFORE_DELETION} AND ${isAmong("detail, '$.fields.blocked_by[0]'")}
       AND NOT ${isAmong("detail, '$.fields.blocked_by[1]'")} AND NOT ${isAmong("blocked_by")}
       AND deleted_at IS NULL AND json_array_length(blocked_by) < ${LIMITS.blocked_by}`,
    deletion.change,
    deletion.seq,
    id,
  );
  if (ids.length === 0) return;
  const blockOne = (dependent: Task) =>
    saveWithLinks(tx, dependent, { blocked_by: [...dependent.blocked_by, id] }, "updated");
  if (mayBlockInCycle(sql, ids, id)) for (const each of ids) blockOne(requireTask(sql, each));
  else addBlocker(tx, ids, id, blockOne);
}

function valuesBefore(entry: Entry | undefined): Partial<Fields> {
  const changes = Object.entries(entry?.detail.fields ?? {}).filter(
    ([name]) => isFieldName(name) && !goesWithStatus(name),
  );
  return Object.fromEntries(changes.map(([name, [before]]) => [name, before]));
}

function fieldsAt(sql: Sql, task: Task, version: number): Partial<Fields> {
  const fields = {};
  let oldest = task.version;
  for (const entry of entries(
    sql,
    `${OF_ITEM} AND version > ? ORDER BY seq DESC`,
    task.last_entry,
    0,
    version,
  )) {
    Object.assign(fields, valuesBefore(entry));
    oldest = entry.version - 1;
  }
  if (oldest === version) return fields;
  throw new Refusal(
    "not_found",
    `${taskId(task.id)} has no version ${version}, or it has expired.`,
    {
      advice: "list_changes shows its versions.",
    },
  );
}

/** Saves edits without the links that lead to the trash or would make a cycle, and says so. */
function saveWithLinks(tx: Writing, task: Task, edits: Partial<Task>, action: Action): void {
  const isLive = (id: number) => loadTask(tx.sql, id)?.deleted_at === null;
  const { parent_id = task.parent_id, blocked_by = task.blocked_by } = edits;
  const gone = [parent_id ?? [], blocked_by].flat().filter((id) => !isLive(id));
  const links = {
    parent_id: parent_id !== null && gone.includes(parent_id) ? task.parent_id : parent_id,
    blocked_by: blocked_by.filter((id) => !gone.includes(id)),
  };
  const name = taskId(task.id);
  if (gone.length > 0)
    tx.change.notices.push(
      `${name} is not linked again to ${listSome(gone.map(taskId))}, which was deleted.`,
    );
  if (unlessCycle(tx, () => saveTask(tx, task, { ...edits, ...links }, action))) return;
  tx.change.notices.push(`${name} does not get its links back, as they would now make a cycle.`);
  saveTask(tx, task, { ...edits, parent_id: task.parent_id, blocked_by: task.blocked_by }, action);
}
