import { LIMITS } from "../../model/limits.ts";
import { byteLength, checksum, clip, quote } from "../../model/text.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { type Entry, entries } from "../log.ts";
import type { Clause, Sql } from "../sql.ts";
import { loadNote } from "../tasks/notes.ts";
import { changeRow } from "./changes.ts";
import type { Reversal } from "./later.ts";
// What an undo says that it did, or would do.

export interface Step extends Reversal {
  seq: number;
  change: number;
  target: string;
  title: string | undefined;
  action: string;
}

const MOST_BESIDE = 25;
const TITLE_CHARACTERS = 80;

/** `before` is the last entry from before the undo. */
export function stepsReport(sql: Sql, steps: Step[], before: number) {
  const undone = steps.filter(({ stands }) => !stands);
  const skipped = steps.flatMap(({ kept, ...step }) => (kept ? { ...step, reason: kept } : []));

  const written = sql.all<{ seq: number; reverts: number }>(
    `SELECT seq, reverts FROM log WHERE seq > ? ORDER BY seq LIMIT ${LIMITS.exactTotal}`,
    before,
  );
  // The entry about the item itself comes after those about its neighbours.
  const reversalOf = new Map(written.map(({ seq, reverts }) => [reverts, seq]));
  let room = LIMITS.pageBytes / 2;
  const withEffect = (step: Step) => {
    const [entry] =
      room > 0 ? entries(sql, "seq = ?", reversalOf.get(step.seq) ?? 0).toArray() : [];
    if (!entry) return named(step);
    const { fields } = changeRow(sql, entry);
    const note = loadNote(sql, entry.detail.removed_note ?? entry.detail.note)?.text;
    const effect = {
      effect: effectOf(entry),
      fields: fields.length > 0 ? fields : undefined,
      note: note && clip(note, 200),
    };
    room -= byteLength(JSON.stringify(effect));
    return { ...named(step), ...effect };
  };
  return {
    undone: undone.slice(0, LIMITS.pageRows).map(withEffect),
    skipped: skipped
      .slice(0, LIMITS.pageRows / 2)
      .map((step) => ({ ...named(step), reason: step.reason })),
    undone_count: undone.length,
    skipped_count: skipped.length,
  };
}

function effectOf({ action, detail }: Entry): string {
  if (action === "deleted") return "moves it to the trash";
  if (action === "restored") return "brings it back from the trash";
  const effects = [
    Object.keys(detail.fields ?? {}).length > 0 && "sets the fields",
    detail.removed_note && "hides the note",
    detail.note && "brings back the note",
  ];
  return effects.filter(Boolean).join(" and ");
}

function named({
  change,
  target,
  title,
  action,
}: Pick<Step, "change" | "target" | "title" | "action">) {
  return { change, target, title: title && clip(title, TITLE_CHARACTERS), action };
}

/** The same number for two undos only if they take the same steps with the same effects. */
export function digestOfUndo(sql: Sql, steps: Step[], before: number): number {
  let digest = checksum(JSON.stringify(steps.map(({ seq, stands, kept }) => [seq, stands, kept])));
  const query = "SELECT json_array(kind, item, action, detail) AS effect FROM log WHERE seq > ?";
  for (const { effect } of sql.each<{ effect: string }>(query, before))
    digest = checksum(`${digest} ${effect}`);
  return digest;
}

/** What the same credential did meanwhile without the name or the token that was selected by. */
export function besideReport(sql: Sql, { sql: where, values }: Clause) {
  const count = sql.number(`SELECT count(*) FROM log WHERE ${where}`, ...values);
  if (count === 0) return undefined;
  // What bears no name at all is the likeliest to be the same agent's.
  const first = entries(
    sql,
    `${where} ORDER BY agent NOT NULL, seq DESC LIMIT ${MOST_BESIDE}`,
    ...values,
  ).toArray();
  return {
    not_selected: first.map(({ change, kind, item, action, agent }) => {
      const { id: target, title } = ITEM_KINDS[kind].describe(sql, item);
      return { ...named({ change, target, title, action }), agent: agent ?? undefined };
    }),
    not_selected_count: count,
    notice: `The same credential, ${quote(first[0]?.actor_name)}, also did ${count} other ${count === 1 ? "thing" : "things"} meanwhile without that name or token, which this leaves. not_selected has the first; undo any with change_ids.`,
  };
}
