// What must hold between a workspace's tables. Each query finds the rows that break it.

const OPEN = "status IN ('pending', 'in_progress', 'waiting')";
const differ = (a: string, b: string) =>
  `SELECT * FROM (${a} EXCEPT ${b}) UNION ALL SELECT * FROM (${b} EXCEPT ${a})`;

const RULES = {
  "a task is blocked if its parent is, or a blocker is open": `
    SELECT id FROM tasks AS task WHERE deleted_at IS NULL AND blocked != (
      EXISTS (SELECT 1 FROM tasks WHERE id = task.parent_id AND blocked) OR
      EXISTS (SELECT 1 FROM json_each(task.blocked_by) JOIN tasks ON tasks.id = value WHERE tasks.${OPEN}))`,
  "a task knows whether it has an open subtask": `
    SELECT id FROM tasks AS task WHERE deleted_at IS NULL
    AND has_open_subtask != EXISTS (SELECT 1 FROM tasks WHERE parent_id = task.id AND ${OPEN})`,
  "a task knows the nearest project above it": `
    SELECT id FROM tasks AS task WHERE deleted_at IS NULL
    AND project IS NOT (SELECT iif(is_project, id, project) FROM tasks WHERE id = task.parent_id)`,
  "a task is under the strictest review of it and its ancestors": `
    SELECT id FROM tasks AS task WHERE deleted_at IS NULL AND ifnull(review_rule, '') !=
      max(ifnull(review, ''), ifnull((SELECT review_rule FROM tasks WHERE id = task.parent_id), ''))`,
  "only a task that waits is in review or asks anyone":
    "SELECT id FROM tasks WHERE status != 'waiting' AND coalesce(waiting_for, ask) NOT NULL",
  "a task counts what is under it": `
    SELECT id FROM tasks AS task WHERE deleted_at IS NULL AND (below, below_done, below_cancelled) != (
      SELECT total(below + 1), total(below_done + (status = 'completed')), total(below_cancelled + (status = 'cancelled'))
      FROM tasks WHERE parent_id = task.id)`,
  "a task knows whether it has subtasks":
    "SELECT id FROM tasks WHERE deleted_at IS NULL AND has_subtasks != (below > 0)",
  "a task has a signature of its labels, and of its metadata": `
    SELECT id FROM tasks WHERE (label_bits = 0) != (labels = '[]') OR (metadata_bits = 0) != (metadata = '{}')`,
  "a task knows whether it links to documents":
    "SELECT id FROM tasks WHERE has_docs != (docs != '[]')",
  "metadata is mirrored": differ(
    "SELECT entry ->> 0, entry ->> 1, task FROM task_metadata",
    "SELECT key, value, tasks.id FROM tasks, json_each(metadata)",
  ),
  "blockers are mirrored": differ(
    "SELECT blocker, task FROM blockers",
    "SELECT value, tasks.id FROM tasks, json_each(blocked_by)",
  ),
  "links are mirrored": `
    SELECT 1 WHERE (SELECT count(*) FROM task_links) != (SELECT total(json_array_length(docs)) FROM tasks)`,
  "a snapshot is kept only for drift":
    "SELECT id FROM snapshots WHERE digest NOT IN (SELECT was FROM drift)",
  "updates wait only under a claim that has not ended":
    "SELECT id FROM updates WHERE NOT interrupt AND claim NOT IN (SELECT id FROM claims WHERE ended_at IS NULL)",
  "labels are mirrored": `
    SELECT 1 WHERE (SELECT count(*) FROM task_labels) != (SELECT total(json_array_length(labels)) FROM tasks)`,
  "notes are counted": `
    SELECT id FROM tasks WHERE notes != (SELECT count(*) FROM notes WHERE task = tasks.id AND NOT removed)`,
  "the search index holds each row once": differ(
    "SELECT rowid FROM search",
    `SELECT * FROM (SELECT id * 4 FROM tasks WHERE purged_at IS NULL UNION SELECT id * 4 + 1 FROM notes
     UNION SELECT id * 4 + 2 FROM pieces UNION SELECT id * 4 + 3 FROM documents WHERE purged_at IS NULL)`,
  ),
  "pieces belong to a document": differ(
    "SELECT id FROM pieces",
    "SELECT value ->> 0 FROM documents, json_each(layout)",
  ),
  "the log ends at each item's version": `
    SELECT id FROM (SELECT id, version, last_entry, 'task' AS kind FROM tasks
      UNION ALL SELECT id, version, last_entry, 'document' FROM documents) AS item
    WHERE last_entry > (SELECT through FROM pruned) AND NOT EXISTS (
      SELECT 1 FROM log WHERE seq = last_entry AND item = id AND log.kind = item.kind AND log.version = item.version)`,
  "each entry follows the version before it": `
    SELECT log.seq FROM log JOIN log AS earlier ON earlier.seq = log.previous
    WHERE earlier.item != log.item OR log.version <= earlier.version
      OR (log.version > earlier.version + 1 AND (log.kind = 'task' OR log.action = 'updated'))`,
};

/** The rules that are broken. `rowsOf` runs a query. */
export async function audit(rowsOf: (query: string) => unknown[] | Promise<unknown[]>) {
  const broken = [];
  for (const [rule, query] of Object.entries(RULES)) {
    const rows = await rowsOf(`${query} LIMIT 5`);
    if (rows.length > 0) broken.push(`${rule}: ${JSON.stringify(rows)}`);
  }
  return broken;
}
