import type { TaskDetail } from "../../model/task-views.ts";
import { pastClaims } from "../board/claims.ts";
import type { Backend } from "../data/backend.ts";
import { detailsOf } from "../ui/failure.ts";
import { offerUndo } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { mayAccept } from "./spec-changes.tsx";

// Each verdict is held to the version of the task that the person saw, even when it ends a reviewer's claim.
// Each resolves with false if the person went back at a question.

export async function approve(backend: Backend, seen: TaskDetail, note: string): Promise<boolean> {
  const result = await pastClaims(backend, seen, async (override) => {
    const send = (accept_doc_changes?: true) =>
      backend.write("update_task", {
        task_id: seen.id,
        verdict: "approve",
        note: note || undefined,
        expected_version: seen.version,
        force: override?.force,
        accept_doc_changes,
      });
    try {
      return await send();
    } catch (error) {
      // The refusal holds the spec's changes as they are now, which may be more than the page shows.
      const { reason, doc_changes } = detailsOf(error);
      if (reason !== "spec_changed" || !doc_changes) throw error;
      return (await mayAccept(seen, doc_changes)) ? send(true) : undefined;
    }
  });
  if (result) offerUndo(backend, `${seen.id} is approved`, result);
  return result !== undefined;
}

export async function reject(backend: Backend, seen: TaskDetail, note: string): Promise<boolean> {
  const result = await pastClaims(backend, seen, (override) =>
    backend.write("update_task", {
      task_id: seen.id,
      verdict: "reject",
      note,
      expected_version: seen.version,
      force: override?.force,
    }),
  );
  if (!result) return false;
  const { status, rejections = 0 } = result.task;
  const text =
    status === "waiting"
      ? `${seen.id} has ${counted(rejections, "rejection")}, and now waits for a person`
      : `${seen.id} went back to its author`;
  offerUndo(backend, text, { change: result.change });
  return true;
}
