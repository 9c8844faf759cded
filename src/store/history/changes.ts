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
import type { Span } from "../log-summary.ts";
import { cursors, fillPage } from "../paging.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { requireUnder, tasksUnder } from "../tasks/under.ts";
import { type LogFilter, type PickedEntry, pickEntries } from "./pick-entries.ts";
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
  const before = newest_first && position !== undefined ? position : lastSeq(sql) + 1;
  const filter = filterOf(db, query, { first: after + 1, last: before - 1 });

  const picked = pickEntries(sql, filter, newest_first, limit + 1, query.rows_per_change);
  const { items, last } = fillPage(picked, limit, (pick) => pickedRow(sql, pick));
  const next = last?.through ?? (newest_first ? undefined : lastSeq(sql));
  return {
    changes: items,
    has_more: last !== undefined,
    next_cursor: next === undefined ? undefined : pages.write(next),
  };
}

function filterOf(db: Reading, query: Query, within: Span): LogFilter {
  const { sql } = db;
  const filter: LogFilter = {
    within,
    shared: [],
    ofSummary: [],
    ofEntries: [],
    isListed: false,
    isCostly: false,
  };
  const after = within.first - 1;
  if (query.target) {
    filter.ofEntries.push(clause(OF_ITEM, lastEntryOf(sql, query.target), after));
    filter.isListed = true;
  }
  if (query.under) keepToTasksUnder(sql, filter, query.under);

  const ids = query.actor && actorIdsMeant(db, query.actor);
  if (ids) filter.shared.push(clause(`actor_id ${IN_LIST}`, JSON.stringify(ids)));
  else if (query.actor) filter.shared.push(byActor(db, query.actor));
  if (query.action) filter.shared.push(clause("action = ?", query.action));
  if (query.change_id) {
    filter.within = { ...within, first: Math.max(within.first, query.change_id) };
    filter.ofSummary.push(clause("? BETWEEN first_change AND last_change", query.change_id));
    filter.ofEntries.push(clause("change = ?", query.change_id));
  }
  return filter;
}

/** Follows each task's own history, unless the tasks are many or the stretch of the log is short. */
function keepToTasksUnder(sql: Sql, filter: LogFilter, under: string): void {
  const top = requireUnder(sql, under);
  const { test } = tasksUnder(sql, top);
  const { first, last } = filter.within;
  const length = last - first + 1;
  if (!filter.isListed && top.below <= Math.min(LIMITS.exactTotal, length)) {
    const ofThem = ofItems(`SELECT last_entry FROM tasks WHERE ${test.sql}`);
    filter.ofEntries.push(clause(ofThem, ...test.values, first - 1));
    filter.isListed = true;
    return;
  }
  filter.shared.push(clause("kind = 'task'"));
  // Working out the range of their ids is worth it only if it is less than the lookups that it may save.
  if (!filter.isListed && top.below * 4 < length) {
    const ids = `SELECT min(id) AS lowest, max(id) AS highest FROM tasks WHERE ${test.sql}`;
    const { lowest, highest } = sql.first<Record<string, number | null>>(ids, ...test.values) ?? {};
    const range = [lowest ?? 0, highest ?? 0];
    filter.ofSummary.push(clause("last_item >= ? AND first_item <= ?", ...range));
    filter.ofEntries.push(clause("item BETWEEN ? AND ?", ...range));
  }
  const isUnder = `(SELECT 1 FROM tasks WHERE id = item AND ${test.sql})`;
  filter.ofEntries.push(clause(isUnder, ...test.values));
  filter.isCostly = true;
}

function pickedRow(sql: Sql, { seq, skipped, isUncounted }: PickedEntry): ChangeRow {
  const [entry] = entries(sql, "seq = ?", seq);
  if (!entry) throw new Error(`The entry ${seq} is gone.`);
  return {
    ...changeRow(sql, entry),
    more_rows: skipped || undefined,
    more_rows_is_lower_bound: isUncounted || undefined,
  };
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
