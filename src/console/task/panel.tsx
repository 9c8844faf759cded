import { Trash2, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TaskDetail } from "../../model/task-views.ts";
import { Changes } from "../activity/changes.tsx";
import { Lease, StatusMark } from "../board/marks.tsx";
import { unlessClaimed } from "../board/move.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useDraft } from "../data/draft.ts";
import { useQuery } from "../data/query.ts";
import { Diff } from "../ui/diff.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Loaded, More, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import { Fields } from "./fields.tsx";
import { loadTask } from "./load.ts";
import { TextField } from "./text-field.tsx";

export function TaskPanel({ id, onClose }: { id: string; onClose(): void }) {
  const backend = useBackend();
  const [older, setOlder] = useState(0);
  const query = useQuery(() => loadTask(backend, id, older), id, older);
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

  const remove = (doomed: TaskDetail) =>
    unlessClaimed(doomed, async (force) => {
      const { change } = await backend.call("delete_task", { task_id: doomed.id, force });
      onClose();
      offerUndo(backend, `${doomed.id} is in the trash`, change);
    });

  return (
    <aside ref={panel} class="panel" aria-label={`Task ${id}`} tabIndex={-1}>
      <header class="bar">
        {task && <StatusMark status={task.status} />}
        <span class="id">{task?.id ?? id}</span>
        {task?.claimed_by && task.lease_expires_at && (
          <Lease holder={task.claimed_by} until={task.lease_expires_at} />
        )}
        <span class="end" />
        {task && backend.can("delete_task") && (
          <button type="button" class="icon" aria-label="Delete task" onClick={() => remove(task)}>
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
      <div class="scroll stack roomy">
        <Loaded query={query}>
          {({ task, hasOlder }) => (
            <>
              <TextField task={task} name="title">
                <h2>{task.title}</h2>
              </TextField>
              {task.stalled && (
                <p class="notice danger">
                  Agents keep losing this task: its lease ran out several times. Move it to To do to
                  offer it again.
                </p>
              )}
              {task.doc_changes.map(({ doc, diff }) => (
                <div class="notice warning stack">
                  <b>{doc} has changed since this task was claimed</b>
                  <Diff lines={diff.split("\n")} />
                </div>
              ))}
              <TextField task={task} name="description">
                {task.description ? (
                  <Markdown text={task.description} />
                ) : (
                  <p class="faint">No description</p>
                )}
              </TextField>
              <Fields task={task} />
              <Notes task={task} onOlder={hasOlder ? () => setOlder(older + 1) : undefined} />
            </>
          )}
        </Loaded>
        <section class="stack" aria-label="History">
          <h3>History</h3>
          <Changes target={id} />
        </section>
      </div>
    </aside>
  );
}

function Notes({ task, onOlder }: { task: TaskDetail; onOlder: (() => void) | undefined }) {
  const { call, can } = useBackend();
  const { run, busy, error } = useAction();
  const [note, keep] = useDraft<string>(`${task.id} note`);
  const send = (status?: "pending") =>
    run(async () => {
      await call("update_task", { task_id: task.id, note, status });
      keep(undefined);
    });
  return (
    <section class="stack" aria-label="Notes">
      <h3>Notes</h3>
      {can("update_task") ? (
        <form class="stack" onSubmit={submitted(() => send())}>
          <textarea
            aria-label="Note"
            readOnly={busy}
            placeholder="Leave a note for whoever works on this"
            required
            value={note ?? ""}
            onKeyDown={submitOnCtrlEnter}
            onInput={({ currentTarget }) => keep(currentTarget.value)}
          />
          <Problem error={error} />
          <footer>
            <button type="submit" disabled={busy}>
              Add note
            </button>
            {task.status === "waiting" && (
              <button
                type="button"
                class="primary"
                disabled={busy || !note}
                onClick={() => send("pending")}
              >
                Answer and hand back
              </button>
            )}
          </footer>
        </form>
      ) : (
        task.notes.length === 0 && <p class="faint">None</p>
      )}
      {task.notes.toReversed().map(({ by, at, text }) => (
        <article class="note">
          <header>
            <b>{by}</b>
            <Ago at={at} />
          </header>
          <Markdown text={text} />
        </article>
      ))}
      <More onClick={onOlder} />
    </section>
  );
}
