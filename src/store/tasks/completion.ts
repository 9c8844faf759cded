import { taskId } from "../../model/task.ts";
import type { Reading } from "../context.ts";
import { MOST_COMPLETIONS } from "../paging.ts";

/** The first task ids that start with what has been typed. */
export function completeTaskId({ sql }: Reading, typed: string) {
  const match = /^(?:t-?|#)?([1-9]\d{0,11})?$/i.exec(typed.trim());
  if (!match) return { values: [], hasMore: false };

  // The numbers that start with 12 are 12, then 120 to 129, then 1200 to 1299, and so on.
  const start = Number(match[1] ?? 0);
  const scales = [1, 10, 100, 1e3, 1e4, 1e5, 1e6];
  const ranges = start
    ? scales.map((scale) => [start * scale, (start + 1) * scale])
    : [[1, Number.MAX_SAFE_INTEGER]];

  const most = MOST_COMPLETIONS;
  const query = `SELECT id FROM tasks WHERE id >= ? AND id < ? AND deleted_at IS NULL LIMIT ${most + 1}`;
  const ids: number[] = [];
  for (const range of ranges)
    if (ids.length <= most) ids.push(...sql.column<number>(query, ...range));
  return { values: ids.slice(0, most).map(taskId), hasMore: ids.length > most };
}
