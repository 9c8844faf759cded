import { characterStart } from "../../model/text.ts";
import { index, unindex } from "../search/index.ts";
import type { Sql } from "../sql.ts";
import { applySplices, type Splice } from "./splices.ts";

// A document's text is stored in pieces, so that an edit rewrites only the ones it touches.

/** The pieces in order, with their lengths in UTF-16 units. */
export type Layout = [id: number, length: number][];

const SMALLEST = 1024;
/** New pieces are cut below the largest size, to leave them room to grow. */
const USUAL = 6144;
const LARGEST = 8192;

export function lengthOf(layout: Layout): number {
  return layout.reduce((sum, [, length]) => sum + length, 0);
}

function join(sql: Sql, layout: Layout): string {
  const query = "SELECT text FROM json_each(?) AS ids CROSS JOIN pieces ON pieces.id = ids.value";
  return sql.column<string>(query, JSON.stringify(layout.map(([id]) => id))).join("");
}

export function readText(sql: Sql, layout: Layout, start = 0, end = Infinity): string {
  const needed: Layout = [];
  let skipped = 0;
  let offset = 0;
  for (const piece of layout) {
    if (offset >= end) break;
    offset += piece[1];
    if (offset <= start) skipped = offset;
    else needed.push(piece);
  }
  return join(sql, needed).slice(start - skipped, end - skipped);
}

/** Cuts at a line end if there is one, else between words, so that each piece can be searched. */
function* cut(text: string): Generator<string> {
  let start = 0;
  while (text.length - start > LARGEST) {
    const room = text.slice(start, characterStart(text, start + USUAL));
    const breaks = ["\n", " ", "。"].map((mark) => room.lastIndexOf(mark) + 1);
    const piece = room.slice(
      0,
      breaks.find((length) => length >= SMALLEST),
    );
    yield piece;
    start += piece.length;
  }
  if (start < text.length) yield text.slice(start);
}

export function erasePieces(sql: Sql, layout: Layout): void {
  for (const [id] of layout) sql.run("DELETE FROM pieces WHERE id = ?", id);
  for (const [id] of layout) unindex(sql, "piece", id);
}

function storePieces(sql: Sql, document: number, whole: string): Layout {
  const pieces = [...cut(whole)].map((text) => ({
    id: sql.insert("pieces", { document, text }),
    text,
  }));
  // FTS5 writes out a segment whenever another insert comes between two of its own, and then has to merge them.
  for (const { id, text } of pieces) index(sql, "piece", id, { body: text });
  return pieces.map(({ id, text }) => [id, text.length]);
}

interface Run {
  pieces: Layout;
  /** Placed within the run. Empty where the run is left as it is. */
  splices: Splice[];
}

/** Groups the pieces into runs, such that no splice crosses from one run to the next. */
function* runs(layout: Layout, splices: Splice[]): Generator<Run> {
  let run: Run = { pieces: [], splices: [] };
  let start = 0;
  let end = 0;
  let growth = 0;
  let next = 0;
  const takeSplicesBefore = (limit: number) => {
    for (let s = splices[next]; s && s.at + s.remove < limit; s = splices[++next]) {
      run.splices.push({ ...s, at: s.at - start });
      growth += s.insert.length - s.remove;
    }
  };

  for (const [place, piece] of layout.entries()) {
    run.pieces.push(piece);
    end += piece[1];
    if (place === layout.length - 1) break;
    takeSplicesBefore(end);
    const crossed = (splices[next]?.at ?? end) < end;
    const shrunk = run.splices.length > 0 && end - start + growth < SMALLEST;
    if (crossed || shrunk) continue;
    yield run;
    run = { pieces: [], splices: [] };
    start = end;
    growth = 0;
  }
  takeSplicesBefore(Infinity);
  yield run;
}

/** Applies splices to stored text. Returns the new layout and the splices that lead back. */
export function spliceText(sql: Sql, document: number, layout: Layout, splices: Splice[]) {
  const result: Layout = [];
  const reverse: Splice[] = [];
  let offset = 0;
  for (const run of runs(layout, splices)) {
    if (run.splices.length === 0) {
      result.push(...run.pieces);
      offset += lengthOf(run.pieces);
      continue;
    }
    const before = join(sql, run.pieces);
    for (const { at, remove, insert } of run.splices) {
      reverse.push({
        at: offset + at,
        remove: insert.length,
        insert: before.slice(at, at + remove),
      });
      offset += insert.length - remove;
    }
    offset += before.length;
    erasePieces(sql, run.pieces);
    result.push(...storePieces(sql, document, applySplices(before, run.splices)));
  }
  return { layout: result, reverse };
}
