import { Refusal } from "../../model/failure.ts";
import { strictness, taskId } from "../../model/task.ts";
import type { Writing } from "../context.ts";
import { type Detail, entries } from "../log.ts";
import { anyOf, type Clause, clause, IN_LIST } from "../sql.ts";
import { atOrBelow } from "../tasks/graph.ts";
import {
  fromRow,
  IS_OPEN,
  isActive,
  isSubmitted,
  loadSummaries,
  type Stored,
  SUMMARY_COLUMNS,
  type Task,
  type TaskSummary,
  tasksPassing,
} from "../tasks/task.ts";
import { isAuthor, notAuthoredBy } from "./authors.ts";
import { evidenceFor } from "./checks.ts";

// The writes that would weaken or skip a review. They are judged by what they do to the task, so it makes no
// difference whether that is by an update, a delete, an undo, a restore or an import.

/** What a write would do, in words that follow "may", and the task whose review that gets round. */
type Breach = [act: string, task: TaskSummary];

export function mayOverride(tx: Writing, task: TaskSummary): boolean {
  return tx.actor.scope === "admin" && !isAuthor(tx, task);
}

/** `mayOverride`, in SQL. */
export function overridableBy({ sql, actor }: Writing): Clause {
  if (actor.scope !== "admin") return clause("FALSE");
  return anyOf(clause("authors = '{}'"), notAuthoredBy(sql, actor));
}

/** Refuses a write that gets round a review, unless the caller may do that. Returns true if it does. */
export function guardReview(
  tx: Writing,
  before: Task,
  task: Task,
  detail: Detail,
): true | undefined {
  if (before.review_rule && task.rejections < before.rejections && isAuthor(tx, before)) {
    throw new Refusal(
      "forbidden",
      `${taskId(task.id)} was rejected, and its author cannot set that aside.`,
      {
        advice:
          "If it waits for a person, leave it to them, and call claim_task for your next task.",
        reason: "own_work",
        task_id: taskId(task.id),
      },
    );
  }
  const breaches = [
    ...ownBreaches(tx, before, task, detail),
    ...droppedBlockers(tx, before, task),
    ...subtasksLeftOpen(tx, before, task, detail),
  ];
  for (const breach of breaches) if (!mayOverride(tx, breach[1])) throw refusal(tx, breach);
  if (breaches.length === 0) return undefined;
  noticeOverride(tx);
  return true;
}

export function noticeOverride({ change }: Writing): void {
  const notice = "As an admin, you have overridden a review. History shows that.";
  if (!change.notices.includes(notice)) change.notices.push(notice);
}

/** An admin may lift the rule of a project, but not from under work of their own. Call it before the rule is stored. */
export function guardWeakerRule(tx: Writing, ids: number[]): void {
  const unfinished = clause("authors != '{}' AND status != 'completed'");
  const own = loadSummaries(tx.sql, tasksPassing(tx.sql, ids, unfinished)).find((task) =>
    isAuthor(tx, task),
  );
  if (own) throw refusal(tx, ["weaken or remove that rule", own]);
}

function ownBreaches(tx: Writing, before: Task, task: Task, { verdict }: Detail): Breach[] {
  if (!before.review_rule && !task.review_rule) return [];
  const isErasedFromTrash = before.deleted_at !== null && task.purged_at !== null;
  if (isErasedFromTrash || undoesOwnCreation(tx, before)) return [];

  const becomes = (status: string) => task.status === status && before.status !== status;
  const staysCompleted = task.status === "completed" && before.status === "completed";
  const acts = {
    "delete it": task.deleted_at !== null && before.deleted_at === null,
    "cancel it": becomes("cancelled"),
    "complete it without an approval": becomes("completed") && verdict !== "approve",
    "change the evidence that was approved":
      staysCompleted && `${task.evidence}` !== `${evidenceFor(task.checks, before)}`,
    "weaken or remove that rule, or move it out from under it":
      strictness(task.review) < strictness(before.review) ||
      strictness(task.review_rule) < strictness(before.review_rule),
  };
  return Object.entries(acts).flatMap(([act, isDone]): Breach[] => (isDone ? [[act, before]] : []));
}

/** Whoever made a plan may take it back, while nobody has worked on it. */
function undoesOwnCreation({ sql, actor, reverts }: Writing, task: Task): boolean {
  if (!reverts || Object.keys(task.authors).length > 0) return false;
  const [entry] = entries(sql, "seq = ?", reverts).toArray();
  return entry?.action === "created" && entry.actor_id === actor.id;
}

/** Anyone may rearrange a plan, but not so that a dependent starts on work which has not been approved. */
function droppedBlockers(tx: Writing, before: Task, task: Task): Breach[] {
  const dropped = before.blocked_by.filter((id) => !task.blocked_by.includes(id));
  if (dropped.length === 0 || !isActive(task)) return [];
  return openUnderReview(tx, `id ${IN_LIST}`, JSON.stringify(dropped))
    .filter((blocker) => isSubmitted(blocker) || isAuthor(tx, blocker))
    .map((blocker) => [`let ${taskId(task.id)} start without it`, blocker]);
}

/** Completing a parent frees all that waits for it, though its subtasks stay open. */
function subtasksLeftOpen(tx: Writing, before: Task, task: Task, { verdict }: Detail): Breach[] {
  const isClosed = isActive(before) && task.status === "completed" && !verdict;
  if (!isClosed || task.below === 0) return [];
  const below = `id IN (${atOrBelow("SELECT id FROM tasks WHERE parent_id = ?")})`;
  return openUnderReview(tx, below, task.id).map((subtask) => [
    `complete ${taskId(task.id)}, above it, before it is approved`,
    subtask,
  ]);
}

function openUnderReview({ sql }: Writing, test: string, value: string | number): TaskSummary[] {
  const query = `SELECT ${SUMMARY_COLUMNS} FROM tasks NOT INDEXED WHERE ${test} AND review_rule NOT NULL AND ${IS_OPEN}`;
  return sql.all<Stored<TaskSummary>>(query, value).map((row) => fromRow<TaskSummary>(row));
}

function refusal(tx: Writing, [act, task]: Breach): Refusal {
  const task_id = taskId(task.id);
  const you = isAuthor(tx, task) ? " You are one of its authors." : "";
  return new Refusal(
    "forbidden",
    `${task_id} is under review, so only an admin who is not its author may ${act}.${you}`,
    {
      advice:
        "If the work is done, set it to completed, which submits it. Otherwise set it to waiting, with a note that asks for this.",
      reason: "review_rule",
      task_id,
    },
  );
}
