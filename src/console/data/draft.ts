import { useEffect, useState } from "preact/hooks";
import { standing } from "./session.ts";

const keyOf = (name: string) => `${standing.get()?.session?.workspace.id} ${name}`;

export function moveDraft(from: string, to: string): void {
  const draft = sessionStorage.getItem(keyOf(from));
  sessionStorage.removeItem(keyOf(from));
  if (draft) sessionStorage.setItem(keyOf(to), draft);
}

/** Typed text, which outlasts a reload, a change of page and an ended session, until it is cleared. */
export function useDraft<Draft>(name: string) {
  const key = keyOf(name);
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined,
  );

  const unsaved = Boolean(draft);
  useEffect(() => {
    if (!unsaved) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [unsaved]);

  function keep(next: Draft | undefined): void {
    setDraft(next);
    sessionStorage.removeItem(key);
    try {
      if (next) sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // It is too large to store, and lasts as long as the page.
    }
  }
  return [draft, keep] as const;
}
