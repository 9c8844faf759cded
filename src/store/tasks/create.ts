import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import { taskId, taskNumber } from "../../model/task.ts";
import type { NewTask } from "../../model/task-fields.ts";
import { didYouMean, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Sql } from "../sql.ts";
import { newFields, requireNamedTasks } from "./edit.ts";
import { linkResolver } from "./links.ts";
import { insertTask, nextTaskId } from "./save.ts";
import { requireTask, type Task, titleKey } from "./task.ts";

/** A task of a plan, which names its parent and blockers by their refs or their ids. */
interface PlannedTask extends Omit<NewTask, "parent_id" | "blocked_by"> {
  ref?: string;
  parent_id?: string;
  blocked_by?: string[];
}

export function createTask(tx: Writing, task: NewTask): Task {
  requireNamedTasks(tx.sql, task);
  const own = nextTaskId(tx.sql);
  const nameOf = (id: number) => (id === own ? "the new task" : taskId(id));
  return insertTask(tx, newFields(tx, task), { id: own, inPlan: false, nameOf });
}

/** The first few open tasks that have this title. */
export function openTasksTitled(sql: Sql, title: string): number[] {
  return sql.column<number>("SELECT id FROM tasks WHERE open_title = ? LIMIT 5", titleKey(title));
}

/** Stores a plan whose tasks may name each other by `ref`, in any order. Ids follow the list's order. */
export function createPlan(tx: Writing, plan: PlannedTask[]) {
  const first = nextTaskId(tx.sql);
  const refs = new Map<string, number>();
  for (const [index, { ref }] of plan.entries()) {
    if (ref === undefined) continue;
    if (refs.has(ref)) {
      throw badArgument(`tasks[${index}].ref`, `repeats ${quote(ref)}. Give each task its own.`);
    }
    refs.set(ref, first + index);
  }

  const existing = new Set<number>();
  const resolve = (name: string): number => {
    const id = taskNumber(name);
    const local = refs.get(name);
    if (local !== undefined) return local;
    if (id !== undefined && id < first) {
      if (!existing.has(id)) existing.add(requireTask(tx.sql, id).id);
      return id;
    }
    const message = `${quote(name)} is neither a ref in this call nor an existing task.${didYouMean(name, refs.keys())}`;
    throw new Refusal("not_found", message);
  };
  const nameOf = (id: number) =>
    id < first ? taskId(id) : (plan[id - first]?.ref ?? `tasks[${id - first}]`);

  const resolveLink = linkResolver(tx.sql);
  return plan.map(({ ref, parent_id, blocked_by, ...fields }, index) => {
    try {
      const parent = parent_id === undefined ? undefined : resolve(parent_id);
      const linked = { ...fields, parent_id: parent, blocked_by: blocked_by?.map(resolve) };
      const place = { id: first + index, inPlan: true, nameOf };
      const task = insertTask(tx, newFields(tx, linked, resolveLink), place);
      return { ref, id: taskId(task.id) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw error.reworded((text) => `In tasks[${index}]: ${text} No task was stored.`);
    }
  });
}
