import { Pencil } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { submit, submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { draftOf } from "../data/drafts.ts";
import { askToDiscard } from "./questions.tsx";
import { Problem } from "./states.tsx";

/** A text as it is stored at this moment, and the means to replace it. */
export interface StoredText {
  text: string;
  replace(text: string): Promise<unknown>;
}

interface Props {
  /** What it belongs to. With `name`, this names its draft. */
  owner: string;
  name: string;
  /** The text that is on screen. */
  current: string;
  /** Enter saves it. */
  isOneLine?: boolean;
  canEdit: boolean;
  load(): Promise<StoredText>;
  /** How it looks when it is not being edited. */
  children: ComponentChildren;
}

/** A text that is edited in place. It replaces someone else's newer text only after showing it. */
export function EditableText({ owner, name, current, isOneLine, canEdit, load, children }: Props) {
  const { run, busy, error } = useAction();
  const { value: draft, keep } = draftOf<{ base: string; text: string }>(`${owner} ${name}`);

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
      const latest = await load();
      // An earlier attempt may have been stored, though its answer was lost.
      if (!draft || latest.text === draft.text.trim() || latest.text === draft.text)
        return keep(undefined);
      if (latest.text !== current)
        throw new Error(`Someone has just changed the ${name}, so your text was not saved.`);
      await latest.replace(draft.text);
      keep(undefined);
    }),
  );
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    if (!isOneLine || event.key !== "Enter" || event.isComposing) return submitOnCtrlEnter(event);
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
          {canEdit && (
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
