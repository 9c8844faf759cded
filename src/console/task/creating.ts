import { signal } from "@preact/signals";

export interface Creation {
  kind: "task" | "subtask" | "project";
  /** What it goes under: the chosen project, or a subtask's parent. */
  parent?: string | undefined;
}

/** Set while the dialog for a new task is open. */
export const newTask = signal<Creation | undefined>(undefined);
