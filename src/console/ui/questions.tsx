import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Dialog } from "./dialog.tsx";

interface Question {
  title: string;
  body: ComponentChildren;
  /** The button that says yes. */
  yes: string;
}

const waiting = signal<(Question & { id: number; answer(yes: boolean): void })[]>([]);
let asked = 0;

/** Asks in a dialog, and resolves with the answer. Closing it is a no. */
export function ask(question: Question): Promise<boolean> {
  return new Promise((resolve) => {
    const id = ++asked;
    const answer = (yes: boolean) => {
      waiting.value = waiting.value.filter((other) => other.id !== id);
      resolve(yes);
    };
    waiting.value = [...waiting.value, { ...question, id, answer }];
  });
}

export function askToDiscard(what: string): Promise<boolean> {
  return ask({
    title: "Discard what you typed?",
    body: `Your changes to ${what} have not been saved.`,
    yes: "Discard changes",
  });
}

export function Questions() {
  const [question] = waiting.value;
  if (!question) return null;
  const { id, title, body, yes, answer } = question;
  // A chat app's frame may forbid submitting a form, so the fields in the body are checked here.
  const agree = (form: HTMLFormElement | null) => form?.reportValidity() && answer(true);
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLFormElement }) {
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (isTyping && event.key === "Enter" && (event.ctrlKey || event.metaKey))
      agree(event.currentTarget);
  }
  return (
    <Dialog key={id} title={title} onClose={() => answer(false)}>
      <form class="stack" onKeyDown={onKeyDown}>
        <div>{body}</div>
        <footer>
          <button type="button" class="quiet end" data-first onClick={() => answer(false)}>
            Go back
          </button>
          <button
            type="button"
            class="primary"
            onClick={({ currentTarget }) => agree(currentTarget.form)}
          >
            {yes}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
