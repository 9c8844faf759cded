import { attempt } from "../../model/failure.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, FIELDS, type FieldName, type ListField } from "../../model/task-fields.ts";
import { tentatively, type Writing } from "../context.ts";
import { type Entry, entries, OF_ITEM } from "../log.ts";
import { editedList, itemsOf } from "../tasks/edit.ts";
import { dependentsOf, subtasksOf } from "../tasks/graph.ts";
import { setNoteRemoved } from "../tasks/notes.ts";
import { sameValue, saveTask } from "../tasks/save.ts";
import { loadTask, requireTask, type Task } from "../tasks/task.ts";
import { trashTask } from "../tasks/trash.ts";
import { changedSince, laterEntries, type Reversal, skip } from "./later.ts";

export function revertTask(tx: Writing, entry: Entry): Reversal {
  const task = loadTask(tx.sql, entry.item);
  if (!task || task.purged_at) return skip("it was permanently deleted");
  const later = laterEntries(tx.sql, entry, task);
  const inTrash = task.deleted_at !== null;

  if (entry.action === "created" || entry.action === "restored")
    return inTrash ? {} : remove(tx, task, later);
  if (entry.action === "deleted" && !inTrash) return {};
  if (entry.action !== "deleted" && inTrash)
    return skip("it is in the trash; undo its deletion first");
  if (entry.action === "claimed" || entry.action === "resumed") {
    if (entry.action === "claimed" && task.claim === entry.claim)
      saveTask(tx, task, { status: "pending" });
    return {};
  }
  return revertFields(tx, entry, task, later);
}

function remove(tx: Writing, task: Task, later: Entry[]): Reversal {
  if (later.length > 0) return skip(changedSince("it", later[0]));
  // Tasks of the same plan may point at each other, and are about to go as well.
  const newer = [...subtasksOf(tx.sql, task.id), ...dependentsOf(tx.sql, task.id)].find(
    (id) => !createdTogether(tx, id, task),
  );
  if (newer !== undefined) return skip(`${taskId(newer)} has since been linked to it`);
  trashTask(tx, task.id);
  return {};
}

/** Whether a task has stayed as it was created, by the same change as another. */
function createdTogether(tx: Writing, id: number, other: Task): boolean {
  const creation = (task: Task) =>
    entries(tx.sql, `${OF_ITEM} AND action = 'created'`, task.last_entry, 0).toArray()[0];
  const task = requireTask(tx.sql, id);
  const own = id < other.id ? creation(task) : undefined;
  return (
    own !== undefined &&
    own.change === creation(other)?.change &&
    laterEntries(tx.sql, own, task).length === 0
  );
}

function revertFields(tx: Writing, entry: Entry, task: Task, later: Entry[]): Reversal {
  const { note, removed_note, was_completed } = entry.detail;
  const { edits, kept } = earlierValues(tx, entry, task, later);
  const hidden = note !== undefined && setNoteRemoved(tx.sql, note, true);
  const shown = removed_note !== undefined && setNoteRemoved(tx.sql, removed_note, false);
  edits.notes = task.notes + Number(shown) - Number(hidden);
  if (was_completed && edits.status) Object.assign(edits, was_completed);

  const detail = {
    note: shown ? removed_note : undefined,
    removed_note: hidden ? note : undefined,
  };
  const action = entry.action === "deleted" ? "restored" : "updated";
  const save = (values: Partial<Task>) =>
    saveTask(tx, task, { ...values, deleted_at: null }, action, detail);

  const linked = tentatively(tx, () => save(edits));
  if (!linked.ok) kept.push("its earlier links would now make a cycle");
  const saved = linked.ok
    ? linked.value
    : save({ ...edits, parent_id: task.parent_id, blocked_by: task.blocked_by });
  return { kept: kept.join("; ") || undefined, stands: kept.length > 0 && saved === task };
}

/** The values from before an entry, for the fields that nobody has changed since. */
function earlierValues(tx: Writing, entry: Entry, task: Task, later: Entry[]) {
  const edits: Partial<Task> = {};
  const kept: string[] = [];
  const exists = (id: unknown) => {
    if (loadTask(tx.sql, Number(id))?.deleted_at === null) return true;
    kept.push(`${taskId(Number(id))} has been deleted`);
    return false;
  };

  for (const name of FIELD_NAMES) {
    const change = entry.detail.fields?.[name];
    if (!change) continue;
    const field = FIELDS[name];
    const isUsable = (value: unknown) => !field.refersToTasks || value === null || exists(value);
    if (field.isList) {
      const list = attempt(() => earlierList(name, field, task, entry, later, isUsable));
      if (list.ok) Object.assign(edits, { [name]: list.value });
      else kept.push(`its ${name} is full`);
      continue;
    }
    // A claim cannot be brought back, and in_progress without one would never be handed out.
    const earlier = name === "status" && entry.detail.ended_claim ? "pending" : change[0];
    if (sameValue(task[name], earlier)) continue;
    const other = later.find(
      ({ detail, action }) => detail.fields?.[name] || (name === "status" && action === "claimed"),
    );
    if (other || !sameValue(task[name], change[1])) kept.push(changedSince(`its ${name}`, other));
    else if (isUsable(earlier)) Object.assign(edits, { [name]: earlier });
  }
  return { edits, kept };
}

function listChange(entry: Entry, name: FieldName, { key }: ListField) {
  const [before = [], after = []] = entry.detail.fields?.[name]?.map(itemsOf) ?? [];
  const without = (items: unknown[], others: unknown[]) => {
    const keys = new Set(others.map(key));
    return items.filter((item) => !keys.has(key(item)));
  };
  return { before, added: without(after, before), removed: without(before, after) };
}

/** Lists are reversed item by item, leaving the items that anyone has added or removed since. */
function earlierList(
  name: FieldName,
  field: ListField,
  task: Task,
  entry: Entry,
  later: Entry[],
  isUsable: (item: unknown) => boolean,
) {
  const touched = later
    .map((other) => listChange(other, name, field))
    .flatMap(({ added, removed }) => [...added, ...removed]);
  const touchedKeys = new Set(touched.map(field.key));
  const isUntouched = (item: unknown) => !touchedKeys.has(field.key(item));

  const { before, added, removed } = listChange(entry, name, field);
  const toRestore = removed.filter(isUntouched).filter(isUsable);
  const items = editedList(name, field, itemsOf(task[name]), toRestore, added.filter(isUntouched));

  // Items go back to their earlier places, and newer ones stay at the end.
  const order = before.map(field.key);
  const place = (item: unknown) => order.indexOf(field.key(item)) + 1 || order.length + 1;
  return items.toSorted((a, b) => place(a) - place(b));
}
