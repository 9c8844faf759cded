import { checksum, fold } from "../../model/text.ts";
import type { Sql } from "../sql.ts";

// A name can pass from one document to another. Whatever takes a name starts above every version that was
// ever read under it, so that an `expected_version` from one document never matches the next.

/** A permanent delete must leave no name behind. Two names with one checksum only skip some versions. */
const keyOfName = (path: string) => checksum(fold(path));

export function vacateName(sql: Sql, path: string, version: number): void {
  const query =
    "INSERT INTO vacated_names VALUES (?, ?) ON CONFLICT DO UPDATE SET version = max(version, excluded.version)";
  sql.run(query, keyOfName(path), version);
}

/** The version that a document gets as it takes a name. `version` is its present one, or 0 if it is new. */
export function versionOnTaking(sql: Sql, path: string, version: number): number {
  return (
    Math.max(
      version,
      sql.number("SELECT version FROM vacated_names WHERE name = ?", keyOfName(path)),
    ) + 1
  );
}

// A document that is created under the name of one in the trash continues its row and its history. The one
// that it displaced is then a version of that row, and is still listed in the trash.

export interface Displaced {
  document: number;
  /** The version that its deletion made. */
  version: number;
  path: string;
  bytes: number;
  deleted_at: number;
}

export function keepDisplaced(sql: Sql, displaced: Displaced): void {
  sql.insertAll("displaced", [{ ...displaced, path_key: fold(displaced.path) }]);
}

export function displacedNamed(sql: Sql, path: string): Displaced[] {
  return sql.all<Displaced>("SELECT * FROM displaced WHERE path_key = ?", fold(path));
}

/** Without a version, forgets all that the row has displaced. */
export function forgetDisplaced(sql: Sql, document: number, version?: number): void {
  sql.run(
    "DELETE FROM displaced WHERE document = ? AND version = coalesce(?, version)",
    document,
    version ?? null,
  );
}
