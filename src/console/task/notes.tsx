import { useState } from "preact/hooks";
import { randomKey } from "../../client/transport.ts";
import type { TaskDetail } from "../../model/task-views.ts";
import { overrideOf } from "../board/claims.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { draftOf } from "../data/drafts.ts";
import { isEscalated } from "../review/review.tsx";
import { Author } from "../ui/author.tsx";
import { detailsOf } from "../ui/failure.ts";
import { Markdown } from "../ui/markdown.tsx";
import { More, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { toast } from "../ui/toasts.tsx";
import type { Edit } from "./edit.ts";

export function Notes({ task, onOlder }: { task: TaskDetail; onOlder: (() => void) | undefined }) {
  const backend = useBackend();
  const { can } = backend;
  const { run, busy, error } = useAction();
  const draft = draftOf<{ text: string; key: string }>(`${task.id} note`);
  const note = draft.value?.text;
  // The key changes with the text, so only the same note counts as sent already.
  const keep = (text: string) => draft.keep(text ? { text, key: randomKey() } : undefined);
  const [interrupts, setInterrupts] = useState(true);
  const isHeld = task.claimed_by !== undefined;

  async function store(more: Edit, key?: string) {
    const result = await backend.write("update_task", { task_id: task.id, note, ...more }, key);
    // A plain note from the one who was asked answers the question.
    if (result.notice && result.task.status !== task.status) toast(result.notice);
    keep("");
  }
  const addNote = () =>
    store({ interrupt: isHeld && interrupts }, draft.value?.key).catch((failure) => {
      // The same note was stored by an earlier attempt, when the task was held or not.
      if (detailsOf(failure).reason !== "key_reused") throw failure;
      keep("");
    });
  const stop = async () =>
    store({ status: "waiting", ...(await overrideOf(backend, task, task.claimed_by)) });
  return (
    <section class="stack" aria-label="Notes">
      <h3>Notes</h3>
      {can("update_task") ? (
        <form class="stack" onSubmit={submitted(() => run(addNote))}>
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
                  onClick={() => run(stop)}
                >
                  Stop
                </button>
              </>
            )}
            {task.waiting_for === "answer" && !isEscalated(task) && (
              <button
                type="button"
                class="primary"
                disabled={busy || !note}
                onClick={() =>
                  run(() => store({ status: "pending", expected_version: task.version }))
                }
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
