import { Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE } from "../../model/limits.ts";
import { checksum, listSome, quote } from "../../model/text.ts";
import { claimNamed } from "../claims/claim.ts";
import type { Writing } from "../context.ts";
import { lastSeq, seqBefore } from "../log.ts";
import { type Clause, clause, type Sql } from "../sql.ts";
import { byActor, seqSince } from "./changes.ts";
// Which entries of the log a call of undo is to reverse.

export interface UndoRequest {
  change_ids?: number[];
  of_claim?: string;
  actor?: string;
  since?: string;
  credential?: string;
}

interface Selection {
  /** The `seq` of each entry. */
  seqs: number[];
  /** Tests for what the same credential did meanwhile, and is not selected. */
  beside?: Clause;
}

/** Leaving out undos, and what they undid, makes a repeated request go on instead of going back. */
const STANDING = "undone_by IS NULL AND reverts IS NULL AND action != 'resumed'";
/** Of a change that has been undone, only so many entries are reported as that. */
const MOST_UNDONE = 1000;

export function select(
  tx: Writing,
  { change_ids, of_claim, actor, since, credential }: UndoRequest,
): Selection {
  const ways = [change_ids, of_claim, actor ?? since].filter(Boolean);
  if (ways.length === 1 && change_ids)
    return { seqs: [...new Set(change_ids)].flatMap((id) => entriesOf(tx.sql, id)) };
  if (ways.length === 1 && of_claim) return selectClaim(tx.sql, of_claim);
  if (ways.length === 1 && actor && since) return selectActor(tx, actor, since, credential);
  throw new Refusal(
    "invalid_argument",
    "Send exactly one of: change_ids; of_claim; or actor together with since, such as today.",
    { summary: "It is not clear what to undo.", reason: "bad_selection" },
  );
}

function selectClaim(sql: Sql, name: string): Selection {
  const claim = claimNamed(sql, name);
  if (!claim) {
    throw new Refusal(
      "not_found",
      "of_claim must be a claim token, or a claim_id such as C-12 from list_changes.",
      { summary: "There is no such claim.", argument: "of_claim" },
    );
  }
  const end = claim.ended_at === null ? lastSeq(sql) : seqBefore(sql, claim.ended_at + 1);
  return {
    seqs: sql.column(
      `SELECT seq FROM log WHERE seq >= ?1 AND claim = ?1 AND ${STANDING}`,
      claim.id,
    ),
    beside: clause(
      `seq > ? AND seq <= ? AND actor_id = ? AND claim IS NOT ? AND ${STANDING}`,
      claim.id,
      end,
      claim.credential,
      claim.id,
    ),
  };
}

function selectActor(
  tx: Writing,
  actor: string,
  since: string,
  only: string | undefined,
): Selection {
  const named = byActor(tx, actor);
  const who = only ? clause(`(${named.sql} AND actor_id = ?)`, ...named.values, only) : named;
  const after = seqSince(tx, since);
  const from = `FROM log WHERE seq > ? AND ${who.sql} AND ${STANDING}`;
  const credentials = tx.sql.all<{ id: string; name: string }>(
    `SELECT actor_id AS id, actor_name AS name ${from} GROUP BY actor_id LIMIT ${LIMITS.pageRows}`,
    after,
    ...who.values,
  );
  if (credentials.length > 1) {
    const ids = listSome(credentials.map(({ id }) => id));
    const shared = `Several credentials go by ${quote(actor)}.`;
    throw new Refusal("ambiguous", `${shared} Add credential, as one of: ${ids}.`, {
      summary: `${shared} Name one of them as the credential: ${ids}.`,
      argument: "credential",
      credentials,
    });
  }
  const credential = credentials[0]?.id;
  if (credential === undefined) return { seqs: [] };
  return {
    seqs: tx.sql.column(`SELECT seq ${from}`, after, ...who.values),
    beside: clause(
      `seq > ? AND actor_id = ? AND ${who.sql} IS NOT TRUE AND ${STANDING}`,
      after,
      credential,
      ...who.values,
    ),
  };
}

/** A change's entries start at its id and lie together, but for an import's, which others come between. */
function entriesOf(sql: Sql, change: number): number[] {
  const spread = sql.column("SELECT tool FROM log WHERE seq >= ? LIMIT 1", change)[0] === "import";
  const end = spread ? "NULL" : "(SELECT seq FROM log WHERE seq >= ?1 AND change > ?1 LIMIT 1)";
  const query = `SELECT seq FROM log WHERE seq >= ?1 AND change = ?1 AND seq < coalesce(${end}, 9e15)`;
  // A large undo goes on with what still stands. When nothing does, the rest say who undid them.
  const standing = sql.column<number>(`${query} AND undone_by IS NULL`, change);
  const found =
    standing.length > 0 ? standing : sql.column<number>(`${query} LIMIT ${MOST_UNDONE}`, change);
  if (found.length > 0) return found;
  throw new Refusal("not_found", `There is no change ${change}; it may have expired.`, {
    advice: "list_changes shows the ids.",
  });
}

// An entry that is skipped still stands, so a large undo would select it again with each call. The
// workspace therefore remembers for a while which stretch of the log the same request has been through.

const PROGRESS_MS = 10 * MINUTE;

export interface Stretch {
  oldest: number;
  newest: number;
}

/** `since` is left out, as a caller may work it out anew for each call. */
function keyOfRequest(
  { actor: caller }: Writing,
  { change_ids, of_claim, actor, credential }: UndoRequest,
): string {
  return `${caller.id} ${checksum(JSON.stringify([change_ids, of_claim, actor, credential]))}`;
}

export function stretchPassed(tx: Writing, request: UndoRequest): Stretch | undefined {
  const query = "SELECT oldest, newest FROM undo_progress WHERE request = ? AND at > ?";
  return tx.sql.first<Stretch>(query, keyOfRequest(tx, request), tx.now - PROGRESS_MS);
}

/** Without a stretch, the request is finished. */
export function keepProgress(
  tx: Writing,
  request: UndoRequest,
  stretch: Stretch | undefined,
): void {
  const key = keyOfRequest(tx, request);
  tx.sql.run("DELETE FROM undo_progress WHERE request = ? OR at <= ?", key, tx.now - PROGRESS_MS);
  if (stretch) tx.sql.put("undo_progress", { request: key, ...stretch, at: tx.now });
}
