import { z } from "zod";
import { type Action, type ChangeRow, claimId } from "../../model/change.ts";
import { withoutRoot } from "../../model/document.ts";
import { refOf } from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import { badArgument } from "../../model/parse.ts";
import { clip } from "../../model/text.ts";
import { iso, resolveMoment } from "../../model/time.ts";
import { actorIdsMeant } from "../access/members.ts";
import type { Reading } from "../context.ts";
import { ITEM_KINDS } from "../kinds.ts";
import {
  type Entry,
  entries,
  lastSeq,
  OF_ITEM,
  ofItems,
  prunedThrough,
  seqBefore,
} from "../log.ts";
import { cursors, fillPage } from "../paging.ts";
import { allOf, type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { requireUnder, tasksUnder } from "../tasks/under.ts";
import { SHOWN_CHARACTERS, shownChanges } from "./values.ts";

interface Query {
  target?: string;
  under?: string;
  actor?: string;
  since?: string;
  action?: Action;
  change_id?: number;
  rows_per_change?: number;
  newest_first?: boolean;
  limit?: number;
  cursor?: string;
}

const Position = z.int().min(0);

/** Entries by a credential's id or name, or by an agent's name. */
export function byActor(db: Reading, actor: string): Clause {
  const name = actor.toLowerCase() === "me" ? db.actor.id : actor;
  return clause(
    "(actor_id = ? OR actor_name = ? COLLATE NOCASE OR agent = ? COLLATE NOCASE)",
    name,
    name,
    name,
  );
}

export function seqSince(db: Reading, moment: string): number {
  return seqBefore(db.sql, resolveMoment(moment, db.now, db.settings.timezone));
}

export function listChanges(db: Reading, query: Query) {
  const { sql } = db;
  const { limit = LIMITS.defaultPageRows, newest_first = false } = query;
  // A position in the log means the same under any filter, so a follower need not repeat `since`.
  const pages = cursors(db, ["changes", newest_first], Position);
  const position = pages.read(query.cursor);
  if (position !== undefined && position < prunedThrough(sql)) {
    throw badArgument(
      "cursor",
      "has expired: history is kept for 90 days, and changes after it are gone. Start again without it.",
    );
  }

  const since = query.since ? seqSince(db, query.since) : 0;
  const after = newest_first ? since : Math.max(since, position ?? 0);
  const tests = [clause("seq > ?", after)];
  if (newest_first && position !== undefined) tests.push(clause("seq < ?", position));
  if (query.target) tests.push(clause(OF_ITEM, lastEntryOf(sql, query.target), after));
  if (query.under) tests.push(ofTasksUnder(sql, query.under, after));
  const ids = query.actor && actorIdsMeant(db, query.actor);
  if (ids) tests.push(clause(`actor_id ${IN_LIST}`, JSON.stringify(ids)));
  else if (query.actor) tests.push(byActor(db, query.actor));

  if (query.action) tests.push(clause("action = ?", query.action));
  if (query.change_id)
    tests.push(clause("seq >= ? AND change = ?", query.change_id, query.change_id));

  const rows = readRows(
    sql,
    allOf(...tests),
    newest_first,
    limit + 1,
    query.rows_per_change ?? Infinity,
  );
  const { items, last } = fillPage(rows, limit, ({ row }) => row);
  const next = last?.seq ?? (newest_first ? undefined : lastSeq(sql));
  return {
    changes: items,
    has_more: last !== undefined,
    next_cursor: next === undefined ? undefined : pages.write(next),
  };
}

/** Follows each task's own history, unless the tasks are many or the stretch of the log is short. */
function ofTasksUnder(sql: Sql, under: string, after: number): Clause {
  const top = requireUnder(sql, under);
  const { test } = tasksUnder(sql, top);
  if (top.below <= Math.min(LIMITS.exactTotal, lastSeq(sql) - after))
    return clause(ofItems(`SELECT last_entry FROM tasks WHERE ${test.sql}`), ...test.values, after);
  const isUnder = `(SELECT 1 FROM tasks WHERE id = item AND ${test.sql})`;
  return clause(`kind = 'task' AND ${isUnder}`, ...test.values);
}

/** Reads up to `count` rows, and no more than `perChange` in a run from one change. `seq` is where each leaves the cursor. */
function readRows(sql: Sql, where: Clause, newestFirst: boolean, count: number, perChange: number) {
  const beyond = newestFirst ? "seq < ?" : "seq > ?";
  const order = `ORDER BY seq ${newestFirst ? "DESC" : ""}`;
  const rows: { seq: number; row: ChangeRow }[] = [];
  let from = newestFirst ? Number.MAX_SAFE_INTEGER : 0;
  for (let run = 0; ; run = 0) {
    const page = entries(
      sql,
      `${where.sql} AND ${beyond} ${order} LIMIT ${count - rows.length}`,
      ...where.values,
      from,
    );
    for (const entry of page) {
      run = entry.change === rows.at(-1)?.row.id ? run + 1 : 1;
      rows.push({ seq: entry.seq, row: changeRow(sql, entry) });
      if (run === perChange) break;
    }
    const last = rows.at(-1);
    if (!last || run < perChange) return rows;

    // The rest of this run is counted, and passed over.
    const rest = `FROM log WHERE ${where.sql} AND ${beyond}`;
    const [end] = sql.column<number>(
      `SELECT seq ${rest} AND change != ? ${order} LIMIT 1`,
      ...where.values,
      last.seq,
      last.row.id,
    );
    const bound = newestFirst ? "seq > ?" : "seq < ?";
    const edge = newestFirst ? "min(seq)" : "max(seq)";
    const left = sql.first<{ count: number; edge: number | null }>(
      `SELECT count(*) AS count, ${edge} AS edge ${rest} AND ${bound}`,
      ...where.values,
      last.seq,
      end ?? (newestFirst ? 0 : Number.MAX_SAFE_INTEGER),
    );
    last.row.more_rows = left?.count || undefined;
    last.seq = left?.edge ?? last.seq;
    from = last.seq;
    if (rows.length >= count) return rows;
  }
}

/** An item has a history in the trash too. */
function lastEntryOf(sql: Sql, target: string): number {
  const { kind, id } = refOf(withoutRoot(target));
  return ITEM_KINDS[kind].load(sql, id).last_entry;
}

export function changeRow(sql: Sql, entry: Entry): ChangeRow {
  const { fields = {}, note, forced, verdict, overrode_review } = entry.detail;
  const { id: target, title } = ITEM_KINDS[entry.kind].describe(sql, entry.item);
  const stored = loadNote(sql, note);
  const brief = (text: string | undefined) => (text ? clip(text, SHOWN_CHARACTERS) : undefined);
  return {
    id: entry.change,
    at: iso(entry.at),
    actor: { id: entry.actor_id, name: entry.actor_name },
    agent: entry.agent ?? undefined,
    claim_id: entry.claim === null ? undefined : claimId(entry.claim),
    tool: entry.tool,
    kind: entry.kind,
    target,
    title: brief(title),
    action: entry.action,
    version: entry.version,
    fields: shownChanges(sql, fields),
    note: brief(stored?.text),
    interrupt: stored?.interrupt ? true : undefined,
    forced,
    verdict,
    overrode_review,
    undone_by: entry.undone_by ?? undefined,
  };
}
