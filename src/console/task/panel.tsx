import { Trash2, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TaskDetail } from "../../model/task-views.ts";
import { Changes } from "../activity/changes.tsx";
import { pastClaims } from "../board/claims.ts";
import { isInReview, Lease, StatusMark } from "../board/marks.tsx";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { isEscalated, Review } from "../review/review.tsx";
import { SpecChanges } from "../review/spec-changes.tsx";
import { LoadedItem } from "../trash/restore.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Problem, Staleness } from "../ui/states.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import { Fields } from "./fields.tsx";
import { loadTask } from "./load.ts";
import { Notes } from "./notes.tsx";
import { Standing } from "./standing.tsx";
import { TextField } from "./text-field.tsx";

const isAwaitingVerdict = (task: TaskDetail) => isInReview(task) || isEscalated(task);

export function TaskPanel({ id, onClose }: { id: string; onClose(): void }) {
  const backend = useBackend();
  const [older, setOlder] = useState(0);
  const query = useQuery(["task", id, older], () => loadTask(backend, id, older), {
    keepLast: true,
  });
  const removal = useAction();
  const task = query.value?.task;

  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus();
    return () => {
      // A card whose status has changed is another element of the same id.
      if (opener instanceof HTMLElement) (document.getElementById(opener.id) ?? opener).focus();
    };
  }, []);

  async function remove(doomed: TaskDetail) {
    const result = await pastClaims(backend, doomed, (override) =>
      backend.write("delete_task", { task_id: doomed.id, ...override }),
    );
    const moved = doomed.subtasks.length > 0 ? ", and its subtasks have moved up a level" : "";
    if (result) offerUndo(backend, `${doomed.id} is in the trash${moved}`, result);
    return result;
  }

  return (
    <aside ref={panel} class="panel" aria-label={`Task ${id}`} tabIndex={-1}>
      <header class="bar">
        {task && <StatusMark status={task.status} waiting_for={task.waiting_for} />}
        <span class="id">{task?.id ?? id}</span>
        {task?.claimed_by && <Lease task={task} />}
        <span class="end" />
        {task && backend.can("delete_task") && (
          <button
            type="button"
            class="icon"
            aria-label="Delete task"
            onClick={() =>
              removal.run(
                () => remove(task),
                (result) => result && onClose(),
              )
            }
          >
            <Trash2 />
          </button>
        )}
        <button
          type="button"
          class="icon"
          aria-label="Close"
          aria-keyshortcuts="Escape"
          onClick={onClose}
        >
          <X />
        </button>
      </header>
      <Staleness />
      <div class="scroll stack roomy">
        <Problem error={removal.error} />
        <LoadedItem query={query}>
          {({ task, hasOlder }) => (
            <>
              <TextField task={task} name="title">
                <h2>{task.title}</h2>
              </TextField>
              {task.source_id && <p class="faint">Imported from {task.source_id}</p>}
              <Standing task={task} />
              {!isAwaitingVerdict(task) && <SpecChanges task={task} />}
              <TextField task={task} name="description">
                {task.description ? (
                  <Markdown text={task.description} />
                ) : (
                  <p class="faint">No description</p>
                )}
              </TextField>
              {isAwaitingVerdict(task) && (
                <section class="stack verdict" aria-label="Review">
                  <h3>Submitted by {task.submitted_by}</h3>
                  <Review task={task} />
                </section>
              )}
              <Fields task={task} />
              <Notes task={task} onOlder={hasOlder ? () => setOlder(older + 1) : undefined} />
            </>
          )}
        </LoadedItem>
        <section class="stack" aria-label="History">
          <h3>History</h3>
          <Changes target={id} inItem />
        </section>
      </div>
    </aside>
  );
}
