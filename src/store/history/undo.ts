import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { listSome, quote } from "../../model/text.ts";
import { claimNamed } from "../claims/claim.ts";
import { newChange, tentatively, type Writing } from "../context.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { type Entry, entries } from "../log.ts";
import type { Sql } from "../sql.ts";
import { byActor, seqSince } from "./changes.ts";
import { type Reversal, skip } from "./later.ts";
import type { TextCache } from "./revert-document.ts";

interface Request {
  change_ids?: number[];
  of_claim?: string;
  actor?: string;
  since?: string;
  dry_run?: boolean;
}

/** One call's share of a large undo. See `costOf`. */
const BUDGET = 5000;

export function undo(tx: Writing, request: Request) {
  const chosen = choose(tx, request).sort((a, b) => b - a);
  if (!request.dry_run) return reverse(tx, chosen);
  return {
    ...tx.sql.rehearse(() => reverse({ ...tx, change: newChange("undo") }, chosen)),
    dry_run: true,
  };
}

/** The `seq` of each entry to reverse. */
function choose(tx: Writing, { change_ids, of_claim, actor, since }: Request): number[] {
  const ways = [change_ids, of_claim, actor ?? since].filter(Boolean);
  // Leaving out undos, and what they undid, makes a repeated request go on instead of going back.
  const standing = "undone_by IS NULL AND reverts IS NULL";
  if (ways.length === 1 && change_ids)
    return [...new Set(change_ids)].flatMap((id) => entriesOf(tx.sql, id));
  if (ways.length === 1 && of_claim) {
    const claim = claimNamed(tx.sql, of_claim);
    if (claim)
      return tx.sql.column(
        `SELECT seq FROM log WHERE seq >= ?1 AND claim = ?1 AND ${standing}`,
        claim.id,
      );
    throw new Refusal(
      "not_found",
      "of_claim must be a claim token, or a claim_id such as C-12 from list_changes.",
      { summary: "There is no such claim.", argument: "of_claim" },
    );
  }
  if (ways.length === 1 && actor && since) {
    const who = byActor(tx, actor);
    const from = `FROM log WHERE seq > ? AND ${who.sql} AND ${standing}`;
    const values = [seqSince(tx, since), ...who.values];
    const credentials = tx.sql.column<string>(`SELECT DISTINCT actor_id ${from}`, ...values);
    if (credentials.length <= 1) return tx.sql.column(`SELECT seq ${from}`, ...values);
    throw new Refusal(
      "ambiguous",
      `Several credentials go by ${quote(actor)}. Give actor as one of: ${listSome(credentials)}.`,
      {
        summary: `Several credentials go by ${quote(actor)}. Name one of them by its id: ${listSome(credentials)}.`,
        argument: "actor",
      },
    );
  }
  throw new Refusal(
    "invalid_argument",
    "Send exactly one of: change_ids; of_claim; or actor together with since, such as today.",
    { summary: "It is not clear what to undo.", reason: "bad_selection" },
  );
}

/** A change's entries start at its id and lie together, but for an import's, which others come between. */
function entriesOf(sql: Sql, change: number): number[] {
  const spread = sql.column("SELECT tool FROM log WHERE seq >= ? LIMIT 1", change)[0] === "import";
  const end = spread ? "NULL" : "(SELECT seq FROM log WHERE seq >= ?1 AND change > ?1 LIMIT 1)";
  const query = `SELECT seq FROM log WHERE seq >= ?1 AND change = ?1 AND seq < coalesce(${end}, 9e15)`;
  // A large undo goes on with what still stands. When nothing does, the rest say who undid them.
  const standing = sql.column<number>(`${query} AND undone_by IS NULL`, change);
  const found =
    standing.length > 0 ? standing : sql.column<number>(`${query} LIMIT ${BUDGET}`, change);
  if (found.length > 0) return found;
  throw new Refusal("not_found", `There is no change ${change}; it may have expired.`, {
    advice: "list_changes shows the ids.",
  });
}

function reverse(tx: Writing, chosen: number[]) {
  const undone = [];
  const skipped = [];
  const cache: TextCache = {};
  let spent = 0;
  let remaining = chosen.length;
  for (const seq of chosen) {
    if (spent >= BUDGET) break;
    remaining--;
    const [entry] = entries(tx.sql, "seq = ?", seq).toArray();
    if (!entry) continue;
    const target = ITEM_KINDS[entry.kind].describe(tx.sql, entry.item).id;
    const what = { change: entry.change, target, action: entry.action };
    const { kept, stands } = revertEntry(tx, entry, cache);
    if (kept) skipped.push({ ...what, reason: kept });
    if (stands) continue;
    undone.push(what);
    spent += costOf(tx.sql, entry);
  }
  return {
    undone: undone.slice(0, LIMITS.pageRows),
    skipped: skipped.slice(0, LIMITS.pageRows / 2),
    undone_count: undone.length,
    skipped_count: skipped.length,
    remaining: remaining || undefined,
    notice:
      chosen.length > 0
        ? undefined
        : "Nothing matches that still stands. list_changes shows who did what.",
  };
}

/** One, and more for each later version that had to be looked at, and for a large document. */
function costOf(sql: Sql, { kind, item, version }: Entry): number {
  const size = kind === "document" ? "bytes / 10000" : "0";
  return (
    1 +
    sql.number(
      `SELECT ${size} + CAST((version - ?) / 100 AS INTEGER) FROM ${kind}s WHERE id = ?`,
      version,
      item,
    )
  );
}

function revertEntry(tx: Writing, entry: Entry, cache: TextCache): Reversal {
  if (entry.undone_by !== null) return skip(`it was already undone by change ${entry.undone_by}`);
  const reverting = { ...tx, reverts: entry.seq };
  const outcome = tentatively(tx, () => ITEM_KINDS[entry.kind].revert(reverting, entry, cache));
  if (!outcome.ok) return skip(outcome.failure.message);
  // An entry whose effect was gone already is marked only if there is a change to mark it with.
  if (!outcome.value.stands && tx.change.id) markUndone(tx.sql, entry.seq, tx.change.id);
  return outcome.value;
}

/** Undoing an undo makes what it reversed stand again, and so on down the line. */
function markUndone(sql: Sql, seq: number, change: number): void {
  const query = "UPDATE log SET undone_by = ? WHERE seq = ? RETURNING reverts";
  for (let at = seq, undone = true; at; undone = !undone)
    at = sql.number(query, undone ? change : null, at);
}
