import { byline } from "../../model/author.ts";
import type { Status } from "../../model/task.ts";
import type { TaskRow } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";
import { refresh } from "../data/query.ts";
import { offerUndo, toast, toastFailure } from "../ui/toasts.tsx";
import { STATUSES } from "./marks.tsx";

/** An agent's claim is ended only when the person has been told of it. */
export async function unlessClaimed(task: TaskRow, write: (force?: true) => Promise<void>) {
  try {
    await write();
  } catch (error) {
    if (Object(error).code !== "claimed") toastFailure(error);
    else
      toast(
        `${byline(task.claimed_by ?? "An agent", task.claimed_by_credential)} is working on ${task.id}.`,
        {
          label: "End the claim",
          run: () => write(true),
        },
      );
  }
  await refresh();
}

export function moveTask(backend: Backend, task: TaskRow, status: Status): Promise<void> {
  return unlessClaimed(task, async (force) => {
    const { change } = await backend.call("update_task", { task_id: task.id, status, force });
    offerUndo(backend, `${task.id} moved to ${STATUSES[status].name}`, change);
  });
}
