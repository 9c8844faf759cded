import { signal } from "@preact/signals";
import type { Message } from "./parent.ts";

// What the board shows, and in which theme. It is kept in the frame's query, so that it outlasts a reload.

const PARAMETERS = ["label", "under", "theme"];

export const filters = signal<{ label?: string | undefined; under?: string | undefined }>({});

export function applyView(): void {
  const query = new URLSearchParams(location.search);
  filters.value = {
    label: query.get("label") || undefined,
    under: query.get("under") || undefined,
  };
  const theme = query.get("theme");
  document.documentElement.style.colorScheme = theme === "light" || theme === "dark" ? theme : "";
}

/** Sets the parameters that a message gives, clears those that it gives as null, and leaves the rest. */
export function changeView(message: Message): void {
  const url = new URL(location.href);
  for (const name of PARAMETERS) {
    const value = message[name];
    if (typeof value === "string") url.searchParams.set(name, value);
    if (value === null) url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
  applyView();
}
