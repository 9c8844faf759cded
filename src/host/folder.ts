import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { readIfThere, writePrivate } from "./files.ts";

/** How to reach the server that holds a data folder. */
export interface Holder {
  origin: string;
  adminToken: string;
}

const SQLITE_BUSY = 5;
const holderFile = (folder: string) => path.join(folder, "server.json");

/**
 * Takes a data folder for this process, or returns nothing if another has it. The lock is SQLite's,
 * which is the operating system's: it ends with the process, however that ends.
 */
export function lockFolder(folder: string) {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(path.join(folder, "lock"));
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
  } catch (error) {
    lock.close();
    if (Object(error).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  const withdraw = () => fs.rmSync(holderFile(folder), { force: true });
  withdraw();
  return {
    announce: (holder: Holder) => writePrivate(holderFile(folder), JSON.stringify(holder)),
    withdraw,
    release: () => lock.close(),
  };
}

/** The server that holds a folder, or nothing while it is still starting. */
export function holderOf(folder: string): Holder | undefined {
  const json = readIfThere(holderFile(folder));
  return json ? JSON.parse(json) : undefined;
}

/** A random value that is made once and kept in the folder. */
export function keptSecret(folder: string, name: "admin-token" | "object-key"): string {
  const file = path.join(folder, name);
  const kept = readIfThere(file)?.trim();
  if (kept) return kept;
  if (name === "object-key" && fs.existsSync(path.join(folder, "state"))) {
    throw new Error(
      `${file} is missing, and the data beside it cannot be found without it. Restore it from a backup.`,
    );
  }
  const secret = randomBytes(32).toString("hex");
  writePrivate(file, `${secret}\n`);
  return secret;
}
