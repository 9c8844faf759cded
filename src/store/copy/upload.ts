import { badArgument } from "../../model/parse.ts";
import type { Sql } from "../sql.ts";

// An export that arrives in parts waits here, in the object that will be restored from it.

export function openUpload(sql: Sql): void {
  sql.run(
    "CREATE TABLE IF NOT EXISTS copy_upload (start INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT",
  );
}

export function uploadedBytes(sql: Sql): number {
  return sql.number("SELECT start + length(data) FROM copy_upload ORDER BY start DESC LIMIT 1");
}

/** Bytes that are there already are passed over, so a part can be sent again. Returns how many there are now. */
export function appendToUpload(sql: Sql, offset: number, bytes: Uint8Array): number {
  const start = uploadedBytes(sql);
  if (offset > start)
    throw badArgument("offset", `must be at most ${start}, the bytes so far; got ${offset}.`);
  const data = bytes.subarray(start - offset);
  if (data.length > 0) sql.put("copy_upload", { start, data });
  return start + data.length;
}

export async function* uploadedChunks(sql: Sql): AsyncGenerator<Uint8Array> {
  for (let start = 0; ; ) {
    const [data] = sql.column<ArrayBuffer>("SELECT data FROM copy_upload WHERE start = ?", start);
    if (!data) return;
    start += data.byteLength;
    yield new Uint8Array(data);
  }
}

export function dropUpload(sql: Sql): void {
  sql.run("DELETE FROM copy_upload");
}
