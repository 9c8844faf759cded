import { LIMITS } from "../../model/limits.ts";
import { type Span, spansOf } from "../log-summary.ts";
import { allOf, type Clause, clause, type Sql } from "../sql.ts";

// Finds the entries for one page of list_changes.

export interface LogFilter {
  within: Span;
  /** Tests of the columns that the log and its summary both have. */
  shared: Clause[];
  ofSummary: Clause[];
  ofEntries: Clause[];
  /** One of the tests lists the entries, so the summary is of no use. */
  isListed: boolean;
  /** One of the tests looks up each entry's task. */
  isCostly: boolean;
}

export interface PickedEntry {
  seq: number;
  change: number;
  /** How many entries of its change were passed over after it. */
  skipped: number;
  /** Yet more may have been passed over. */
  isUncounted: boolean;
  /** Where it leaves the cursor. */
  through: number;
}

/** Picks up to `count` entries, and no more than `perChange` in a run from one change. */
export function pickEntries(
  sql: Sql,
  filter: LogFilter,
  newestFirst: boolean,
  count: number,
  perChange = Infinity,
): PickedEntry[] {
  const where = allOf(clause("TRUE"), ...filter.shared, ...filter.ofEntries);
  const from = `FROM log WHERE seq >= ? AND seq <= ? AND ${where.sql}`;
  const mayMatch = allOf(clause("TRUE"), ...filter.shared, ...filter.ofSummary);
  const spans = filter.isListed
    ? [filter.within]
    : spansOf(sql, mayMatch, filter.within, newestFirst);

  const picked: PickedEntry[] = [];
  let run = 0;
  /** The entry that stands for the rest of a change, if enough of that change have been picked. */
  const standIn = (change: number | undefined) => {
    const last = picked.at(-1);
    return last?.change === change && run === perChange ? last : undefined;
  };
  for (const span of spans) {
    const values = [span.first, span.last, ...where.values];
    const ofWholeSpan = standIn(span.onlyChange);
    if (ofWholeSpan) {
      const isCountedAlready = filter.ofEntries.length === 0 && span.entries !== undefined;
      if (isCountedAlready) ofWholeSpan.skipped += span.entries ?? 0;
      else if (filter.isCostly && ofWholeSpan.skipped >= LIMITS.exactTotal)
        ofWholeSpan.isUncounted = true;
      else ofWholeSpan.skipped += sql.number(`SELECT count(*) ${from}`, ...values);
      ofWholeSpan.through = newestFirst ? span.first : span.last;
      continue;
    }
    const query = `SELECT seq, change ${from} ORDER BY seq ${newestFirst ? "DESC" : ""}`;
    for (const { seq, change } of sql.each<{ seq: number; change: number }>(query, ...values)) {
      const last = standIn(change);
      if (last) {
        last.skipped++;
        last.through = seq;
        continue;
      }
      run = change === picked.at(-1)?.change ? run + 1 : 1;
      picked.push({ seq, change, skipped: 0, isUncounted: false, through: seq });
      if (picked.length === count) return picked;
    }
  }
  return picked;
}
