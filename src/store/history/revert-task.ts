import { attempt } from "../../model/failure.ts";
import type { ListField } from "../../model/field-kinds.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, FIELDS, goesWithStatus } from "../../model/task-fields.ts";
import { listSome, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Detail, type Entry, entries, OF_ITEM } from "../log.ts";
import { clearDrift, isOutdated } from "../spec/drift.ts";
import { restoreOutdated } from "../spec/task-changes.ts";
import { editedList, editedMap, entriesOf, itemsOf } from "../tasks/edit.ts";
import { dependentsOf, subtasksOf, unlessCycle } from "../tasks/graph.ts";
import { setNoteRemoved } from "../tasks/notes.ts";
import { sameValue, saveTask } from "../tasks/save.ts";
import { isSubmitted, loadTask, requireTask, type Task, UNCLAIMED } from "../tasks/task.ts";
import { trashTask } from "../tasks/trash.ts";
import {
  changedSince,
  itemTopic,
  type Later,
  LaterChanges,
  listChange,
  mapChanges,
  type Reversal,
  type Since,
  skip,
  type UndoMemory,
} from "./later.ts";
import { shownValue } from "./values.ts";

export function revertTask(tx: Writing, entry: Entry, { later }: UndoMemory): Reversal {
  const task = loadTask(tx.sql, entry.item);
  if (!task || task.purged_at) return skip("it was permanently deleted");
  if (entry.action === "resumed")
    return skip("a resumed claim only got a new token; undo the claim itself");
  const since = later.since(entry.seq, "task", task);
  const inTrash = task.deleted_at !== null;

  if (entry.action === "created" || entry.action === "restored") {
    if (since.first) return skip(changedSince("it", since.first));
    return inTrash ? {} : remove(tx, task);
  }
  if (entry.action === "deleted" && !inTrash) return {};
  if (entry.action !== "deleted" && inTrash)
    return skip("it is in the trash; undo its deletion first");
  return entry.action === "claimed"
    ? release(tx, entry, task, since)
    : revertFields(tx, entry, task, since);
}

function release(tx: Writing, entry: Entry, task: Task, since: Since): Reversal {
  if (task.claim === entry.claim) {
    saveTask(tx, task, isSubmitted(task) ? UNCLAIMED : { status: "pending" });
    return {};
  }
  const ender = statusChanger(since);
  return ender ? skip(`the claim is over: ${changedSince("its status", ender)}`) : {};
}

/** Taking over a lapsed claim leaves the status as it is, and still counts as setting it. */
function statusChanger({ topics }: Since): Later | undefined {
  return topics.get("status") ?? topics.get("waiting_for") ?? topics.get("claimed");
}

function remove(tx: Writing, task: Task): Reversal {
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
    !new LaterChanges(tx.sql).since(own.seq, "task", task).first
  );
}

function revertFields(tx: Writing, entry: Entry, task: Task, since: Since): Reversal {
  const { note, removed_note, was_completed } = entry.detail;
  const { edits, kept } = earlierValues(tx, entry, task, since);
  const hidden = note !== undefined && setNoteRemoved(tx.sql, note, true);
  const shown = removed_note !== undefined && setNoteRemoved(tx.sql, removed_note, false);
  edits.notes = task.notes + Number(shown) - Number(hidden);
  if (was_completed && edits.status) Object.assign(edits, was_completed);

  const detail = {
    note: shown ? removed_note : undefined,
    removed_note: hidden ? note : undefined,
    fields: revertAcceptance(tx, entry, task),
  };
  const action = entry.action === "deleted" ? "restored" : "updated";
  const save = (values: Partial<Task>) =>
    saveTask(tx, task, { ...values, deleted_at: null }, action, detail);

  const linked = unlessCycle(tx, () => save(edits));
  if (!linked) kept.push("its earlier links would now make a cycle");
  const saved =
    linked ?? save({ ...edits, parent_id: task.parent_id, blocked_by: task.blocked_by });
  return { kept: listSome(kept, 5, "; ") || undefined, stands: kept.length > 0 && saved === task };
}

/** Makes a task outdated again if the entry accepted its changed text, or the other way round. */
function revertAcceptance({ sql }: Writing, entry: Entry, task: Task): Detail["fields"] {
  const [wasOutdated] = entry.detail.fields?.outdated ?? [];
  if (wasOutdated === undefined || task.status !== "completed") return undefined;
  const before = isOutdated(sql, task);
  if (wasOutdated) restoreOutdated(sql, task);
  else clearDrift(sql, task.id);
  return before === isOutdated(sql, task) ? undefined : { outdated: [before, !before] };
}

/** The values from before an entry, for the fields that nobody has changed since. */
function earlierValues(tx: Writing, entry: Entry, task: Task, since: Since) {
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
    const isPartUntouched = (key: string, shown: () => string) => {
      const other = since.topics.get(itemTopic(name, key));
      if (other) kept.push(changedSince(`${quote(shown())} in its ${name}`, other));
      return !other;
    };
    if (field.kind === "map") {
      const untouched = mapChanges(entry, name).filter(({ key }) =>
        isPartUntouched(key, () => key),
      );
      const earlier = new Map(untouched.map(({ key, from }) => [key, from]));
      const map = attempt(() => editedMap(name, field, entriesOf(task[name]), earlier));
      if (map.ok) Object.assign(edits, { [name]: map.value });
      else kept.push(`its ${name} is full`);
      continue;
    }
    if (field.kind === "list") {
      const isUntouched = (item: unknown) =>
        isPartUntouched(field.key(item), () => shownValue(tx.sql, name, [item]));
      const { before, added, removed } = listChange(entry, name, field);
      const toRestore = removed.filter(isUntouched).filter(isUsable);
      const toRemove = added.filter(isUntouched);
      const list = attempt(() => editedList(name, field, itemsOf(task[name]), toRestore, toRemove));
      if (list.ok) Object.assign(edits, { [name]: inEarlierOrder(field, list.value, before) });
      else kept.push(`its ${name} is full`);
      continue;
    }
    // A claim cannot be brought back, and in_progress without one would never be handed out.
    const wasHeld = name === "status" && entry.detail.ended_claim && change[0] === "in_progress";
    const earlier = wasHeld ? "pending" : change[0];
    const newStatus = goesWithStatus(name) ? statusChanger(since) : undefined;
    if (newStatus && name !== "status" && entry.detail.fields?.status) continue;
    const other = newStatus ?? since.topics.get(name);
    if (!other && sameValue(task[name], earlier)) continue;
    if (other || !sameValue(task[name], change[1])) kept.push(changedSince(`its ${name}`, other));
    else if (isUsable(earlier)) Object.assign(edits, { [name]: earlier });
  }
  return { edits, kept };
}

/** Items go back to their earlier places, and newer ones stay at the end. */
function inEarlierOrder({ key }: ListField, items: unknown[], before: unknown[]): unknown[] {
  const order = before.map(key);
  const place = (item: unknown) => order.indexOf(key(item)) + 1 || order.length + 1;
  return items.toSorted((a, b) => place(a) - place(b));
}
