import type { ComponentChildren } from "preact";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { draftOf } from "../data/drafts.ts";
import { Problem } from "./states.tsx";

interface Action {
  label: string;
  /** Resolves with false if the person went back, and their text is then kept. */
  send(text: string): Promise<boolean>;
}

interface Props {
  /** Names its draft. */
  name: string;
  label: string;
  placeholder: string;
  /** Needs a text. Ctrl-Enter does this. */
  reply: Action;
  /** May go without a text. */
  other?: (Action & { isPrimary?: boolean }) | undefined;
  /** Further controls, after the buttons. */
  children?: ComponentChildren;
}

/** A text and the ways to send it. The text is forgotten only once it is stored. */
export function ReplyForm({ name, label, placeholder, reply, other, children }: Props) {
  const { run, busy, error } = useAction();
  const draft = draftOf<string>(name);
  const act = ({ send }: Action) =>
    run(async () => {
      if (await send(draft.value?.trim() ?? "")) draft.keep(undefined);
    });
  return (
    <form class="stack reply" onSubmit={submitted(() => act(reply))}>
      <textarea
        aria-label={label}
        placeholder={placeholder}
        required
        readOnly={busy}
        value={draft.value ?? ""}
        onKeyDown={submitOnCtrlEnter}
        onInput={({ currentTarget }) => draft.keep(currentTarget.value || undefined)}
      />
      <Problem error={error} />
      <footer>
        <button
          type="submit"
          class={other?.isPrimary ? "" : "primary"}
          disabled={busy || !draft.value?.trim()}
        >
          {reply.label}
        </button>
        {other && (
          <button
            type="button"
            class={other.isPrimary ? "primary" : ""}
            disabled={busy}
            onClick={() => act(other)}
          >
            {other.label}
          </button>
        )}
        {children}
      </footer>
    </form>
  );
}
