import type { Kind, Writing } from "./context.ts";
import type { Sql } from "./sql.ts";

export type Action = "created" | "updated" | "renamed" | "deleted" | "restored" | "purged";

export interface Detail {
  /** Each field that changed, as `[before, after]`. */
  fields?: Record<string, [unknown, unknown]>;
  note?: number | undefined;
}

interface Item {
  id: number;
  version: number;
  /** Entries of one item form a linked list, which spares the log an index. */
  last_entry: number;
}

/** Appends to the current change what it did to one item. Returns the item's new `last_entry`. */
export function record(tx: Writing, kind: Kind, item: Item, action: Action, detail: Detail = {}) {
  const last = tx.sql.first<{ seq: number; at: number }>(
    "SELECT seq, at FROM log ORDER BY seq DESC LIMIT 1",
  );
  const seq = (last?.seq ?? 0) + 1;
  tx.change.id ??= seq;
  return tx.sql.insert("log", {
    seq,
    change: tx.change.id,
    // Times never go back, so that the log can be searched by time without an index.
    at: Math.max(tx.now, last?.at ?? 0),
    actor_id: tx.actor.id,
    actor_name: tx.actor.name,
    tool: tx.change.tool,
    kind,
    item: item.id,
    previous: item.last_entry || null,
    action,
    version: item.version,
    detail: JSON.stringify(detail),
  });
}

/** Names `chain`: the entries of one item, from the bound `seq` back. */
const CHAIN = `WITH RECURSIVE chain(seq) AS (
  SELECT ? UNION ALL SELECT previous FROM log JOIN chain USING (seq) WHERE previous IS NOT NULL
)`;

/** Removes an item's entries. Returns their details. */
export function eraseHistory(sql: Sql, item: Item): Detail[] {
  const query = `${CHAIN} DELETE FROM log WHERE seq IN chain RETURNING detail`;
  return sql.column<string>(query, item.last_entry).map((detail) => JSON.parse(detail));
}
