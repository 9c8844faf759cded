import type { ImportedField } from "../../model/import.ts";
import type { Collector } from "./collector.ts";
import { addCriteria } from "./criteria.ts";
import { keep, newDraft } from "./draft.ts";
import { type Entry, entryOf, type Found, hasOnly, listOf, plain, textAt } from "./json.ts";
import { OUR_SCALE, setPriority, setStatus } from "./words.ts";

export const TASKMASTER_PATHS = ["$.tasks.*", "$.*.tasks.*"];

/** The start of a file that has just been set up. */
export const NO_TASKS =
  /^\s*\{\s*("[^"]*"\s*:\s*\{\s*)?"tasks"\s*:\s*\[\s*\]\s*(\}|,\s*"meta(data)?")/;

const FIELDS = `id title description details status priority dependencies subtasks acceptanceCriteria
  assignee tags createdAt updatedAt complexity recommendedSubtasks expansionPrompt`;

export function isTaskMasterTask(entry: Entry): boolean {
  const has = (...names: string[]) => names.every((name) => name in entry);
  const isMarked = has("title", "testStrategy") || has("id", "title", "status", "dependencies");
  return isMarked || hasOnly(entry, FIELDS);
}

/** Task Master moves the tasks of a file without tags into this one. */
const DEFAULT_TAG = "master";

export function readTaskMaster(found: Iterable<Found>, into: Collector): ImportedField[] {
  into.ownDefaults = { checks: [] };
  // Task Master offers no subtask of a closed task, and only a finished blocker lets a task go.
  into.holdRules.completed = "subtasks";
  into.holdRules.cancelled = "subtasks and dependents";
  for (const { entry: top, under } of found) {
    const tag = !under || under === "tasks" ? DEFAULT_TAG : under;
    const waiting = [{ entry: top, parent: "", inherited: 1 }];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const { entry, parent, inherited } = next;
      const text = (name: string) => textAt(entry, name);
      // In a subtask, a bare number is a sibling and one with a dot is counted from the top.
      const keyOf = (id: string) =>
        id && (parent && !id.includes(".") ? `${parent}.${id}` : `${tag}/${id}`);
      const draft = newDraft(into.count + 1, {
        id: keyOf(text("id")),
        title: text("title"),
        description: text("description"),
        priority: inherited,
        parent,
        blocked_by: listOf(entry.dependencies).map(plain).filter(Boolean).map(keyOf),
        created_at: text("createdAt"),
        updated_at: text("updatedAt"),
      });
      keep(draft, "Details", text("details"));
      keep(draft, "Test strategy", text("testStrategy"));
      addCriteria(draft, "Acceptance criteria", text("acceptanceCriteria"));
      keep(draft, "Assignee", text("assignee"));
      keep(draft, "Tags", listOf(entry.tags).map(plain).join(", "));
      if (tag !== DEFAULT_TAG) keep(draft, "Tag", tag);
      setStatus(draft, text("status"));
      setPriority(draft, text("priority"), OUR_SCALE);
      const key = into.add(draft);
      for (const subtask of listOf(entry.subtasks).toReversed()) {
        const fields = typeof subtask === "string" ? { title: subtask } : entryOf(subtask);
        waiting.push({ entry: fields, parent: key, inherited: draft.priority });
      }
    }
  }
  return ["labels", "assignee", "due", "docs"];
}
