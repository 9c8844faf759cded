import { Refusal } from "../../model/failure.ts";
import type { ImportedTask, ImportWarning, OwnFields } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { isOpen } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import type { Calendar } from "./calendar.ts";
import type { Draft } from "./draft.ts";
import { fit } from "./fit.ts";
import type { Glossary } from "./glossary.ts";
import { type Graph, inOrder, NONE } from "./graph.ts";
import { type HoldRules, Holds } from "./holds.ts";
import { PackedList } from "./packed-list.ts";
import { RowKeys } from "./row-keys.ts";
import { RowLinks } from "./row-links.ts";

/** Text can outgrow its file, as when each row's description repeats the names of many columns. */
const MOST_HELD_BYTES = 1.4 * LIMITS.importBytes;
/** A task's key and its row, in the lists and maps that find it. */
const KEY_BYTES = 150;
const NO_TASKS =
  "The file holds no tasks. If it was sent with curl -d, which removes line breaks, use --data-binary.";

/** Takes a file's drafts one by one, and holds them compactly until all can be checked together. */
export class Collector {
  warningCount = 0;
  /** Whether the file names blockers only in the blockers' own rows. */
  addsBlockers = false;
  /** Whether a link may name a task by its title, as in a sheet that is kept by hand. */
  linksByTitle = false;
  /** The rarer fields that the format has, with the values of a draft that does not set them. */
  ownDefaults: OwnFields | undefined;
  /** What a task of each status keeps from being ready at the source. */
  readonly holdRules: HoldRules = { waiting: "subtasks" };
  /** In a folder, the file that each row is. */
  readonly files = new Map<number, string>();
  readonly #calendar: Calendar;
  readonly #glossary: Glossary;
  readonly #holds = new Holds();
  readonly #keys = new RowKeys();
  /** The row of each task. Tasks are numbered in file order from 0. */
  readonly #rows: number[] = [];
  readonly #tasks = new PackedList<ReturnType<typeof packed>>();
  readonly #links = new RowLinks(this.#keys, this.#rows, (row, text) => this.warn(row, text));
  readonly #warnings: ImportWarning[] = [];

  constructor(calendar: Calendar, glossary: Glossary) {
    this.#calendar = calendar;
    this.#glossary = glossary;
  }

  get count(): number {
    return this.#rows.length;
  }

  /** Returns the task's key, by which later drafts may link to it. */
  add(draft: Draft): string {
    const task = this.count;
    const { row } = draft;
    this.#refuseExcess(row);
    const sameId = this.#keys.add(draft, this.linksByTitle);
    if (sameId !== undefined) {
      draft.number = undefined;
      draft.warnings.push(
        `The id ${quote(draft.id)} is also that of row ${this.#rows[sameId]}. Both tasks were kept, and links lead to the first.`,
      );
    }
    this.#glossary.read(draft);
    this.#calendar.read(draft);
    fit(draft);
    this.#rows.push(row);
    this.#holds.add(task, draft, this.holdRules);
    this.#tasks.push(packed(draft));
    this.#links.add(task, draft);
    for (const message of draft.warnings) this.warn(row, message);
    return this.#keys.keyOf(task);
  }

  #refuseExcess(row: number): void {
    const held = this.#tasks.bytes + this.#links.bytes;
    if (this.count < LIMITS.importTasks && held <= MOST_HELD_BYTES) return;
    const excess =
      held > MOST_HELD_BYTES ? "text than" : `than the ${LIMITS.importTasks} tasks that`;
    const message = `The file holds more ${excess} one import takes. Split it before row ${row}, and import each part.`;
    throw new Refusal("limit_exceeded", message);
  }

  /** Counts every warning, and keeps the first few by row. */
  warn(row: number, message: string): void {
    this.warningCount++;
    // Warnings about links arrive last, whatever their rows.
    const place = this.#warnings.findLastIndex((warning) => warning.row <= row) + 1;
    if (place === LIMITS.importWarnings) return;
    const file = this.files.get(row);
    this.#warnings.splice(place, 0, {
      row,
      message: file ? `${quote(file)}: ${message}` : message,
    });
    this.#warnings.splice(LIMITS.importWarnings);
  }

  /** Makes the checks that need the whole file. */
  finish() {
    this.#calendar.settle();
    const graph = this.#links.resolve();
    this.#holds.settle(graph, this.#rows, (row, message) => this.warn(row, message));
    for (const message of this.#glossary.unusedWarnings()) this.warn(1, message);
    if (this.count === 0) this.warn(1, NO_TASKS);
    const { count, addsBlockers, warningCount } = this;
    return {
      count,
      heldBytes: this.#tasks.compressedBytes + this.#links.bytes + count * KEY_BYTES,
      addsBlockers,
      warningCount,
      warnings: this.#warnings,
      tasks: (): Iterable<ImportedTask> =>
        inOrder(graph).map((task) => this.#unpacked(task, graph)),
    };
  }

  #unpacked(task: number, { parents, blockers }: Graph): ImportedTask {
    const [fields, dates, notes, given] = this.#tasks.at(task);
    const [number, title, description, priority, labels, assignee, docs] = fields;
    const status = this.#holds.statusOf(task);
    const [due, start, created, updated, completed] = dates;
    const own = this.ownDefaults ? { ...this.ownDefaults, ...given } : given;
    const calendar = this.#calendar;
    const keyOf = (other: number) => this.#keys.keyOf(other);
    return {
      row: this.#rows[task] ?? 0,
      key: keyOf(task),
      repeats: this.#keys.repeatsOf(task),
      number: number || undefined,
      title,
      description,
      status,
      priority,
      labels,
      assignee: assignee || null,
      due: calendar.dateOrTime("due", due),
      own: start ? { ...own, start: calendar.dateOrTime("start", start) } : own,
      parent: keyOf(parents[task] ?? NONE) || null,
      blocked_by: blockers[task]?.map(keyOf) ?? [],
      loose: this.#links.looseOf(task),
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
  const { number = 0, title, description, priority, labels, assignee, docs } = draft;
  return [
    [number, title, description, priority, labels, assignee, docs],
    [draft.due, draft.start, draft.created_at, draft.updated_at, draft.completed_at],
    draft.notes.map(({ author, at, text }) => [author, at, text] as const),
    ...(draft.own ? [draft.own] : []),
  ] as const;
}
