import { LIMITS } from "../../model/limits.ts";
import { stateOf } from "../../model/task-state.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { clipToTokens, estimateTokens, fairShare } from "../../model/tokens.ts";

// A task as one short line, such as "T-7 ready p4: Write the guide (for ana, due 2027-03-04)".

/** With the rest of the result, a page of 25 stays under 700 tokens. */
const TOKENS_A_LINE = 24;
/** However long the rest of a line is, its title keeps this share of it. */
const TITLE_SHARE = 0.4;

/** A page of fewer than 25 has the same room, so its questions and notes are cut less. */
export function briefLines(tasks: ListedTask[]): string[] {
  const budget = Math.max(tasks.length, LIMITS.defaultPageRows) * TOKENS_A_LINE;
  const parts = tasks.map((task) => ({
    head: headOf(task),
    title: task.title,
    tail: tailOf(task),
  }));
  const needs = parts.map(({ head, title, tail }) => estimateTokens(head + title + tail));
  const share = fairShare(needs, budget);
  return parts.map(({ head, title, tail }) => {
    const room = share - estimateTokens(head);
    const shown = clipToTokens(title, Math.max(room - estimateTokens(tail), room * TITLE_SHARE));
    return `${head}${shown} ${clipToTokens(tail, room - estimateTokens(shown))}`.trimEnd();
  });
}

function headOf(task: ListedTask): string {
  const priority = task.priority > 1 ? ` p${task.priority}` : "";
  return `${task.id} ${stateOf(task)}${priority}: `;
}

/** The most telling facts come first, as the end may be cut. */
function tailOf(task: ListedTask): string {
  const state = stateOf(task);
  const isClosed = task.status === "completed" || task.status === "cancelled";
  const doer = task.claimed_by ?? task.completed_by ?? task.submitted_by;
  const facts = [
    task.question && `asks${task.ask ? ` ${task.ask}` : ""}: ${task.question}`,
    task.path_conflict && `paths held by ${task.path_conflict.task_id}`,
    task.source_id,
    task.progress && `${task.progress.done}/${task.progress.total} done`,
    doer ? `by ${doer}` : task.assignee && `for ${task.assignee}`,
    !isClosed && task.due && `due ${task.due.slice(0, 10)}`,
    state === "blocked" && task.waits_for?.[0] && `after ${task.waits_for.join(" ")}`,
    state === "scheduled" && `starts ${task.start ?? task.not_before}`,
    !isClosed && task.repeat && `repeats ${task.repeat}`,
    task.closing_note && `note: ${task.closing_note}`,
    isClosed && task.links?.join(" "),
  ].filter(Boolean);
  return facts.length > 0 ? `(${facts.join(", ")})` : "";
}
