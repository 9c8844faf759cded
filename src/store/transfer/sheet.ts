import type { ExportedTask } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import type { StoredNote } from "../tasks/notes.ts";
import { requireTask } from "../tasks/task.ts";
import { namesIn, shownFields } from "../tasks/view.ts";

const PAGE_CHARACTERS = 1_000_000;

/** The tasks after an id, as a spreadsheet shows them. None are left when none are returned. */
export function sheetPage({ sql }: Reading, after: number) {
  const query = "SELECT id FROM tasks WHERE id > ? AND deleted_at IS NULL ORDER BY id LIMIT 500";
  const page = { tasks: [] as ExportedTask[], last: after };
  let size = 0;
  for (const id of sql.column<number>(query, after)) {
    if (size > PAGE_CHARACTERS) break;
    const task = requireTask(sql, id);

    const notes = task.notes
      ? sql.all<StoredNote>("SELECT * FROM notes WHERE task = ? AND NOT removed ORDER BY id", id)
      : [];
    size += notes.reduce((sum, { text }) => sum + text.length, task.description.length);
    page.last = id;
    page.tasks.push({
      id: taskId(id),
      source_id: task.source_id,
      ...shownFields(task, namesIn(sql)),
      created_at: iso(task.created_at),
      updated_at: iso(task.updated_at),
      completed_at: iso(task.completed_at) ?? null,
      notes: notes.map(({ author, at, text }) => ({ author, at: iso(at), text })),
    });
  }
  return page;
}
