import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { DocketError } from "../client/errors.ts";

// The files that a command is given to read.

export async function statOf(file: string) {
  const found = await stat(file).catch(() => undefined);
  if (found) return found;
  throw new DocketError("not_found", `There is no file ${file}.`);
}

/** Each file and its path within what was named. Hidden files and Office's lock files are left out. */
export async function* filesIn(
  place: string,
  id: string,
): AsyncGenerator<{ file: string; id: string }> {
  const entries = await readdir(place, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
    if (/^(\.|~\$|node_modules$)/.test(entry.name)) continue;
    const file = path.join(place, entry.name);
    const inner = path.posix.join(id, entry.name);
    if (entry.isDirectory()) yield* filesIn(file, inner);
    else if (entry.isFile()) yield { file, id: inner };
  }
}

/** A file's text, or that of standard input for "-". */
export async function readText(file: string): Promise<string> {
  if (file !== "-" && (await statOf(file)).isDirectory())
    throw new DocketError("invalid_argument", `${file} is a folder. Name a text file.`);
  const bytes = file === "-" ? await buffer(process.stdin) : await readFile(file);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const name = file === "-" ? "The input" : file;
    throw new DocketError("invalid_argument", `${name} is not UTF-8 text.`);
  }
}
