import { sourceIdOf, splitImportKey } from "../../model/import.ts";
import type { Sql } from "../sql.ts";

/** Their ids are bound as one value, which holds 2 MB in production. */
const STEP_ROWS = 1000;

type KeyRow = { task: number; own: number; key: string; origin: string | null };

/** Gives tasks that an earlier format imported the ids that their records hold. Returns those tasks. */
export function recoverSourceIds(sql: Sql, records: KeyRow[]): number[] {
  const pairs = records.flatMap(({ task, own, key, origin }) => {
    const { family, rowKey } = splitImportKey(key);
    const repository = family === "github" ? (origin ?? "") : "";
    const sourceId = own ? null : sourceIdOf(repository + rowKey, task);
    return sourceId === null ? [] : [[task, sourceId]];
  });
  return sql.column<number>(
    `UPDATE tasks SET source_id = pair.value ->> 1 FROM json_each(?) AS pair
     WHERE tasks.id = pair.value ->> 0 AND source_id IS NULL RETURNING id`,
    JSON.stringify(pairs),
  );
}

/** Runs after the migration that adds `source_id`. */
export function recoverAllSourceIds(sql: Sql): void {
  const query = `SELECT task, own, key, origin FROM imports WHERE task > ? AND NOT own ORDER BY task LIMIT ${STEP_ROWS}`;
  let records = sql.all<KeyRow>(query, 0);
  while (records.length > 0) {
    recoverSourceIds(sql, records);
    records = sql.all<KeyRow>(query, records.at(-1)?.task ?? 0);
  }
}
