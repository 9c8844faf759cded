import type { Clause, Sql } from "./sql.ts";

// The log has no index, as one would add a row to every write. Instead each full block of entries is
// summarized, in one row for each actor and action in it. A filter reads only the blocks that can match.

export const BLOCK_ENTRIES = 1024;
const STEP_BLOCKS = 16;

/** A stretch of the log that may hold what a filter wants. */
export interface Span {
  first: number;
  last: number;
  /** Set if all that it can hold is of this change. */
  onlyChange?: number | undefined;
  /** How many of its entries the summary's rows stand for, if that is known. */
  entries?: number | undefined;
}

function blockStart(seq: number): number {
  return seq - (seq % BLOCK_ENTRIES);
}

/** Every entry before this `seq` is in the summary. */
function summaryEnd(sql: Sql): number {
  const last = sql.number("SELECT max(first_seq) FROM log_summary");
  return last && blockStart(last) + BLOCK_ENTRIES;
}

/** Summarizes the next full blocks. Returns whether any may be left. */
export function summarizeLog(sql: Sql): boolean {
  const unfinished = blockStart(sql.number("SELECT max(seq) FROM log"));
  for (let step = 0; step < STEP_BLOCKS; step++) {
    const next = sql.number("SELECT min(seq) FROM log WHERE seq >= ?", summaryEnd(sql));
    if (next === 0 || next >= unfinished) return false;
    sql.run(
      `INSERT INTO log_summary
       SELECT min(seq), kind, action, actor_id, actor_name, agent, min(change), max(change), min(item), max(item), count(*)
       FROM log WHERE seq >= ? AND seq < ? GROUP BY action, agent, kind, actor_id, actor_name`,
      next,
      blockStart(next) + BLOCK_ENTRIES,
    );
  }
  return true;
}

/** Call when entries are erased. The summary of their blocks still lists all that is there, but counts too many. */
export function forgetCounts(sql: Sql, erased: number[]): void {
  sql.run(
    `UPDATE log_summary SET entries = NULL WHERE first_seq IN (
       SELECT first_seq FROM json_each(?) CROSS JOIN log_summary ON first_seq >= value AND first_seq < value + ${BLOCK_ENTRIES}
     )`,
    JSON.stringify([...new Set(erased.map(blockStart))]),
  );
}

/** Call when entries are stored other than at the end of the log. */
export function dropSummaryFrom(sql: Sql, seq: number): void {
  sql.run("DELETE FROM log_summary WHERE first_seq >= ?", blockStart(seq));
}

/** Call when every entry up to this one has expired. */
export function pruneSummary(sql: Sql, through: number): void {
  sql.run("DELETE FROM log_summary WHERE first_seq < ?", blockStart(through));
  forgetCounts(sql, [through]);
}

/** The parts of `within` for which a row of the summary passes a test, and the part that has no summary yet. */
export function* spansOf(
  sql: Sql,
  test: Clause,
  within: Span,
  newestFirst: boolean,
): Generator<Span> {
  const recent = { first: Math.max(summaryEnd(sql), within.first), last: within.last };
  if (newestFirst) yield recent;
  if (within.first < recent.first) {
    for (const block of blocksOf(sql, test, within, newestFirst)) {
      const first = Math.max(block.first, within.first);
      const last = Math.min(block.last, within.last);
      const isWhole = first === block.first && last === block.last;
      yield isWhole ? block : { first, last, onlyChange: block.onlyChange };
    }
  }
  if (!newestFirst) yield recent;
}

function* blocksOf(sql: Sql, test: Clause, within: Span, newestFirst: boolean): Generator<Span> {
  const rows = sql.each<{ first_seq: number; change: number | null; entries: number | null }>(
    `SELECT first_seq, iif(first_change = last_change, first_change, NULL) AS change, entries FROM log_summary
     WHERE first_seq >= ? AND first_seq < ? AND ${test.sql} ORDER BY first_seq ${newestFirst ? "DESC" : ""}`,
    blockStart(within.first),
    blockStart(within.last) + BLOCK_ENTRIES,
    ...test.values,
  );
  let block: Span | undefined;
  for (const { first_seq, change, entries } of rows) {
    const first = blockStart(first_seq);
    if (block?.first !== first) {
      if (block) yield block;
      block = {
        first,
        last: first + BLOCK_ENTRIES - 1,
        onlyChange: change ?? undefined,
        entries: 0,
      };
    }
    if (change !== block.onlyChange) block.onlyChange = undefined;
    block.entries =
      entries === null || block.entries === undefined ? undefined : block.entries + entries;
  }
  if (block) yield block;
}
