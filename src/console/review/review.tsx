import { useState } from "preact/hooks";
import { LIMITS } from "../../model/limits.ts";
import type { TaskDetail, TaskRow } from "../../model/task-views.ts";
import { isInReview } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { ReplyForm } from "../ui/reply-form.tsx";
import { answer, replyDraftName } from "./replies.ts";
import { SpecChanges } from "./spec-changes.tsx";
import { Submission } from "./submission.tsx";
import { approve, reject } from "./verdicts.ts";

/** It was rejected so often that a person now either answers or approves it. */
export function isEscalated({ waiting_for, rejections = 0 }: TaskRow): boolean {
  return waiting_for === "answer" && rejections >= LIMITS.rejections;
}

/** All that an approval vouches for. */
function contentOf(task: TaskDetail): string {
  const { submitted_by, rejections, submission, checks, evidence, links, doc_changes } = task;
  return JSON.stringify([
    submitted_by,
    rejections,
    submission,
    checks,
    evidence,
    links,
    doc_changes,
  ]);
}

function VerdictForm({ task, canApprove }: { task: TaskDetail; canApprove: boolean }) {
  const backend = useBackend();
  const approval = { label: "Approve", send: (note: string) => approve(backend, task, note) };
  if (isInReview(task)) {
    return (
      <ReplyForm
        name={replyDraftName(task.id, "review")}
        label={`Review of ${task.id}`}
        placeholder="To reject it, say what must change"
        reply={{ label: "Reject", send: (note) => reject(backend, task, note) }}
        other={canApprove ? { ...approval, isPrimary: true } : undefined}
      />
    );
  }
  return (
    <ReplyForm
      name={replyDraftName(task.id, "question")}
      label={`Answer to ${task.id}`}
      placeholder="Tell its author how to go on"
      reply={{ label: "Answer", send: (note) => answer(backend, task, note) }}
      other={canApprove ? { ...approval, label: "Approve as it is" } : undefined}
    />
  );
}

/** Work that was handed in, and the means to settle it. */
export function Review({ task }: { task: TaskDetail }) {
  const { can } = useBackend();
  // A live refresh may replace the work just before a click, so an approval waits until that is acknowledged.
  const [acknowledged, acknowledge] = useState(contentOf(task));
  const hasChanged = acknowledged !== contentOf(task);
  const canSettle = can("update_task");
  return (
    <>
      {canSettle && hasChanged && (
        <p class="notice warning" role="status">
          <span>
            This changed while it was on your screen. Read it again before you approve it.
          </span>
          <button type="button" onClick={() => acknowledge(contentOf(task))}>
            I have read it
          </button>
        </p>
      )}
      <Submission task={task} />
      <SpecChanges task={task} />
      {canSettle && <VerdictForm task={task} canApprove={!hasChanged} />}
    </>
  );
}
