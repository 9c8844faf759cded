import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { Response } from "miniflare";

/** More than a database needs in order to open and take a write. */
const TRIAL_BYTES = 256 * 1024;
const REUSE_MS = 1000;

/**
 * Tells the Worker whether a folder takes writes: the answer is empty, or an error code such as ENOSPC. The
 * Worker cannot find that out alone. A small write may fit in a file that SQLite already has, and when a
 * database cannot be opened the runtime does not say why.
 */
export function diskService(folder: string): () => Response {
  let code = "";
  let triedAt = -Infinity;
  return () => {
    if (performance.now() - triedAt >= REUSE_MS) {
      code = tryWriting(path.join(folder, "disk-check"));
      triedAt = performance.now();
    }
    return new Response(code);
  };
}

/** Unlike a look at the free space, this also finds a quota, a lack of inodes and a read-only disk. */
function tryWriting(file: string): string {
  try {
    try {
      // A file system that compresses would need no room for zeros.
      fs.writeFileSync(file, randomBytes(TRIAL_BYTES));
    } finally {
      fs.rmSync(file, { force: true });
    }
    return "";
  } catch (error) {
    return `${Object(error).code}`;
  }
}
