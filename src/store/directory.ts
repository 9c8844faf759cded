import type { RetryKey } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { LIMITS } from "../model/limits.ts";
import { quote } from "../model/text.ts";
import type { DirectoryEntry, Listing } from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

interface Row {
  object_id: string;
  listing: string | null;
  request_key: string | null;
  request_fingerprint: string | null;
  created_at: number;
  erased_at: number | null;
}

function find(sql: Sql, id: string): Row | undefined {
  return sql.first<Row>("SELECT * FROM workspaces WHERE id = ?", id);
}

function missing(id: string, row: Row | undefined): Refusal {
  const state = row ? "was erased" : "does not exist";
  return new Refusal("not_found", `The workspace ${quote(id)} ${state}.`);
}

export function locate(sql: Sql, id: string): DirectoryEntry {
  const row = find(sql, id);
  if (!row?.listing) throw missing(id, row);
  return { objectId: row.object_id, listing: JSON.parse(row.listing), erasedAt: row.erased_at };
}

/** Refuses an id that is taken, unless by this same request: then returns its object's id. */
export function checkFree(sql: Sql, id: string, request: RetryKey | undefined, now: number) {
  const row = find(sql, id);
  if (!row?.listing) return undefined;
  const repeated =
    row.request_key === request?.key &&
    row.request_fingerprint === request.fingerprint &&
    row.created_at > now - LIMITS.idempotencyMs;
  if (repeated) return row.object_id;
  throw new Refusal("conflict", `The workspace ${quote(id)} already exists. Choose another id.`);
}

export interface Terms {
  request?: RetryKey | undefined;
  /** Only the operator may bring back an erased id. */
  mayRevive: boolean;
}

/** Returns the object that holds the workspace: another than `entry`'s if a repeat came first. */
export function register(
  sql: Sql,
  entry: DirectoryEntry,
  { request, mayRevive }: Terms,
  now: number,
) {
  const row = find(sql, entry.listing.id);
  if (row?.object_id === entry.objectId) return entry.objectId;
  if (row?.listing === null && !mayRevive) throw missing(entry.listing.id, row);
  const earlier = checkFree(sql, entry.listing.id, request, now);
  if (earlier) return earlier;
  sql.run(
    "INSERT OR REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?, ?, ?)",
    entry.listing.id,
    entry.objectId,
    JSON.stringify(entry.listing),
    request?.key ?? null,
    request?.fingerprint ?? null,
    now,
    row?.erased_at ?? null,
  );
  return entry.objectId;
}

export function rename(sql: Sql, id: string, name: string): void {
  sql.run("UPDATE workspaces SET listing = json_set(listing, '$.name', ?) WHERE id = ?", name, id);
}

export function relocate(sql: Sql, id: string, objectId: string, locationHint: string): void {
  sql.run(
    "UPDATE workspaces SET listing = json_set(listing, '$.location_hint', ?) WHERE id = ? AND object_id = ?",
    locationHint,
    id,
    objectId,
  );
}

/** The object of a workspace that exists or once did. */
export function objectOf(sql: Sql, id: string): string {
  const row = find(sql, id);
  if (!row) throw missing(id, row);
  return row.object_id;
}

export function markErased(sql: Sql, id: string, objectId: string, now: number): void {
  sql.run(
    `UPDATE workspaces SET listing = NULL, request_key = NULL, request_fingerprint = NULL,
       erased_at = ? WHERE id = ? AND object_id = ? AND listing NOT NULL`,
    now,
    id,
    objectId,
  );
}

export function listWorkspaces(sql: Sql, after: string, limit: number) {
  const query =
    "SELECT listing FROM workspaces WHERE id > ? AND listing NOT NULL ORDER BY id LIMIT ?";
  const found = sql.column<string>(query, after, limit + 1);
  const workspaces = found.slice(0, limit).map((listing): Listing => JSON.parse(listing));
  return { workspaces, next_cursor: found.length > limit ? workspaces.at(-1)?.id : undefined };
}
