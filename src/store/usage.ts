import {
  addCalls,
  busiestFirst,
  type Calls,
  type CredentialUsage,
  type DayRange,
  noCalls,
  totalsOf,
  type UsageDay,
} from "../model/usage.ts";
import { findMember } from "./access/members.ts";
import type { Sql } from "./sql.ts";

// A day's usage is one row, with its split by credential inside it as JSON. Storing it therefore
// costs one row written, however many credentials have called.

/** A day keeps this many credentials apart. The calls of quieter ones stay in its totals. */
const MOST_CREDENTIALS = 500;

/** Calls by the id of the credential that made them. */
export type Split = Map<string, Calls>;

type StoredSplit = [id: string, reads: number, writes: number, refused: number][];

interface Row extends Calls {
  day: string;
  bytes: number;
  credentials: string;
}

function addToSplit(split: Split, id: string, calls: Calls): void {
  const sum = split.get(id) ?? noCalls();
  addCalls(sum, calls);
  split.set(id, sum);
}

function addStoredSplit(split: Split, json: string): void {
  const stored: StoredSplit = JSON.parse(json);
  for (const [id, reads, writes, refused] of stored)
    addToSplit(split, id, { reads, writes, refused });
}

function busiestOf(split: Split, most: number): CredentialUsage[] {
  const credentials = Array.from(split, ([id, calls]) => ({ id, ...calls }));
  return credentials.sort(busiestFirst).slice(0, most);
}

export function addUsage(sql: Sql, day: string, added: Split): void {
  const row = sql.first<Row>("SELECT * FROM usage WHERE day = ?", day);
  const total = noCalls();
  const split: Split = new Map();
  if (row) {
    addCalls(total, row);
    addStoredSplit(split, row.credentials);
  }
  for (const [id, calls] of added) {
    addCalls(total, calls);
    addToSplit(split, id, calls);
  }
  const kept: StoredSplit = busiestOf(split, MOST_CREDENTIALS).map(
    ({ id, reads, writes, refused }) => [id, reads, writes, refused],
  );
  const bytes = Math.max(row?.bytes ?? 0, sql.bytes);
  sql.insertAll("usage", [{ day, ...total, bytes, credentials: JSON.stringify(kept) }]);
}

export function usageBetween(
  sql: Sql,
  { from = "0", to = "9" }: DayRange,
  mostCredentials = MOST_CREDENTIALS,
) {
  const days: UsageDay[] = [];
  const split: Split = new Map();
  const query = "SELECT * FROM usage WHERE day BETWEEN ? AND ? ORDER BY day";
  for (const { credentials, refused, ...day } of sql.each<Row>(query, from, to)) {
    days.push(refused > 0 ? { ...day, refused } : day);
    if (mostCredentials > 0) addStoredSplit(split, credentials);
  }
  const credentials = busiestOf(split, mostCredentials).map(({ id, ...calls }) => ({
    id,
    name: nameOf(sql, id),
    ...calls,
  }));
  return { ...totalsOf(days, credentials), storage_bytes: sql.bytes, days };
}

/** Names are not stored with the counts, so they follow a rename or an erasure. */
function nameOf(sql: Sql, id: string): string | undefined {
  const [name] = sql.column<string>("SELECT name FROM credentials WHERE id = ?", id);
  return name ?? findMember(sql, id)?.name;
}
