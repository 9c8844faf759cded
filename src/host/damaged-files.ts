import { globSync, rmSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { type Request, Response } from "miniflare";

const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** What an object reads as it starts, beside the runtime's own tables. */
const READ_AT_START = "name IN ('migrations', 'settings', 'jobs') OR name GLOB '_cf_*'";

/** Whether a database is damaged where its object cannot start without it. */
function isUnopenable(file: string): boolean {
  let database: DatabaseSync | undefined;
  try {
    database = new DatabaseSync(file, { readOnly: true });
    const tables = database.prepare(`SELECT name FROM sqlite_master WHERE ${READ_AT_START}`).all();
    for (const { name } of tables) database.exec(`SELECT * FROM "${name}"`);
    return false;
  } catch (error) {
    return [SQLITE_CORRUPT, SQLITE_NOTADB].includes(Object(error).errcode);
  } finally {
    database?.close();
  }
}

/** Removes an object's database if it cannot be opened, for a restore or an erasure. edge/damage.ts asks for it. */
export function damagedFiles(dataDir: string) {
  return (request: Request): Response => {
    const [, object] = /^\/([\da-f]{64})$/.exec(new URL(request.url).pathname) ?? [];
    const [found] = object ? globSync(`do/*/${object}.sqlite`, { cwd: dataDir }) : [];
    const file = found && path.join(dataDir, found);
    if (!file || !isUnopenable(file)) return new Response(null, { status: 404 });
    for (const ending of ["-wal", "-shm", ""]) rmSync(file + ending, { force: true });
    return new Response(null, { status: 204 });
  };
}
