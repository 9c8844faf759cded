import { Refusal } from "../../model/failure.ts";
import { quote } from "../../model/text.ts";
import { partsOf, type Sql } from "../sql.ts";
import type { Document } from "./document.ts";
import { readText } from "./pieces.ts";
import { applySplices, type Splice } from "./splices.ts";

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

/** Keeps the splices that lead from `version` back to the one before. */
export function keepDelta(sql: Sql, document: number, version: number, reverse: Splice[]): void {
  const json = JSON.stringify(reverse.map(({ at, remove, insert }) => [at, remove, insert]));
  for (const [part, text] of partsOf(json).entries())
    sql.run("INSERT INTO deltas VALUES (?, ?, ?, ?)", document, version, part, text);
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

export function requireVersion(document: Document, version: number): void {
  if (version >= document.oldest_version && version <= document.version) return;
  const kept = `${document.oldest_version} to ${document.version}`;
  throw new Refusal(
    "not_found",
    `${quote(document.path)} has the versions ${kept}, and no version ${version}.`,
  );
}
