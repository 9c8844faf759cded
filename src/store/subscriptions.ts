import { Refusal } from "../model/failure.ts";
import { LIMITS } from "../model/limits.ts";
import type { Reading } from "./context.ts";
import type { Sql } from "./sql.ts";

// A 2025 client subscribes in one request and listens in another, so the workspace remembers for it.

/** Sessions are scoped to the credential, so that one caller cannot reach another's. */
export function sessionKey(credential: string, session: string): string {
  return `${credential} ${session}`;
}

export function subscribe(
  db: Reading,
  session: string,
  resource: string,
  uri: string,
  listening: string[],
) {
  const others =
    "SELECT count(*) FROM subscriptions WHERE credential = ? AND (resource, session) != (?, ?)";
  const full = () => db.sql.number(others, db.actor.id, resource, session) >= LIMITS.subscriptions;
  if (full()) {
    const query =
      "DELETE FROM subscriptions WHERE credential = ? AND session NOT IN (SELECT value FROM json_each(?))";
    db.sql.run(query, db.actor.id, JSON.stringify([...listening, session]));
    if (full()) {
      throw new Refusal(
        "limit_exceeded",
        `A credential holds at most ${LIMITS.subscriptions} subscriptions. End some first.`,
      );
    }
  }
  db.sql.run(
    "INSERT OR REPLACE INTO subscriptions VALUES (?, ?, ?, ?, ?)",
    resource,
    session,
    db.actor.id,
    uri,
    db.now,
  );
}

/** Without a resource, ends them all. */
export function unsubscribe(sql: Sql, session: string, resource?: string): void {
  sql.run(
    "DELETE FROM subscriptions WHERE session = ? AND resource = coalesce(?, resource)",
    session,
    resource ?? null,
  );
}

/** The URIs to report, by session. */
export function subscribersOf(sql: Sql, resources: string[]) {
  const rows = sql.all<{ session: string; uri: string }>(
    "SELECT session, uri FROM json_each(?) CROSS JOIN subscriptions ON resource = value",
    JSON.stringify(resources),
  );
  return Map.groupBy(rows, ({ session }) => session);
}

export function dropAbandoned(sql: Sql, before: number, listening: string[]): void {
  const query =
    "DELETE FROM subscriptions WHERE at < ? AND session NOT IN (SELECT value FROM json_each(?))";
  sql.run(query, before, JSON.stringify(listening));
}
