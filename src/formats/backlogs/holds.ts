import { LIMITS } from "../../model/limits.ts";
import { isOpen, Status } from "../../model/task.ts";
import { type Draft, keep } from "./draft.ts";
import { type Graph, inOrder, NONE } from "./graph.ts";
import { setStatus } from "./words.ts";

// Work that is not ready at its source is not ready here. The store passes blockers and start dates
// down to subtasks, but not a status, and it lets a cancelled blocker go. This file makes up for that.

/** Which tasks a task keeps from being ready at its source. */
export type Hold = (typeof HOLDS)[number];
const HOLDS = ["nothing", "subtasks", "subtasks and dependents"] as const;

export type HoldRules = Partial<Record<Status, Hold>>;

/** As `setStatus`, for a task that its source has put away: unless it was finished, it will be cancelled. */
export function setArchivedStatus(draft: Draft, word: string, known?: Status): void {
  setStatus(draft, word, known);
  keep(draft, "Archived", "yes");
  draft.isArchived = true;
}

/** Finds the pending tasks that must wait because of another task. Tasks are numbered in file order. */
export class Holds {
  /** For each task, a place in the list of statuses, and one in `HOLDS`. */
  readonly #statuses = new Uint8Array(LIMITS.importTasks);
  readonly #holds = new Uint8Array(LIMITS.importTasks);
  readonly #archived: number[] = [];

  /** `rules` says what each status holds at the source. */
  add(task: number, draft: Draft, rules: HoldRules): void {
    const isDropped = draft.isArchived && draft.status !== "completed";
    if (isDropped && isOpen(draft.status)) this.#archived.push(task);
    const hold = draft.holds ?? rules[draft.status] ?? "nothing";
    this.#statuses[task] = Status.options.indexOf(isDropped ? "cancelled" : draft.status);
    this.#holds[task] = HOLDS.indexOf(isDropped ? "subtasks and dependents" : hold);
  }

  /** Changes the statuses, and warns of each change. */
  settle(graph: Graph, rows: number[], warn: (row: number, message: string) => void): void {
    const [firstArchived] = this.#archived;
    if (firstArchived !== undefined) {
      const message = `Tasks that were archived unfinished are cancelled: ${this.#archived.length} in all, of which this is the first.`;
      warn(rows[firstArchived] ?? 0, message);
    }

    /** For each task, the one because of which its subtasks wait. */
    const causes = new Int32Array(rows.length).fill(NONE);
    for (const task of inOrder(graph)) {
      const status = this.statusOf(task);
      const above = causes[graph.parents[task] ?? NONE] ?? NONE;
      const blockers = isOpen(status) ? graph.blockers[task] : undefined;
      const dropped = blockers?.find((other) => this.#holdOf(other) === "subtasks and dependents");
      const cause = dropped ?? above;
      causes[task] = this.#holdOf(task) === "nothing" ? cause : task;
      if (cause === NONE || status !== "pending") continue;

      this.#statuses[task] = Status.options.indexOf("waiting");
      const message = `The task is waiting, not pending: at its source it is held back by row ${rows[cause]}, which is ${this.statusOf(cause)}.`;
      warn(rows[task] ?? 0, message);
    }
  }

  statusOf(task: number): Status {
    return Status.options[this.#statuses[task] ?? 0] ?? "pending";
  }

  #holdOf(task: number): Hold {
    return HOLDS[this.#holds[task] ?? 0] ?? "nothing";
  }
}
