import { createReadStream, openAsBlob } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { type FolderFile, zipBacklogFolder } from "../client/backlog-folder.ts";
import { DocketError, type ImportOptions } from "../client/index.ts";
import { show } from "./command.ts";
import { printImport } from "./import-output.ts";
import { filesIn, statOf } from "./input-files.ts";
import { clientOf } from "./settings.ts";
import { progress } from "./terminal.ts";

async function listFiles(folder: string, inner: string): Promise<FolderFile[]> {
  const place = path.join(folder, inner);
  const found = await stat(place).catch(() => undefined);
  if (found?.isFile()) return [{ path: inner, read: () => readFile(place) }];
  if (!found?.isDirectory()) return [];
  const files: FolderFile[] = [];
  for await (const { file, id } of filesIn(place, inner))
    files.push({ path: id, read: () => readFile(file) });
  return files;
}

async function zipOf(folder: string): Promise<Blob> {
  const zip = await zipBacklogFolder((inner) => listFiles(folder, inner));
  if (zip) return zip;
  const message = `${folder} is a folder with no Backlog.md tasks in tasks/ or backlog/tasks/. Name one backlog file, or store a folder of documents with docket docs push.`;
  throw new DocketError("invalid_argument", message);
}

/** A pipe is read into memory, as it cannot be read twice and a retry must. */
async function bodyOf(file: string): Promise<Blob> {
  if (file === "-") return new Blob([await buffer(process.stdin)]);
  const found = await statOf(file);
  if (found.isDirectory()) return zipOf(file);
  return found.isFile() ? openAsBlob(file) : new Blob([await buffer(createReadStream(file))]);
}

export async function importFile(command: Command, file: string, options: ImportOptions) {
  const body = await bodyOf(file);
  const docket = clientOf(command);
  let running = true;
  const report = async () => {
    const job = await docket.latestImport().catch(() => undefined);
    if (running && job?.state === "running")
      progress(`${job.done} of ${job.total ?? "the lines"}…`);
  };
  progress("Reading…");
  const timer = process.stderr.isTTY ? setInterval(report, 500) : undefined;
  try {
    show(command, await docket.import(body, options), printImport);
  } finally {
    running = false;
    clearInterval(timer);
  }
}
