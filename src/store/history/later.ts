import { type Entry, entries, OF_ITEM } from "../log.ts";
import type { Sql } from "../sql.ts";

/** The later entries of the same item that still stand: not undone, and not undos themselves. */
export function laterEntries(sql: Sql, entry: Entry, item: { last_entry: number }): Entry[] {
  const where = `${OF_ITEM} AND seq > ? AND undone_by IS NULL AND reverts IS NULL`;
  return [...entries(sql, where, item.last_entry, entry.seq, entry.seq)];
}

export function changedSince(what: string, later: Entry | undefined): string {
  const by = later ? ` by ${later.agent ?? later.actor_name} (change ${later.change})` : "";
  return `${what} was changed afterwards${by}`;
}

/** What reversing one entry came to. */
export interface Reversal {
  /** Why all or part of it was left as it is. */
  kept?: string | undefined;
  /** Nothing of it was reversed, and it still stands. */
  stands?: boolean;
}

export function skip(reason: string): Reversal {
  return { kept: reason, stands: true };
}
