import type { TaskDetail } from "../../model/task-views.ts";
import type { Backend } from "../data/backend.ts";

/** A task with all of its description, and so many more pages of its notes. */
export async function loadTask({ call }: Backend, task_id: string, olderPages = 0) {
  let page = await call("get_task", { task_id });
  const task: TaskDetail = { ...page.task };
  for (let older = 0; page.next_cursor; ) {
    const unfinished =
      page.task.description_cut ||
      page.task.notes.some(({ cut }) => cut) ||
      task.notes.length === 0;
    if (!unfinished && older++ >= olderPages) break;
    page = await call("get_task", { task_id, cursor: page.next_cursor });
    task.description = (task.description ?? "") + (page.task.description ?? "");
    const notes = [...page.task.notes];
    const [oldest, ...rest] = task.notes;
    const end = oldest?.cut && notes.pop();
    task.notes = [
      ...notes,
      ...(end ? [{ ...end, text: oldest.text + end.text }, ...rest] : task.notes),
    ];
  }
  return { task, hasOlder: page.next_cursor !== undefined };
}
