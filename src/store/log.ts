import type { Action } from "../model/change.ts";
import type { Kind } from "../model/item.ts";
import type { Verdict } from "../model/task.ts";
import type { Writing } from "./context.ts";
import { BLOCK_ENTRIES, forgetCounts, summarizeLog } from "./log-summary.ts";
import type { Clause, Sql, SqlValue } from "./sql.ts";
import type { Completion } from "./tasks/task.ts";

export interface Detail {
  /** Each field that changed, as `[before, after]`. A document's `text` is only a sample. */
  fields?: Record<string, [unknown, unknown]>;
  note?: number | undefined;
  removed_note?: number | undefined;
  /** Someone else's live claim was overridden. */
  forced?: true | undefined;
  /** The task was claimed before this entry, and is not after it. */
  ended_claim?: true | undefined;
  /** The note came with the status that the task had already, as a second question does. */
  restated?: true | undefined;
  /** It asked a question, or submitted the task for review. */
  asks?: "question" | "review" | undefined;
  /** Its note mentions a member. */
  mentions?: true | undefined;
  /** The claim that it began is a reviewer's. */
  for_review?: true | undefined;
  verdict?: Verdict | undefined;
  /** An admin did what would otherwise have needed a review. */
  overrode_review?: true | undefined;
  /** When and by whom a reopened task had been completed or submitted. */
  was_completed?: Completion | undefined;
}

/** What one change did to one item. */
export interface Entry {
  seq: number;
  change: number;
  at: number;
  actor_id: string;
  actor_name: string;
  agent: string | null;
  claim: number | null;
  tool: string;
  kind: Kind;
  item: number;
  /** The same item's entry before this one. */
  previous: number | null;
  action: Action;
  version: number;
  reverts: number | null;
  undone_by: number | null;
  detail: Detail;
}

/** What tasks and documents have in common as rows. */
export interface Item {
  id: number;
  version: number;
  /** Entries of one item form a linked list, which spares the log an index. */
  last_entry: number;
}

/** Every entry up to this one has expired. */
export function prunedThrough(sql: Sql): number {
  return sql.number("SELECT through FROM pruned");
}

/** The last id of the history that a restore replaced, which is not given out again. */
const FLOOR = "ifnull((SELECT change FROM id_floors), 0)";

export function lastSeq(sql: Sql): number {
  return sql.number(
    `SELECT max(ifnull((SELECT max(seq) FROM log), (SELECT through FROM pruned)), ${FLOOR})`,
  );
}

/** Begins the change if this is its first entry. Returns what the next entries have in common. */
function nextEntry(tx: Writing, kind: Kind, action: Action) {
  const last = tx.sql.first<Pick<Entry, "seq" | "at">>(
    `SELECT max(seq, ${FLOOR}) AS seq, at FROM log ORDER BY log.seq DESC LIMIT 1`,
  );
  const seq = (last?.seq ?? lastSeq(tx.sql)) + 1;
  tx.change.id ??= seq;
  tx.change.listChanged ||= action !== "updated" && action !== "claimed" && action !== "resumed";
  return {
    seq,
    change: tx.change.id,
    // Times never go back, so that the log can be searched by time without an index.
    at: Math.max(tx.now, last?.at ?? 0),
    actor_id: tx.actor.id,
    actor_name: tx.actor.name,
    agent: tx.agent ?? null,
    claim: tx.claim?.id ?? null,
    tool: tx.change.tool,
    kind,
    action,
    reverts: tx.reverts ?? null,
  };
}

/** Appends to the current change what it did to one item. Returns the item's new `last_entry`. */
export function record(tx: Writing, kind: Kind, item: Item, action: Action, detail: Detail = {}) {
  const entry = nextEntry(tx, kind, action);
  tx.sql.put("log", {
    ...entry,
    item: item.id,
    previous: item.last_entry || null,
    version: item.version,
    detail: JSON.stringify(detail),
  });
  if (entry.seq % BLOCK_ENTRIES === 0) summarizeLog(tx.sql);
  return entry.seq;
}

/** Appends the creation of many tasks. Returns the `seq` of the first; the others follow it. */
export function recordCreations(tx: Writing, tasks: Item[]): number {
  const { seq, ...shared } = nextEntry(tx, "task", "created");
  tx.sql.run(
    `INSERT INTO log (seq, item, version, detail, ${Object.keys(shared)})
     SELECT ? + key, value, 1, '{}', ${Object.keys(shared).map(() => "?")} FROM json_each(?)`,
    seq,
    ...Object.values(shared),
    JSON.stringify(tasks.map(({ id }) => id)),
  );
  summarizeLog(tx.sql);
  return seq;
}

/** What is recorded of each of many tasks, in SQL over its row before the edit. */
export interface EntryOfEach {
  action: Action;
  detail: Clause;
  /** Whether it reverses the task's latest entry. */
  revertsLast?: boolean;
}

/** Appends the next version of many tasks. Returns the `seq` of the first; the others follow it. */
export function recordEdits(tx: Writing, ids: number[], each: EntryOfEach): number {
  const { seq, reverts, ...shared } = nextEntry(tx, "task", each.action);
  tx.sql.run(
    `INSERT INTO log (seq, reverts, ${Object.keys(shared)}, item, previous, version, detail)
     SELECT ? + place, iif(?, last_entry, ?), ${Object.keys(shared).map(() => "?")},
       id, nullif(last_entry, 0), version + 1, ${each.detail.sql}
     FROM (SELECT key AS place, value AS edited FROM json_each(?)) CROSS JOIN tasks ON id = edited`,
    seq,
    Number(each.revertsLast === true),
    reverts,
    ...Object.values(shared),
    ...each.detail.values,
    JSON.stringify(ids),
  );
  summarizeLog(tx.sql);
  return seq;
}

/** Reads lazily, since an entry can be large. */
export function* entries(sql: Sql, where: string, ...values: SqlValue[]): Generator<Entry> {
  type Row = Omit<Entry, "detail"> & { detail: string };
  for (const row of sql.each<Row>(`SELECT * FROM log WHERE ${where}`, ...values)) {
    yield { ...row, detail: JSON.parse(row.detail) };
  }
}

/** Tests for the entries of some items. `lastEntries` selects theirs; the value after its own is the `seq` to stop short of. */
export function ofItems(lastEntries: string): string {
  return `seq IN (
    WITH RECURSIVE chain(seq) AS (
      ${lastEntries} UNION ALL SELECT previous FROM log JOIN chain USING (seq) WHERE previous > ?
    ) SELECT seq FROM chain
  )`;
}

/** Tests for the entries of one item. Binds its `last_entry`, then the `seq` to stop short of. */
export const OF_ITEM = ofItems("SELECT ?");

/** The last `seq` from before a time, by bisection. */
export function seqBefore(sql: Sql, time: number): number {
  let low = prunedThrough(sql);
  let high = lastSeq(sql);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const at = sql.number("SELECT at FROM log WHERE seq <= ? ORDER BY seq DESC LIMIT 1", middle);
    if (at < time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Removes an item's entries. Returns the names that it had as a document. */
export function eraseHistory(sql: Sql, item: Item): string[] {
  const erased = sql.all<{ seq: number; name: string | null }>(
    `DELETE FROM log WHERE ${OF_ITEM} RETURNING seq, detail ->> '$.fields.doc_id[0]' AS name`,
    item.last_entry,
    0,
  );
  forgetCounts(
    sql,
    erased.map(({ seq }) => seq),
  );
  return erased.flatMap(({ name }) => name ?? []);
}
