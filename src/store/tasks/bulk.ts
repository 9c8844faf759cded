import { metadataEntries } from "../../model/references.ts";
import { linkKey } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import { indexAll, unindex } from "../search/index.ts";
import type { Sql } from "../sql.ts";
import { loadTask, type Task, toRow, wordsOf } from "./task.ts";

/** Stores new tasks and their indexes in a few statements. The log and readiness are the caller's. */
export function storeTasks(sql: Sql, tasks: Task[]): void {
  sql.insertAll("tasks", tasks.map(toRow));
  sql.insertAll(
    "task_labels",
    tasks.flatMap(({ id, labels }) => labels.map((label) => ({ label: fold(label), task: id }))),
  );
  sql.insertAll(
    "blockers",
    tasks.flatMap(({ id, blocked_by }) => blocked_by.map((blocker) => ({ blocker, task: id }))),
  );
  sql.insertAll(
    "task_links",
    tasks.flatMap(({ id, docs }) => docs.map((link) => ({ link: linkKey(link), task: id }))),
  );
  sql.insertAll(
    "task_metadata",
    tasks.flatMap(({ id, metadata }) =>
      metadataEntries(metadata).map((entry) => ({ entry, task: id })),
    ),
  );
  const searchable = tasks.filter(({ purged_at }) => purged_at === null);
  indexAll(
    sql,
    "task",
    searchable.map((task) => ({ id: task.id, ...wordsOf(task) })),
  );
}

/** Removes the rows that find a task, but not its own. */
export function unindexTask(sql: Sql, task: Task): void {
  for (const label of task.labels)
    sql.run("DELETE FROM task_labels WHERE label = ? AND task = ?", fold(label), task.id);
  for (const blocker of task.blocked_by)
    sql.run("DELETE FROM blockers WHERE blocker = ? AND task = ?", blocker, task.id);
  for (const link of task.docs)
    sql.run("DELETE FROM task_links WHERE link = ? AND task = ?", linkKey(link), task.id);
  for (const entry of metadataEntries(task.metadata))
    sql.run("DELETE FROM task_metadata WHERE entry = ? AND task = ?", entry, task.id);
  unindex(sql, "task", task.id);
}

/** As `storeTasks`, where some may be there already. */
export function replaceTasks(sql: Sql, tasks: Task[]): void {
  const query = "SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?))";
  for (const id of sql.column<number>(query, JSON.stringify(tasks.map((task) => task.id)))) {
    const earlier = loadTask(sql, id);
    if (earlier) unindexTask(sql, earlier);
  }
  storeTasks(sql, tasks);
}
