import assert from "node:assert/strict";
import { globSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { audit } from "../../test/support/audit.ts";

/** Only a connection that may write folds the write-ahead log in, so this leaves recovery to the server. */
export function openToRead(file: string): DatabaseSync {
  return new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
}

/** The only value of a query. */
export function numberIn(file: string, query: string): number {
  using database = openToRead(file);
  return Number(Object.values(database.prepare(query).get() ?? {})[0]);
}

/** The databases in a data folder that hold a workspace. That of an erased one has no tables. */
export function workspaceFiles(folder: string): string[] {
  const files = globSync(path.join(folder, "state/**/*-Workspace/*.sqlite"));
  const query = "SELECT count(*) FROM sqlite_master WHERE name = 'tasks'";
  return files.filter((file) => numberIn(file, query) > 0);
}

export function workspaceFile(folder: string): string {
  const [file, ...others] = workspaceFiles(folder);
  assert(file && others.length === 0, `${folder} does not hold exactly one workspace`);
  return file;
}

/** Fails if the file is damaged, or its tables disagree. */
export async function checkDatabase(file: string): Promise<void> {
  using database = openToRead(file);
  assert.equal(database.prepare("PRAGMA integrity_check").get()?.integrity_check, "ok");
  assert.deepEqual(await audit((query) => database.prepare(query).all()), []);
}
