import { Pencil } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TaskDetail } from "../../model/task-views.ts";
import { submit, submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { draftOf } from "../data/drafts.ts";
import { askToDiscard } from "../ui/questions.tsx";

import { Problem } from "../ui/states.tsx";
import { loadTask } from "./load.ts";

interface Props {
  task: TaskDetail;
  name: "title" | "description";
  /** How it looks when it is not being edited. */
  children: ComponentChildren;
}

/** It replaces someone else's newer text only after showing it. */
export function TextField({ task, name, children }: Props) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  const { value: draft, keep } = draftOf<{ base: string; text: string }>(`${task.id} ${name}`);
  const current = task[name] ?? "";

  const box = useRef<HTMLDivElement>(null);
  const editing = Boolean(draft);
  const wasEditing = useRef(editing);
  useLayoutEffect(() => {
    if (editing !== wasEditing.current)
      box.current?.querySelector<HTMLElement>("textarea, button")?.focus();
    wasEditing.current = editing;
  }, [editing]);

  const save = submitted(() =>
    run(async () => {
      const { task: latest } = await loadTask(backend, task.id);
      // An earlier attempt may have been stored, though its answer was lost.
      if (!draft || latest[name] === draft.text.trim() || (latest[name] ?? "") === draft.text)
        return keep(undefined);
      if ((latest[name] ?? "") !== current)
        throw new Error(`The ${name} was not saved, as someone has just changed it.`);
      const edit = draft.text || name === "title" ? { [name]: draft.text } : { clear: [name] };
      await backend.write("update_task", {
        task_id: task.id,
        expected_version: latest.version,
        ...edit,
      });
      keep(undefined);
    }),
  );
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    if (name === "description" || event.key !== "Enter" || event.isComposing)
      return submitOnCtrlEnter(event);
    event.preventDefault();
    submit(event.currentTarget.form);
  }

  async function discard() {
    if (draft?.text === draft?.base || (await askToDiscard(`the ${name}`))) keep(undefined);
  }

  const overtaken = draft && !busy && draft.base !== current && draft.text !== current;
  return (
    <div ref={box} class={`text-field ${name}`}>
      {draft ? (
        <form class="stack" onSubmit={save}>
          <textarea
            aria-label={name}
            readOnly={busy}
            value={draft.text}
            onKeyDown={onKeyDown}
            onInput={({ currentTarget }) => keep({ ...draft, text: currentTarget.value })}
          />
          {overtaken && (
            <div class="notice warning stack" role="alert">
              <b>Someone changed the {name} while you were typing. It is now:</b>
              <p class="verbatim">{current}</p>
            </div>
          )}
          <Problem error={error} />
          <footer>
            <button type="submit" class="primary" disabled={busy}>
              {overtaken ? "Replace it with mine" : "Save"}
            </button>
            <button type="button" class="quiet" onClick={discard}>
              Discard
            </button>
          </footer>
        </form>
      ) : (
        <>
          {children}
          {backend.can("update_task") && (
            <button
              type="button"
              class="icon"
              aria-label={`Edit ${name}`}
              onClick={() => keep({ base: current, text: current })}
            >
              <Pencil />
            </button>
          )}
        </>
      )}
    </div>
  );
}
