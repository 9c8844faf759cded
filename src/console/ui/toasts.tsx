import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { Backend } from "../data/backend.ts";
import { refresh } from "../data/query.ts";
import { messageOf } from "./failure.ts";

interface Toast {
  text: string;
  action?: { label: string; run(): Promise<unknown> } | undefined;
  /** A failure stays until it is dismissed. */
  isFailure?: boolean;
}

const SHOWN_MS = 8000;
const MOST_FAILURES = 3;
const toasts = signal<Toast[]>([]);

function dismiss(shown: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== shown);
}

/** It takes the place of the last one that was not a failure. */
export function toast(text: string, action?: Toast["action"]): void {
  const shown = { text, action };
  toasts.value = [...toasts.value.filter(({ isFailure }) => isFailure), shown];
  setTimeout(() => dismiss(shown), SHOWN_MS);
}

/** `what` names the thing that failed, where the screen no longer shows it. */
export function toastFailure(error: unknown, what = ""): void {
  const text = `${what} ${messageOf(error)}`.trim();
  const others = toasts.value.filter((other) => other.isFailure && other.text !== text);
  toasts.value = [...others.slice(1 - MOST_FAILURES), { text, isFailure: true }];
}

export function Toasts() {
  const act = (shown: Toast) => {
    dismiss(shown);
    shown.action?.run().then(refresh, toastFailure);
  };
  return (
    <div class="toasts" role="status">
      {toasts.value.map((shown) => (
        <p
          class={shown.isFailure ? "toast failed" : "toast"}
          role={shown.isFailure ? "alert" : undefined}
        >
          <span>{shown.text}</span>
          {shown.action && (
            <button type="button" onClick={() => act(shown)}>
              {shown.action.label}
            </button>
          )}
          <button type="button" class="icon" aria-label="Dismiss" onClick={() => dismiss(shown)}>
            <X />
          </button>
        </p>
      ))}
    </div>
  );
}

interface Done {
  change?: number | undefined;
  notice?: string | undefined;
}

/** Says that something was done, with what the server said of it, and offers to take it back. */
export function offerUndo({ write, can }: Backend, text: string, { change, notice }: Done): void {
  async function run() {
    const [kept] = (await write("undo", { change_ids: [change ?? 0] })).skipped;
    if (kept) toast(`Not all of it was undone: ${kept.reason}.`);
  }
  toast(
    change && notice ? `${text}. ${notice}` : text,
    change && can("undo") ? { label: "Undo", run } : undefined,
  );
}
