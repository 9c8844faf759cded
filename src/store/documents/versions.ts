import { characterStart } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import type { Document } from "./document.ts";
import { readText } from "./pieces.ts";
import type { Splice } from "./splices.ts";
import { applySplices } from "./splices.ts";

export interface Version {
  version: number;
  text: string;
}

/** The text of a version that is still kept, worked back from the present or from a later version. */
export function textAt(sql: Sql, document: Document, version: number, later?: Version): string {
  const from = later ?? { version: document.version, text: readText(sql, document.layout) };
  let { text } = from;
  for (let step = from.version; step > version; step--) {
    text = applySplices(text, readDelta(sql, document.id, step));
  }
  return text;
}

/** At 3 bytes a UTF-16 unit, this stays under the 2 MB that a row holds in production. */
const PART_LENGTH = 500_000;

/** Keeps the splices that lead from `version` back to the one before. */
export function keepDelta(sql: Sql, document: number, version: number, reverse: Splice[]): void {
  const json = JSON.stringify(reverse.map(({ at, remove, insert }) => [at, remove, insert]));
  for (let part = 0, start = 0; start < json.length; part++) {
    const end = characterStart(json, start + PART_LENGTH);
    sql.run(
      "INSERT INTO deltas VALUES (?, ?, ?, ?)",
      document,
      version,
      part,
      json.slice(start, end),
    );
    start = end;
  }
}

export function eraseDeltas(sql: Sql, document: number): void {
  sql.run("DELETE FROM deltas WHERE document = ?", document);
}

/** Empty for a version that left the text alone. */
export function readDelta(sql: Sql, document: number, version: number): Splice[] {
  const query = "SELECT json FROM deltas WHERE document = ? AND version = ? ORDER BY part";
  const triples: [number, number, string][] = JSON.parse(
    sql.column(query, document, version).join("") || "[]",
  );
  return triples.map(([at, remove, insert]) => ({ at, remove, insert }));
}
