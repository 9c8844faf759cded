import { X } from "lucide-preact";
import type { Backend } from "../data/backend.ts";
import { cell } from "../data/cell.ts";
import { refresh } from "../data/query.ts";
import { messageOf } from "./failure.ts";

interface Toast {
  text: string;
  action?: { label: string; run(): Promise<unknown> } | undefined;
}

const SHOWN_MS = 8000;
const latest = cell<Toast | undefined>(undefined);

export function toast(text: string, action?: Toast["action"]): void {
  const shown = { text, action };
  latest.set(shown);
  setTimeout(() => latest.get() === shown && latest.set(undefined), SHOWN_MS);
}

export function toastFailure(error: unknown): void {
  toast(messageOf(error));
}

export function Toasts() {
  const { text, action } = latest.useValue() ?? {};
  const act = () => {
    latest.set(undefined);
    action?.run().then(refresh, toastFailure);
  };
  return (
    <div class="toasts" role="status">
      {text && (
        <p class="toast">
          <span>{text}</span>
          {action && (
            <button type="button" onClick={act}>
              {action.label}
            </button>
          )}
          <button
            type="button"
            class="icon"
            aria-label="Dismiss"
            onClick={() => latest.set(undefined)}
          >
            <X />
          </button>
        </p>
      )}
    </div>
  );
}

/** Says that something was done, and offers to take it back. */
export function offerUndo({ call, can }: Backend, text: string, change: number | undefined): void {
  async function run() {
    const [kept] = (await call("undo", { change_ids: [change ?? 0] })).skipped;
    if (kept) toast(`Not all of it was undone: ${kept.reason}.`);
  }
  toast(text, change && can("undo") ? { label: "Undo", run } : undefined);
}
