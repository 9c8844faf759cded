import { openAsBlob } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { pagesOf } from "../client/pages.ts";
import type { Backup, Operation } from "../model/backup.ts";
import { workspacePath } from "./admin.ts";
import { gather, show } from "./command.ts";
import { statOf } from "./input-files.ts";
import { operatorOf } from "./settings.ts";
import { print, printTable, progress, warn, when } from "./terminal.ts";

/** Well under the 100 MB that a request can hold on Cloudflare, and little to send again. */
const PART_BYTES = 16 * 1024 * 1024;
const POLL_MS = 500;
/** How long a backup, or one part of a file, may take. */
const WORK_MS = 60 * 60_000;

async function* backupsOf(command: Command, id: string) {
  type Page = { backups: Backup[]; damaged?: string[]; next_cursor?: string };
  const get = (path: string) => operatorOf(command).request<Page>("GET", path);
  for await (const page of pagesOf(get, `${workspacePath(id)}/backups`)) {
    for (const backup of page.damaged ?? []) warn(`The backup ${backup} is damaged.`);
    yield* page.backups;
  }
}

/** Returns the upload's id. */
async function upload(command: Command, id: string, file: string): Promise<string> {
  const found = await statOf(file);
  if (!found.isFile() || found.size === 0) {
    const message = `${file} is a folder, a pipe or empty. Name a file that holds an export.`;
    throw new DocketError("invalid_argument", message);
  }
  const blob = await openAsBlob(file);
  const operator = operatorOf(command);
  const uploads = `${workspacePath(id)}/uploads`;
  const created = await operator.request<{ id: string }>("POST", uploads);
  for (let offset = 0; offset < blob.size; offset += PART_BYTES) {
    progress(`${Math.round(offset / 1e6)} of ${Math.round(blob.size / 1e6)} MB…`);
    const part = blob.slice(offset, offset + PART_BYTES);
    await operator.request("PUT", `${uploads}/${created.id}?offset=${offset}`, part, {
      workMs: WORK_MS,
    });
  }
  return created.id;
}

/** Starts a restore or a move, and waits for its end. The server finishes it even if this is stopped. */
async function operate(command: Command, id: string, kind: Operation["kind"], body: object) {
  const operator = operatorOf(command);
  const path = workspacePath(id);
  let operation = await operator.request<Operation>("POST", `${path}/${kind}`, body, {
    workMs: 60_000,
  });
  let lastError: string | undefined;
  while (operation.status === "running") {
    const { step, error } = operation;
    if (error && error !== lastError) warn(`The server is trying again, ${step}: ${error}`);
    lastError = error;
    progress(`${step}…`);
    await sleep(POLL_MS);
    operation = await operator.request<Operation>("GET", `${path}/operations/${operation.id}`);
  }
  progress("");
  if (operation.status === "failed") throw new DocketError("conflict", `${operation.error}`);
  show(command, operation, ({ warnings, replaced_backup }) => {
    for (const warning of warnings) warn(warning);
    print(`${kind === "move" ? "Moved" : "Restored"} ${id}`);
    if (replaced_backup)
      print(`To take it back: docket workspaces restore ${id} --backup ${replaced_backup}`, "dim");
  });
}

/** Adds to `docket workspaces`. */
export function addBackupCommands(workspaces: Command): void {
  workspaces
    .command("backup <id>")
    .description("back a workspace up, and print the backup's id")
    .action(async (id, _, command) => {
      const path = `${workspacePath(id)}/backups`;
      const backup = await operatorOf(command).request<Backup>("POST", path, undefined, {
        workMs: WORK_MS,
      });
      show(command, backup, () => print(backup.id));
    });
  workspaces
    .command("backups <id>")
    .description("list a workspace's backups, newest first")
    .action(async (id, _, command) =>
      show(command, { backups: await gather(backupsOf(command, id)) }, ({ backups }) =>
        printTable(backups, {
          id: (backup) => backup.id,
          taken: ({ created_at }) => when(created_at),
          bytes: ({ bytes }) => bytes,
          reason: ({ reason }) => reason,
        }),
      ),
    );
  workspaces
    .command("restore <id>")
    .description("replace a workspace's tasks, documents and history; members and keys stay")
    .option("--backup <id>", "with a backup's")
    .option("--file <path>", "with an export's, of any size")
    .option("--at <time>", "with those of a moment in the last 30 days, on Cloudflare")
    .action(async (id, { backup, file, at }, command) => {
      if ([backup, file, at].filter(Boolean).length !== 1)
        throw new DocketError("invalid_argument", "Give exactly one of --backup, --file and --at.");
      const body = file ? { upload: await upload(command, id, file) } : { backup, at };
      await operate(command, id, "restore", body);
    });
  workspaces
    .command("move <id>")
    .description("move a workspace near its users, while it is in use")
    .requiredOption("--location-hint <region>", "such as weur, enam or apac")
    .action((id, { locationHint }, command) =>
      operate(command, id, "move", { location_hint: locationHint }),
    );
  workspaces
    .command("export <id> [file]")
    .description("download a whole workspace, or its tasks as CSV")
    .option("--format <format>", "jsonl or csv; by default, as the file's name ends")
    .action(async (id, file, { format }, command) => {
      const { exportTo } = await import("./transfer.ts");
      await exportTo(command, file, format, id);
    });
}
