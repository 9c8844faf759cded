import type { DocChange, TaskDetail } from "../../model/task-views.ts";
import { moveTask } from "../board/move.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { Diff } from "../ui/diff.tsx";
import { ask } from "../ui/questions.tsx";
import { Problem } from "../ui/states.tsx";
import { offerUndo } from "../ui/toasts.tsx";

const OWN_PARTS = new Map([
  ["title", "The title"],
  ["description", "The description"],
  ["checks", "The list of checks"],
]);

function lastStepOf(task: TaskDetail): string {
  if (task.outdated) return "completed";
  return task.submitted_by ? "submitted" : "claimed";
}

function Diffs({ task, changes }: { task: TaskDetail; changes: DocChange[] }) {
  return changes.map(({ doc, diff }) => (
    <div key={doc} class="notice warning stack">
      <b>
        {OWN_PARTS.get(doc) ?? doc} has changed since this task was {lastStepOf(task)}
      </b>
      <Diff lines={diff.split("\n")} />
    </div>
  ));
}

/** Whether the person accepts the spec as it is now. They are asked only if it is not what they were shown. */
export async function mayAccept(seen: TaskDetail, changes: DocChange[]): Promise<boolean> {
  if (changes.length === 0 || JSON.stringify(changes) === JSON.stringify(seen.doc_changes))
    return true;
  return ask({
    title: `The spec of ${seen.id} has changed`,
    body: (
      <div class="stack">
        <Diffs task={seen} changes={changes} />
      </div>
    ),
    yes: "The work still fits",
  });
}

/** How a task's spec has changed, and for an outdated task the two ways to settle that. */
export function SpecChanges({ task }: { task: TaskDetail }) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  async function accept() {
    // A change to a document leaves the task's version as it is, so the changes themselves are compared.
    const { task: latest } = await backend.call("get_task", { task_id: task.id });
    if (!(await mayAccept(task, latest.doc_changes))) return;
    const result = await backend.write("update_task", {
      task_id: task.id,
      accept_doc_changes: true,
    });
    offerUndo(backend, `${task.id} is no longer outdated`, result);
  }
  return (
    <>
      <Diffs task={task} changes={task.doc_changes} />
      {task.outdated && backend.can("update_task") && (
        <footer>
          <button type="button" onClick={() => moveTask(backend, task, "pending")}>
            Reopen
          </button>
          <button type="button" disabled={busy} onClick={() => run(accept)}>
            Accept the change
          </button>
          <Problem error={error} />
        </footer>
      )}
    </>
  );
}
