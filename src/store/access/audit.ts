import { z } from "zod";
import type { Actor } from "../../model/access.ts";
import type { AccountAction } from "../../model/account.ts";
import { LIMITS } from "../../model/limits.ts";
import type { AuditPage, PageQuery } from "../../model/member.ts";
import { iso } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import { cursors, fillPage } from "../paging.ts";
import type { Sql } from "../sql.ts";

// The audit log: each sign-in, and each change to access or settings. It holds no secret.

export type AuditAction =
  | `workspace.${"created" | "changed" | "moved" | "restored"}`
  | `member.${"joined" | "changed" | "removed" | "erased" | "recovered"}`
  | `key.${"created" | "rotated" | "revoked"}`
  | `invitation.${"created" | "revoked"}`
  | `session.${"signed_in" | "signed_out" | "revoked"}`
  | `app.${"connected" | "disconnected" | "revoked"}`
  | `webhook.${"created" | "rotated" | "replayed" | "deleted"}`
  | AccountAction;

interface Auditing extends Pick<Reading, "sql" | "now"> {
  actor: Pick<Actor, "id" | "name" | "member">;
}

export function audit(
  { sql, actor, now }: Auditing,
  action: AuditAction,
  target: { id: string; name?: string | undefined },
  details?: object,
): void {
  sql.put("audit", {
    at: now,
    actor_id: actor.id,
    actor_name: actor.name,
    member: actor.member ?? null,
    action,
    target: target.id,
    target_name: target.name ?? null,
    details: details ? JSON.stringify(details) : null,
  });
}

interface Row {
  id: number;
  at: number;
  actor_id: string;
  actor_name: string;
  member: string | null;
  action: string;
  target: string;
  target_name: string | null;
  details: string | null;
}

/** Newest first. */
export function listAudit(db: Reading, { cursor, limit }: PageQuery): AuditPage {
  const pages = cursors(db, "audit", z.int());
  const before = pages.read(cursor) ?? Number.MAX_SAFE_INTEGER;
  const rows = db.sql.all<Row>(
    `SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ${limit + 1}`,
    before,
  );
  const { items, last } = fillPage(rows, limit, (row) => ({
    at: iso(row.at),
    actor: { id: row.actor_id, name: row.actor_name, member_id: row.member ?? undefined },
    action: row.action,
    target: row.target,
    target_name: row.target_name ?? undefined,
    details: row.details ? JSON.parse(row.details) : undefined,
  }));
  return { events: items, next_cursor: last && pages.write(last.id) };
}

export function dropOldAudit(sql: Sql, now: number): void {
  sql.run("DELETE FROM audit WHERE at < ?", now - LIMITS.auditMs);
}
