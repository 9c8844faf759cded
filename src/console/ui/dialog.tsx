import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  title: string;
  /** Without its heading. */
  bare?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, bare, onClose, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, [data-first]")?.focus();
    return () => {
      // Its closing is no longer news to whoever showed it.
      dialog?.addEventListener("close", (event) => event.stopImmediatePropagation(), {
        capture: true,
      });
      dialog?.close();
    };
  }, []);
  return (
    <dialog
      ref={element}
      class={bare ? "bare" : ""}
      aria-label={title}
      closedby={bare ? "any" : "closerequest"}
      onClose={onClose}
    >
      {!bare && (
        <header>
          <h2>{title}</h2>
          <button type="button" class="icon" aria-label="Close" onClick={onClose}>
            <X />
          </button>
        </header>
      )}
      {children}
    </dialog>
  );
}
