import { Refusal } from "../../model/failure.ts";
import type { ImportedTask, ImportWarning } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { isOpen } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import type { Calendar } from "./calendar.ts";
import type { Draft } from "./draft.ts";
import { fit } from "./fit.ts";
import { type Graph, inOrder, NONE } from "./graph.ts";
import { link, type References } from "./links.ts";
import { Names } from "./names.ts";
import { Shelf } from "./shelf.ts";

/** Text can outgrow its file, as when each row's description repeats the names of many columns. */
const MOST_HELD_BYTES = 1.4 * LIMITS.importBytes;
const BYTES_A_LINK = 16;

/** Takes a file's drafts one by one, and holds them compactly until all can be checked together. */
export class Collector {
  warningCount = 0;
  weakIds = false;
  /** Whether a link may name a task by its title, as in a sheet that is kept by hand. */
  linksByTitle = false;
  readonly #calendar: Calendar;
  readonly #names = new Names();
  readonly #rows: number[] = [];
  readonly #tasks = new Shelf<ReturnType<typeof packed>>();
  readonly #references = new Shelf<References>();
  readonly #warnings: ImportWarning[] = [];
  #links = 0;

  constructor(calendar: Calendar) {
    this.#calendar = calendar;
  }

  get count(): number {
    return this.#rows.length;
  }

  /** Returns the task's key, by which later drafts may link to it. */
  add(draft: Draft): string {
    const task = this.count;
    const { row, parent, blocked_by, blocks } = draft;
    this.#refuseExcess(row);
    const namesake = this.#names.add(draft, this.linksByTitle);
    if (namesake !== undefined) {
      draft.number = undefined;
      draft.warnings.push(
        `The id ${quote(draft.id)} is also that of row ${this.#rows[namesake]}. Both tasks were kept, and links lead to the first.`,
      );
    }
    this.#calendar.read(draft);
    fit(draft);
    this.#rows.push(row);
    this.#tasks.push(packed(draft));
    if (parent || blocked_by.length + blocks.length > 0) {
      this.#references.push([task, parent, blocked_by, blocks]);
      this.#links += blocked_by.length + blocks.length;
    }
    for (const message of draft.warnings) this.warn(row, message);
    return this.#names.keys[task] ?? "";
  }

  #refuseExcess(row: number): void {
    const held = this.#tasks.bytes + this.#references.bytes + this.#links * BYTES_A_LINK;
    if (this.count < LIMITS.importTasks && held <= MOST_HELD_BYTES) return;
    const excess =
      held > MOST_HELD_BYTES ? "text than" : `than the ${LIMITS.importTasks} tasks that`;
    const message = `The file holds more ${excess} one import takes. Split it before row ${row}, and import each part.`;
    throw new Refusal("limit_exceeded", message);
  }

  warn(row: number, message: string): void {
    this.warningCount++;
    // Warnings about links arrive last, whatever their rows.
    const place = this.#warnings.findLastIndex((warning) => warning.row <= row) + 1;
    if (place === LIMITS.importWarnings) return;
    this.#warnings.splice(place, 0, { row, message });
    this.#warnings.splice(LIMITS.importWarnings);
  }

  /** Makes the checks that need the whole file. */
  finish() {
    this.#calendar.settle();
    const graph = link(
      this.#names,
      this.#references.drain(),
      (task) => `in row ${this.#rows[task]}`,
      (task, message) => this.warn(this.#rows[task] ?? 0, message),
    );
    const { count, weakIds, warningCount } = this;
    return {
      count,
      weakIds,
      warningCount,
      warnings: this.#warnings,
      tasks: (): Iterable<ImportedTask> =>
        inOrder(graph).map((task) => this.#unpacked(task, graph)),
    };
  }

  #unpacked(task: number, { parents, blockers }: Graph): ImportedTask {
    const [fields, dates, notes] = this.#tasks.at(task);
    const [number, title, description, status, priority, labels, assignee, docs] = fields;
    const [due, created, updated, completed] = dates;
    const calendar = this.#calendar;
    const keyOf = (other: number) => this.#names.keys[other] ?? "";
    return {
      row: this.#rows[task] ?? 0,
      key: keyOf(task),
      number: number || undefined,
      title,
      description,
      status,
      priority,
      labels,
      assignee: assignee || null,
      due: calendar.due(due),
      parent: keyOf(parents[task] ?? NONE) || null,
      blocked_by: blockers[task]?.map(keyOf) ?? [],
      docs,
      created_at: calendar.moment("created_at", created),
      updated_at: calendar.moment("updated_at", updated),
      completed_at: isOpen(status) ? undefined : calendar.moment("completed_at", completed),
      notes: notes.map(([author, at, text]) => ({
        author,
        at: calendar.moment("notes", at),
        text,
      })),
    };
  }
}

/** Arrays, so that the names of the fields are not held once for each task. */
function packed(draft: Draft) {
  const { number = 0, title, description, status, priority, labels, assignee, docs } = draft;
  return [
    [number, title, description, status, priority, labels, assignee, docs],
    [draft.due, draft.created_at, draft.updated_at, draft.completed_at],
    draft.notes.map(({ author, at, text }) => [author, at, text] as const),
  ] as const;
}
