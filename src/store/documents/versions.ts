import type { Sql } from "../sql.ts";
import { readDelta } from "./deltas.ts";
import type { Document } from "./document.ts";
import { readText } from "./pieces.ts";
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
