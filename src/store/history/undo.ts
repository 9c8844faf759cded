import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import { quote } from "../../model/text.ts";
import { newChange, tentatively, type Writing } from "../context.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { type Entry, entries, lastSeq } from "../log.ts";
import type { Sql } from "../sql.ts";
import { LaterChanges, type Reversal, sizeCost, skip, type UndoMemory } from "./later.ts";
import { revertCreations } from "./revert-creations.ts";
import { keepProgress, select, stretchPassed, type UndoRequest } from "./selection.ts";
import { besideReport, digestOfUndo, type Step, stepsReport } from "./undo-report.ts";

interface Request extends UndoRequest {
  dry_run?: boolean;
  preview?: string;
}

/** One call's share of a large undo. See `costOf`. */
const BUDGET = 5000;
/** An entry that is reversed on its own takes several times as long as one that is skipped, or is one of a run. */
const LEAST_COST_ALONE = 5;

export function undo(tx: Writing, request: Request) {
  const { sql } = tx;
  const newest = request.preview ? newestPreviewed(request.preview) : lastSeq(sql);
  const passed = stretchPassed(tx, request);
  const isToDo = (seq: number) =>
    seq <= newest && !(passed && seq >= passed.oldest && seq <= passed.newest);
  const selection = select(tx, request);
  const seqs = selection.seqs.filter(isToDo).sort((a, b) => b - a);
  const beside = selection.beside && besideReport(sql, selection.beside);
  const nothing =
    selection.seqs.length === 0
      ? "Nothing matches that still stands. list_changes shows who did what."
      : undefined;

  const run = (writing: Writing) => {
    const before = lastSeq(sql);
    const { steps, oldest, remaining } = reverse(writing, seqs);
    keepProgress(writing, request, remaining > 0 ? { oldest, newest } : undefined);
    const report = {
      notice: nothing,
      ...stepsReport(sql, steps, before),
      ...beside,
      remaining: remaining || undefined,
    };
    const isCompared = request.dry_run || request.preview;
    return {
      report,
      preview: isCompared ? `${newest}.${digestOfUndo(sql, steps, before)}` : undefined,
    };
  };
  if (request.dry_run) {
    const { report, preview } = sql.rehearse(() => run({ ...tx, change: newChange("undo") }));
    return { ...report, dry_run: true, preview };
  }

  const { report, preview } = run(tx);
  if (preview === request.preview) return report;
  throw new Refusal("conflict", "Things have changed since that preview, so nothing was undone.", {
    advice: "Preview it again with dry_run, and send the same selection with the new preview.",
    reason: "stale_preview",
  });
}

/** A preview's token starts with the last entry that it could see. Later ones are left alone. */
function newestPreviewed(preview: string): number {
  const newest = /^(\d{1,15})\.\d+$/.exec(preview)?.[1];
  if (newest !== undefined) return Number(newest);
  throw badArgument(
    "preview",
    `must be the preview that a dry run returned; got ${quote(preview)}.`,
  );
}

/** Reverses entries in the order given, until the budget is spent. */
function reverse(tx: Writing, seqs: number[]) {
  const memory: UndoMemory = { later: new LaterChanges(tx.sql) };
  const steps: Step[] = [];
  let spent = 0;
  let done = 0;
  let tryTogether = 1;
  while (done < seqs.length && spent + memory.later.cost < BUDGET) {
    const [entry] = entries(tx.sql, "seq = ?", seqs[done] ?? 0).toArray();
    if (entry?.action === "created") {
      // Each of these costs one. A short run is followed by a short try, so that little is read in vain.
      const most = Math.min(tryTogether, Math.ceil(BUDGET - spent - memory.later.cost));
      const together = revertCreations(tx, seqs.slice(done, done + most));
      tryTogether = 4 * together.length + 1;
      steps.push(...together);
      spent += together.length;
      done += together.length;
      if (together.length > 0) continue;
    }
    done++;
    if (!entry) continue;
    const { seq, change, action, kind, item } = entry;
    const { id: target, title } = ITEM_KINDS[kind].describe(tx.sql, item);
    const reversal = revertEntry(tx, entry, memory);
    steps.push({ seq, change, target, title, action, ...reversal });
    spent += costOf(tx.sql, entry, reversal);
  }
  return { steps, oldest: seqs[done - 1] ?? 0, remaining: seqs.length - done };
}

/** It grows with a large text, and for a step far back in its item's history. */
function costOf(sql: Sql, entry: Entry, { stands }: Reversal): number {
  const { kind, item, version } = entry;
  if (kind === "task" && stands) return 1 + sizeCost(entry);
  const size = kind === "document" ? "bytes / 10000" : "0";
  const query = `SELECT ${size} + CAST((version - ?) / 100 AS INTEGER) FROM ${kind}s WHERE id = ?`;
  return Math.max(1 + sizeCost(entry) + sql.number(query, version, item), LEAST_COST_ALONE);
}

function revertEntry(tx: Writing, entry: Entry, memory: UndoMemory): Reversal {
  if (entry.undone_by !== null) return skip(`it was already undone by change ${entry.undone_by}`);
  const reverting = { ...tx, reverts: entry.seq };
  const outcome = tentatively(tx, () => ITEM_KINDS[entry.kind].revert(reverting, entry, memory));
  if (!outcome.ok) return skip(outcome.failure.message);
  if (outcome.value.stands) return outcome.value;
  if (tx.change.id) {
    markUndone(tx.sql, entry.seq, tx.change.id);
    return outcome.value;
  }
  // Earlier undos have taken away its effect, and this call has changed nothing.
  const query = `SELECT change FROM log WHERE seq = (SELECT last_entry FROM ${entry.kind}s WHERE id = ?)`;
  markUndone(tx.sql, entry.seq, tx.sql.number(query, entry.item));
  return skip("it is already as it was before");
}

/** Undoing an undo makes what it reversed stand again, and so on down the line. */
function markUndone(sql: Sql, seq: number, change: number): void {
  const query = "UPDATE log SET undone_by = ? WHERE seq = ? RETURNING reverts";
  for (let at = seq, undone = true; at; undone = !undone)
    at = sql.number(query, undone ? change : null, at);
}
