import type { ImportedTask } from "../../model/import.ts";
import { type BatchPreview, PREVIEW_LIMITS, type PreviewRow } from "../../model/import-preview.ts";
import { taskId } from "../../model/task.ts";
import { FIELD_NAMES, type FieldName, type Fields } from "../../model/task-fields.ts";
import { characterStart, clip } from "../../model/text.ts";
import { SHOWN_CHARACTERS, shownValue } from "../history/values.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { loadSummary, type Task } from "../tasks/task.ts";
import { namesIn, shownFields } from "../tasks/view.ts";
import type { Merge } from "./merge.ts";

/** Writes down what a batch of a dry run would do. */
export class Preview {
  readonly result: BatchPreview = { rows: [], overwrites: [] };
  readonly #sql: Sql;
  readonly #isFirstBatch: boolean;
  /** The titles that the batch would give, by the id of the task. */
  readonly #titles = new Map<number, string>();

  constructor(sql: Sql, isFirstBatch: boolean) {
    this.#sql = sql;
    this.#isFirstBatch = isFirstBatch;
  }

  created(row: ImportedTask, id: number, fields: Fields, source_id: string | null): void {
    this.#titles.set(id, fields.title);
    this.#addRow(row, { ...fields, source_id, notes: row.notes.length }, { action: "create" });
  }

  unchanged(row: ImportedTask, task: Task): void {
    this.#addRow(row, task, { action: "unchanged", id: taskId(task.id) });
  }

  updated(row: ImportedTask, task: Task, { edits, notes }: Merge): void {
    const id = taskId(task.id);
    const edited = { ...task, ...edits, notes: task.notes + notes.length };
    this.#titles.set(task.id, edited.title);
    this.#addRow(row, edited, { action: "update", id });
    if (this.result.overwrites.length === PREVIEW_LIMITS.overwrites) return;

    const changes = FIELD_NAMES.filter((field) => field in edits).map((field) => ({
      field,
      ...whereTheyDiffer(this.#asText(task, field), this.#asText(edited, field)),
    }));
    const { title } = task;
    this.result.overwrites.push({ row: row.row, id, title, changes, new_notes: notes.length });
  }

  #addRow(
    { row }: ImportedTask,
    task: Fields & Pick<Task, "source_id" | "notes">,
    outcome: Pick<PreviewRow, "action" | "id">,
  ): void {
    if (!this.#isFirstBatch || this.result.rows.length === PREVIEW_LIMITS.rows) return;
    const { title, status, priority, labels, due, start, is_project, checks, notes } = task;
    this.result.rows.push({
      row,
      ...outcome,
      source_id: task.source_id ?? undefined,
      title,
      description: clip(task.description, SHOWN_CHARACTERS),
      status,
      priority,
      labels,
      assignee: task.assignee && assigneeName(this.#sql, task.assignee),
      due,
      start,
      is_project,
      parent: task.parent_id === null ? null : this.#titleOf(task.parent_id),
      blocked_by: task.blocked_by.map((id) => this.#titleOf(id)),
      checks,
      links: shownFields(task, namesIn(this.#sql), ["links"]).links ?? [],
      notes,
    });
  }

  /** Links are shown by title, as a task that only the dry run has made has no id. */
  #asText(task: Fields, field: FieldName): string {
    if (field === "parent_id") return task.parent_id === null ? "" : this.#titleOf(task.parent_id);
    if (field === "blocked_by") return task.blocked_by.map((id) => this.#titleOf(id)).join(", ");
    return shownValue(this.#sql, field, task[field]);
  }

  #titleOf(id: number): string {
    return this.#titles.get(id) ?? loadSummary(this.#sql, id)?.title ?? "(a new task)";
  }
}

/** Cuts two long texts to the place where they begin to differ. */
function whereTheyDiffer(from: string, to: string) {
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  const isInView = shared < SHOWN_CHARACTERS / 2;
  const start = isInView ? 0 : characterStart(from, shared - SHOWN_CHARACTERS / 4);
  const cut = (text: string) => clip((isInView ? "" : "…") + text.slice(start), SHOWN_CHARACTERS);
  return { from: cut(from), to: cut(to) };
}
