import type { Original } from "../../model/file.ts";
import { type Entry, entries, OF_ITEM } from "../log.ts";
import type { Sql } from "../sql.ts";
import type { Document } from "./document.ts";

/** A row holds 2 MB in production. */
const PART_BYTES = 1024 * 1024;

export function keepOriginal(sql: Sql, document: number, version: number, file: Uint8Array): void {
  for (let part = 0; part * PART_BYTES < file.length; part++) {
    const data = file.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
    sql.insert("originals", { document, version, part, data });
  }
}

export function readOriginal(sql: Sql, document: number, version: number, part: number) {
  const query = "SELECT data FROM originals WHERE document = ? AND version = ? AND part = ?";
  return sql.column<ArrayBuffer>(query, document, version, part)[0];
}

export function readWholeOriginal(sql: Sql, document: number, original: Original): Uint8Array {
  const file = new Uint8Array(original.bytes);
  const query = "SELECT data FROM originals WHERE document = ? AND version = ? ORDER BY part";
  for (const [part, data] of sql.column<ArrayBuffer>(query, document, original.version).entries())
    file.set(new Uint8Array(data), part * PART_BYTES);
  return file;
}

interface FileKey {
  document: number;
  version: number;
}

export function copyOriginal(sql: Sql, from: FileKey, to: FileKey): void {
  sql.run(
    "INSERT INTO originals (document, version, part, data) SELECT ?, ?, part, data FROM originals WHERE document = ? AND version = ?",
    to.document,
    to.version,
    from.document,
    from.version,
  );
}

/** The file that a document had at a version that is still kept, worked back from the present. */
export function originalAt(sql: Sql, document: Document, version: number): Original | null {
  let { original } = document;
  for (let seq = version < document.version ? document.last_entry : null; seq !== null; ) {
    const [entry] = entries(sql, "seq = ?", seq);
    if (!entry || entry.version <= version) break;
    const change = originalChange(entry);
    if (change) [original] = change;
    seq = entry.previous;
  }
  return original;
}

export function eraseOriginals(sql: Sql, document: number): void {
  sql.run("DELETE FROM originals WHERE document = ?", document);
}

/** The file that a document had before an entry and after it, if the entry changed that. */
export function originalChange(entry: Entry) {
  // The log holds what saveDocument wrote for this field.
  return entry.detail.fields?.original as [Original | null, Original | null] | undefined;
}

/** Removes the file that an expiring entry replaced, unless an undo has brought it back since. */
export function expireOriginal(sql: Sql, document: Document, entry: Entry): void {
  const version = originalChange(entry)?.[0]?.version;
  if (version === undefined || version === document.original?.version) return;
  const replacedAgain = `SELECT 1 FROM log WHERE ${OF_ITEM} AND seq > ?
    AND detail ->> '$.fields.original[0].version' = ?`;
  if (sql.first(replacedAgain, document.last_entry, entry.seq, entry.seq, version)) return;
  sql.run("DELETE FROM originals WHERE document = ? AND version = ?", document.id, version);
}

/** What the result of an edit says of a document that was uploaded. */
export function originalNotice({ original }: Document): string | undefined {
  return original
    ? "Only the text was changed. The uploaded file is as it was, and downloads without this edit."
    : undefined;
}
