import type { RetryKey } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { LIMITS } from "../model/limits.ts";
import { quote } from "../model/text.ts";
import type { Reading } from "./context.ts";
import type { Sql } from "./sql.ts";

/** The first result of a request that has been seen before, if this is one. */
export function earlierReply<Result>(db: Reading, request: RetryKey): Result | undefined {
  const reply = db.sql.first<{ fingerprint: string; result: string | null }>(
    "SELECT fingerprint, result FROM replies WHERE credential = ? AND key = ? AND at > ?",
    db.actor.id,
    request.key,
    db.now - LIMITS.idempotencyMs,
  );
  if (!reply) return undefined;
  const key = `The idempotency key ${quote(request.key)}`;
  if (reply.fingerprint !== request.fingerprint) {
    const message = `${key} was already used with other arguments. Use a new key for each write.`;
    throw new Refusal("conflict", message, { reason: "key_reused" });
  }
  if (reply.result === null) {
    const message = `${key} was applied, but its reply named something since permanently deleted. Do not repeat the write.`;
    throw new Refusal("conflict", message);
  }
  return JSON.parse(reply.result);
}

export function keepReply(db: Reading, request: RetryKey, result: unknown): void {
  db.sql.run(
    "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?)",
    db.actor.id,
    request.key,
    request.fingerprint,
    db.now,
    JSON.stringify(result),
  );
}

/** Blanks the replies that mention a name. Their keys stay, so that a retry still repeats nothing. */
export function eraseReplies(sql: Sql, name: string): void {
  const quoted = JSON.stringify(name);
  sql.run(
    // An import's warnings and a holder's updates may quote a task without naming it.
    `UPDATE replies SET result = NULL
     WHERE instr(result, ?) OR instr(result, ?) OR instr(result, '"warnings":[{') OR instr(result, '"updates":[{')`,
    quoted,
    `${quoted.slice(0, -1)}#`,
  );
}
