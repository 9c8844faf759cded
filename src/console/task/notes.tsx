import { useState } from "preact/hooks";
import type { Status } from "../../model/task.ts";
import type { TaskDetail } from "../../model/task-views.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useDraft } from "../data/draft.ts";
import { Author } from "../ui/author.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { More, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";

export function Notes({ task, onOlder }: { task: TaskDetail; onOlder: (() => void) | undefined }) {
  const { call, can } = useBackend();
  const { run, busy, error } = useAction();
  const [note, keep] = useDraft<string>(`${task.id} note`);
  const [interrupts, setInterrupts] = useState(true);
  const isHeld = task.claimed_by !== undefined;
  const send = (more: { status?: Status; force?: true; interrupt?: boolean }) =>
    run(async () => {
      await call("update_task", { task_id: task.id, note, ...more });
      keep(undefined);
    });
  return (
    <section class="stack" aria-label="Notes">
      <h3>Notes</h3>
      {can("update_task") ? (
        <form class="stack" onSubmit={submitted(() => send({ interrupt: isHeld && interrupts }))}>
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
            {isHeld && (
              <>
                <label
                  class="check"
                  title="The agent cannot complete the task until it has been shown this note"
                >
                  <input
                    type="checkbox"
                    checked={interrupts}
                    onChange={() => setInterrupts(!interrupts)}
                  />
                  Interrupt the agent
                </label>
                <button
                  type="button"
                  class="end failed"
                  disabled={busy}
                  title="End the agent's claim, and park the task for a person"
                  onClick={() => send({ status: "waiting", force: true })}
                >
                  Stop
                </button>
              </>
            )}
            {task.status === "waiting" && (
              <button
                type="button"
                class="primary"
                disabled={busy || !note}
                onClick={() => send({ status: "pending" })}
              >
                Answer and hand back
              </button>
            )}
          </footer>
        </form>
      ) : (
        task.notes.length === 0 && <p class="faint">None</p>
      )}
      {task.notes.toReversed().map(({ by, credential, at, text, interrupt, told_at }) => (
        <article class="note">
          <header>
            <span>
              <Author name={by} credential={credential} />
            </span>
            <Ago at={at} />
            {told_at && (
              <span class="chip">
                Agent told <Ago at={told_at} />
              </span>
            )}
            {interrupt && !told_at && (
              <span class="chip warning">
                {isHeld ? "Agent not told yet" : "Agent was not told"}
              </span>
            )}
          </header>
          <Markdown text={text} />
        </article>
      ))}
      <More onClick={onOlder} />
    </section>
  );
}
