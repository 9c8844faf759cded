import type { InboxKind } from "../../model/inbox.ts";
import type { TaskRow } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";
import { offerUndo } from "../ui/toasts.tsx";

/** Names the draft of what is typed to settle a task. The inbox and the task's panel share it. */
export function replyDraftName(id: string, kind: InboxKind): string {
  return `${id} reply to ${kind}`;
}

/** The task that a draft is for, if it is a reply. */
export function taskOfReplyDraft(name: string): string | undefined {
  return /^(T-\d+) reply to \w+$/.exec(name)?.[1];
}

/** Answers the question that the person saw, which puts the task back in the queue. */
export async function answer(backend: Backend, seen: TaskRow, note: string): Promise<true> {
  const result = await backend.write("update_task", {
    task_id: seen.id,
    status: "pending",
    note,
    expected_version: seen.version,
  });
  offerUndo(backend, `${seen.id} is answered, and back in To do`, result);
  return true;
}

export async function addNote(backend: Backend, task_id: string, note: string): Promise<true> {
  const result = await backend.write("update_task", { task_id, note });
  offerUndo(backend, `Your note is on ${task_id}`, result);
  return true;
}
