import { signal } from "@preact/signals";

/** Set while the dialog for a new task is open. */
export const newTask = signal<{ parent?: string } | undefined>(undefined);
