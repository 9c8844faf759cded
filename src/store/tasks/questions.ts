import { badArgument } from "../../model/parse.ts";
import { taskId } from "../../model/task.ts";
import type { Fields } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import type { Reading, Writing } from "../context.ts";
import type { Step } from "../review/verdicts.ts";
import { assigneeKeysOf } from "./assignees.ts";
import { isSubmitted, type Task, type TaskSummary } from "./task.ts";
import type { Update } from "./update.ts";

// `waiting` with a note is a question. Setting the task to `pending` answers it, and so does a note from the one who was asked.

export function isAsked(db: Reading, { ask }: TaskSummary): boolean {
  return ask !== null && assigneeKeysOf(db, "me").includes(fold(ask));
}

export function questionStep(
  tx: Writing,
  task: Task,
  fields: Fields,
  { status, note, ask }: Update,
): Step {
  const id = taskId(task.id);
  if (fields.status !== "waiting") return {};
  if (isSubmitted(task))
    return { detail: { asks: fields.ask && fields.ask !== task.ask ? "review" : undefined } };
  if (ask && note === undefined && task.status !== "waiting")
    throw badArgument("note", "is required with ask: it holds the question.");
  if (ask || (status && note !== undefined)) return { detail: { asks: "question" } };

  if (status || note === undefined) return {};
  if (isAsked(tx, task) && !tx.agent)
    return {
      edits: { status: "pending" },
      notice: `You were asked, so your note is the answer, and ${id} is pending again.`,
    };
  return { notice: `${id} still waits. If this note is the answer, set it to pending.` };
}
