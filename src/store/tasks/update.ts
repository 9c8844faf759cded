import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import { isOpen, taskId, type Verdict } from "../../model/task.ts";
import type { Edit, Fields } from "../../model/task-fields.ts";
import { listSome } from "../../model/text.ts";
import { checkUnheld } from "../claims/claim.ts";
import { holdToSpec } from "../claims/finish.ts";
import { countGiveBack } from "../claims/give-backs.ts";
import type { Writing } from "../context.ts";
import { recordMentions } from "../inbox/mentions.ts";
import { type Detail, entries, OF_ITEM } from "../log.ts";
import { reviewStep } from "../review/verdicts.ts";
import { clearDrift, isOutdated } from "../spec/drift.ts";
import { clause } from "../sql.ts";
import { editedFields, requireNamedTasks } from "./edit.ts";
import { tasksBelow } from "./graph.ts";
import { cancelAll, reopenAll } from "./mass-edits.ts";
import { addNote } from "./notes.ts";
import { questionStep } from "./questions.ts";
import { closingTogether } from "./readiness.ts";
import { holdUps } from "./relations.ts";
import { noticeSeriesGoesOn, repeatTask } from "./repeat.ts";
import { saveTask } from "./save.ts";
import { settleChange } from "./settle.ts";
import { hasLapsed, IS_OPEN, requireTask, type Task, tasksPassing, UNCLAIMED } from "./task.ts";
import { taskView } from "./view.ts";

export type Update = Edit & {
  verdict?: Verdict;
  note?: string;
  interrupt?: boolean;
  with_subtasks?: boolean;
  expected_version?: number;
  accept_doc_changes?: boolean;
  force?: boolean;
};

/** A batch says what came of only its first few. */
const MOST_NOTICES = 3;

/** Makes one update to some tasks. Their order makes no difference. */
export function updateTasks(tx: Writing, ids: number[], update: Update): void {
  if (update.interrupt && update.note === undefined)
    throw badArgument("interrupt", "needs a note, which is what the task's holder will be shown.");
  requireNamedTasks(tx.sql, update);

  closingTogether(tx, (batch) => {
    for (const id of ids) updateTask(batch, id, update);
    // These come after all the edits, as one of the tasks may block another, or be under it.
    if (update.status === "cancelled")
      for (const id of ids) cancelSubtasks(batch, id, update.force);
  });
  const held = tx.claim?.task;
  if (held && ids.includes(held) && finishes(update) && !update.force) refuseBlocked(tx, held);
  settleChange(tx);
}

function updateTask(tx: Writing, id: number, update: Update): void {
  const task = requireTask(tx.sql, id);
  checkTaskVersion(tx, task, update.expected_version);

  const fields = editedFields(tx, task, update);
  const step = reviewStep(tx, task, fields, update) ?? questionStep(tx, task, fields, update);
  const edits = { ...fields, ...takeOver(tx, task, update, fields), ...step.edits };
  checkStatusFields(edits, update);
  // Asking for in_progress on a claimed task is an attempt to start it a second time.
  const forced =
    (update.status ?? update.verdict) ? checkUnheld(tx, task, update.force) : undefined;
  const detail: Detail = { forced, ...step.detail };
  const accepts = update.accept_doc_changes === true;
  if (task.status !== "completed") {
    holdToSpec(tx, task, {
      completes: finishes(update),
      approves: update.verdict === "approve",
      accepts,
      forced,
    });
  } else if (accepts && isOutdated(tx.sql, task)) {
    clearDrift(tx.sql, id);
    detail.fields = { outdated: [true, false] };
  }

  if (update.note !== undefined) {
    detail.note = addNote(tx, id, update.note, { interrupt: Number(update.interrupt === true) });
    detail.mentions = recordMentions(tx, id, detail.note, update.note);
    if (update.status === task.status) detail.restated = true;
  }
  const notes = task.notes + (detail.note === undefined ? 0 : 1);
  const saved = saveTask(tx, task, { ...edits, notes }, "updated", detail);
  if (step.notice && tx.change.notices.length < MOST_NOTICES) tx.change.notices.push(step.notice);
  if (saved.status !== task.status) {
    if (saved.status === "completed") repeatTask(tx, saved);
    if (saved.status === "cancelled") noticeSeriesGoesOn(tx, saved);
  }
  if (task.status === "cancelled" && isOpen(saved.status) && update.with_subtasks)
    reopenSubtasks(tx, task);
  if (tx.claim?.task === id && update.status === "pending" && !update.verdict)
    countGiveBack(tx, tx.claim.id, saved);
}

function finishes({ status, verdict }: Update): boolean {
  return status === "completed" || verdict === "approve";
}

/** What would otherwise be dropped in silence. */
function checkStatusFields({ status }: Fields, update: Update): void {
  if (update.evidence && !finishes(update))
    throw badArgument("evidence", "goes with status completed. Until then, put it in a note.");
  if (update.ask && status !== "waiting")
    throw badArgument("ask", "goes with status waiting, and a note that holds the question.");
}

function refuseBlocked(tx: Writing, id: number): void {
  const task = requireTask(tx.sql, id);
  if (!task.blocked) return;
  throw new Refusal(
    "conflict",
    `${taskId(id)} cannot be completed yet: ${holdUps(tx.sql, task)}.`,
    {
      advice: "Set it to pending with a note, and it will be handed out again when it is ready.",
      reason: "blocked",
      task_id: taskId(id),
    },
  );
}

/** Someone else ends a claim by setting the status, or by changing what the task is once its lease is over. */
function takeOver(tx: Writing, task: Task, update: Update, fields: Fields): Partial<Task> {
  if (task.claim === null || task.claim === tx.claim?.id) return {};
  if (update.status) return UNCLAIMED;
  const redefined = (["title", "description", "assignee"] as const).some(
    (name) => fields[name] !== task[name],
  );
  return redefined && task.status === "in_progress" && hasLapsed(task, tx.now)
    ? { status: "pending" }
    : {};
}

export function checkTaskVersion(tx: Writing, task: Task, expected: number | undefined): void {
  if (expected === undefined || expected === task.version) return;
  const task_id = taskId(task.id);
  throw new Refusal("conflict", `${task_id} is at version ${task.version}, not ${expected}.`, {
    advice: `If your change still applies, repeat it with expected_version ${task.version}. It is now: ${JSON.stringify(taskView(tx, task))}`,
    reason: "stale_version",
    task_id,
    current_version: task.version,
  });
}

function cancelSubtasks(tx: Writing, id: number, force: boolean | undefined): void {
  const open = tasksPassing(tx.sql, tasksBelow(tx.sql, id), clause(IS_OPEN));
  cancelAll(tx, open, (task) => {
    const forced = checkUnheld(tx, task, force);
    saveTask(tx, task, { status: "cancelled" }, "updated", { forced });
  });
  if (open.length > 0)
    tx.change.notices.push(
      `This also cancelled ${listSome(open.map(taskId), 5)}, under ${taskId(id)}.`,
    );
}

/** Reopens the tasks that were cancelled by the same change as one above them, and have not been moved since. */
function reopenSubtasks(tx: Writing, parent: Task): void {
  const lastMove = ({ last_entry }: Task) =>
    entries(
      tx.sql,
      `${OF_ITEM} AND detail -> '$.fields.status' NOT NULL ORDER BY seq DESC LIMIT 1`,
      last_entry,
      0,
    ).toArray()[0];
  const cancellation = lastMove(parent)?.change;
  if (cancellation === undefined) return;
  const below = tasksBelow(tx.sql, parent.id);
  const cancelled = tasksPassing(tx.sql, below, clause("status = 'cancelled'"));
  reopenAll(tx, cancelled, cancellation, (task) => {
    const move = lastMove(task);
    if (move?.change !== cancellation) return;
    const { status, waiting_for } = move.detail.fields ?? {};
    saveTask(tx, task, {
      status: status?.[0] === "waiting" && !waiting_for ? "waiting" : "pending",
    });
  });
  const reopened = tasksPassing(tx.sql, cancelled, clause(IS_OPEN));
  if (reopened.length > 0)
    tx.change.notices.push(`This also reopened ${listSome(reopened.map(taskId), 5)}.`);
}
