import { taskId } from "../../model/task.ts";
import { settleLoans } from "../claims/lending.ts";
import type { Writing } from "../context.ts";
import { IN_LIST } from "../sql.ts";
import { settleProgress } from "./progress.ts";
import { IS_OPEN } from "./task.ts";

/** Stores what a write has put off until its end. Call it before the write's result is read. */
export function settleChange(tx: Writing): void {
  settleLoans(tx);
  const hasClosed = tx.change.tallies.some(
    ({ counts: [, done, cancelled] }) => done + cancelled > 0,
  );
  const advanced = settleProgress(tx);
  if (hasClosed) noticeFinishedProjects(tx, advanced);
}

/** Nobody is ever handed a project, so whoever closes its last task is told. */
function noticeFinishedProjects({ sql, change }: Writing, ids: number[]): void {
  const query = `SELECT id FROM tasks NOT INDEXED WHERE id ${IN_LIST}
    AND is_project AND ${IS_OPEN} AND below > 0 AND below = below_done + below_cancelled LIMIT 3`;
  for (const id of sql.column<number>(query, JSON.stringify(ids))) {
    change.notices.push(
      `All the tasks of the project ${taskId(id)} are closed. It stays open until someone completes it.`,
    );
  }
}
