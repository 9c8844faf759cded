import { taskId } from "../../model/task.ts";
import { listSome } from "../../model/text.ts";
import { CONSOLE, LIVE } from "../access/credentials.ts";
import type { Reading } from "../context.ts";
import type { Clause } from "../sql.ts";
import { isAmong, type Origins, originsOf, type Reviewer } from "./authors.ts";

// Finds work that would wait for ever, as everyone who could review it is its author.

const MOST_TASKS = 200;
const MOST_CANDIDATES = 500;

/** Members, as if in the console, and then the keys and apps that could give a verdict. */
const CANDIDATES = `
  SELECT id, 'session' AS kind, id AS member, subject FROM members WHERE removed_at IS NULL AND scope != 'read'
  UNION ALL SELECT id, kind, member, subject FROM credentials
  WHERE ${LIVE} AND kind != 'invitation' AND client IS NOT '${CONSOLE}' AND scope != 'read'
    AND (tools IS NULL OR instr(tools, '"update_task"'))
    AND (member IS NULL OR member IN (SELECT id FROM members WHERE scope != 'read'))
  LIMIT ${MOST_CANDIDATES}`;

/** A sentence about those of some submitted tasks that nobody can review, if there are any. */
export function noticeUnreviewable({ sql, now }: Reading, submitted: Clause): string | undefined {
  const tasks = sql.all<{ id: number; review_rule: string | null; authors: string }>(
    `SELECT id, review_rule, authors FROM ${submitted.sql} LIMIT ${MOST_TASKS}`,
    ...submitted.values,
  );
  if (tasks.length === 0) return undefined;
  const candidates = sql.all<Reviewer & { origins?: Origins }>(CANDIDATES, now);

  const stuck = tasks.filter((task) => {
    const authors = JSON.parse(task.authors);
    return !candidates.some((candidate) => {
      if (task.review_rule === "person" && candidate.kind !== "session") return false;
      candidate.origins ??= originsOf(sql, candidate);
      return !isAmong(authors, candidate.origins);
    });
  });
  if (stuck.length === 0) return undefined;
  const ids = listSome(
    stuck.map(({ id }) => taskId(id)),
    5,
  );
  return stuck.some(({ review_rule }) => review_rule === "person")
    ? `Nobody can review ${ids}: that takes a member who is not an author. One must be invited by someone who is not.`
    : `Nobody can review ${ids}: every credential that can write is an author. A reviewer needs a key that no author made.`;
}
