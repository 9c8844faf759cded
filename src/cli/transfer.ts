import { createWriteStream, openAsBlob } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { DocketError, type UploadResult } from "../client/index.ts";
import { show } from "./command.ts";
import { messageOf } from "./failure.ts";
import { filesIn, statOf } from "./input-files.ts";
import { clientOf, operatorOf } from "./settings.ts";
import { print, progress, safe, warn } from "./terminal.ts";

/** What is wrong with one file is no reason to stop. */
const OF_ONE_FILE = ["invalid_argument", "limit_exceeded", "conflict"];

interface PushOptions {
  to?: string;
  charset?: string;
  replace?: number;
  keep?: boolean;
}

export async function push(
  command: Command,
  places: string[],
  { to = "", charset, replace, keep }: PushOptions,
): Promise<void> {
  const files = [];
  for (const place of places) {
    if ((await statOf(place)).isDirectory())
      for await (const file of filesIn(place, to)) files.push(file);
    else files.push({ file: place, id: path.posix.join(to, path.basename(place)) });
  }
  const ids = files.map(({ id }) => id.toLowerCase()).sort();
  const repeated = ids.find((id, index) => id === ids[index + 1]);
  if (repeated) {
    const message = `Two of the files would both be ${repeated}. Push them separately, with --to.`;
    throw new DocketError("invalid_argument", message);
  }

  const docket = clientOf(command);
  const forPerson = !command.optsWithGlobals().json;
  const documents: UploadResult[] = [];
  const failed: { file: string; code: string; message: string }[] = [];
  for (const [index, { file, id }] of files.entries()) {
    progress(`${index + 1} of ${files.length}: ${file}`);
    try {
      const stored = await docket.upload(id, await openAsBlob(file), {
        charset,
        keep,
        expected_version: replace,
      });
      documents.push(stored);
      progress("");
      if (!forPerson) continue;
      print(`${stored.doc_id}  version ${stored.version}${stored.change ? "" : "  (unchanged)"}`);
      for (const warning of stored.warnings) warn(`${file}: ${warning}`);
    } catch (error) {
      if (files.length === 1 || !(error instanceof DocketError && OF_ONE_FILE.includes(error.code)))
        throw error;
      const message = messageOf(error);
      failed.push({ file, code: error.code, message });
      process.exitCode = 1;
      progress("");
      if (forPerson) warn(`${file}: ${message}`);
    }
  }
  show(command, { documents, failed }, () =>
    print(`${documents.length} stored, ${failed.length} refused`),
  );
}

async function checkWritable(file: string): Promise<void> {
  const isFolder = async (place: string) =>
    (await stat(place).catch(() => undefined))?.isDirectory();
  if (await isFolder(file))
    throw new DocketError("invalid_argument", `${file} is a folder. Name a file to write.`);
  const folder = path.dirname(file);
  if (!(await isFolder(folder)))
    throw new DocketError("not_found", `There is no folder ${folder}. Create it first.`);
}

/** A file is there whole or not at all. A terminal is given only text that cannot command it. */
async function save(command: Command, request: () => Promise<Response>, file = "-"): Promise<void> {
  if (file !== "-") await checkWritable(file);
  const { body } = await request();
  let bytes = 0;
  async function* counted() {
    try {
      for await (const chunk of body ?? []) {
        bytes += chunk.length;
        if (file !== "-") progress(`${(bytes / 1e6).toFixed(1)} MB…`);
        yield chunk;
      }
    } catch (cause) {
      throw new DocketError("network", "The download was cut short. Run it again.", { cause });
    }
  }
  if (file === "-" && process.stdout.isTTY) {
    const decoder = new TextDecoder();
    for await (const chunk of counted())
      process.stdout.write(safe(decoder.decode(chunk, { stream: true })));
    return;
  }
  if (file === "-") return pipeline(counted, process.stdout, { end: false });

  const partial = `${file}.${process.pid}.part`;
  try {
    await pipeline(counted, createWriteStream(partial, { flush: true }));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
  show(command, { file, bytes }, () => print(`${file}  ${bytes} bytes`));
}

export async function pull(
  command: Command,
  id: string,
  file?: string,
  version?: number,
): Promise<void> {
  await save(command, () => clientOf(command).download(id, { version }), file);
}

/** With `workspace`, it is the operator's export of that one. */
export async function exportTo(
  command: Command,
  file?: string,
  given?: "jsonl" | "csv",
  workspace?: string,
) {
  const format = given ?? (/\.csv$/i.test(file ?? "") ? "csv" : "jsonl");
  const client = workspace ? operatorOf(command) : clientOf(command);
  await save(command, () => client.export({ format, workspace }), file);
}
