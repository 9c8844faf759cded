import assert from "node:assert/strict";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type DocketClient, DocketError } from "../../src/client/index.ts";
import type { Backup, Operation } from "../../src/model/backup.ts";
import { UNLIMITED } from "../servers.ts";
import { checkDatabase, workspaceFile, workspaceFiles } from "./database.ts";
import { Ledger } from "./ledger.ts";
import { ADMIN_TOKEN, patientClient, serve } from "./server.ts";
import { importTwice, STORIES } from "./stories.ts";

const WRITERS = 8;
const MOST_CHANGES_BETWEEN_KILLS = 60;
const WORKSPACE = "/admin/v1/workspaces/w";

/** Enough that an import is stored in several steps. */
const IMPORTED_ROWS = 1200;
const IMPORT_PAUSE_MS = 15_000;
const BACKUP_PAUSE_MS = 10_000;

/** A backup, and how many tasks had been acknowledged when it was asked for. */
type TakenBackup = Backup & { titles: number };

/** Kills the server again and again under load. Fails if anything acknowledged is lost or doubled. */
export async function surviveLoad(scratch: string, kills: number): Promise<void> {
  const folder = path.join(scratch, "crashes");
  let server = await serve(folder);
  const { url, port } = server;

  let interrupted = 0;
  const onRetry = ({ attempt }: { attempt: number }) => (interrupted += Number(attempt === 1));
  const operator = patientClient({ url, key: ADMIN_TOKEN, onRetry });
  async function clientFrom(route: string, body: object) {
    const { key } = await operator.request<{ key: string }>("POST", route, body);
    return patientClient({ url, key, onRetry });
  }
  const author = await clientFrom("/admin/v1/workspaces", { id: "w", limits: UNLIMITED });
  const reviewer = await clientFrom(`${WORKSPACE}/keys`, { name: "reviewer", scope: "write" });

  const ledger = new Ledger();
  await ledger.write(author, "write_document", { doc_id: "log.md", content: "" });
  const stageOf = (word: string) => ({ author, reviewer, ledger, word });
  const backups: TakenBackup[] = [];

  const finished = new AbortController();
  const { signal } = finished;
  async function repeat(pauseMs: number, work: (round: number) => Promise<unknown> | undefined) {
    for (let round = 0; !signal.aborted; round++) {
      await work(round);
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }
  async function backUp() {
    const titles = ledger.titles.length;
    backups.push({ ...(await backUpAcrossKills(operator)), titles });
  }
  async function killAgainAndAgain() {
    for (let kill = 0; kill < kills; kill++) {
      // Kills follow the work and not the clock, so that a slow machine gets as far between them.
      const due = ledger.changes.length + (((kill + 1) * 37) % MOST_CHANGES_BETWEEN_KILLS);
      while (ledger.changes.length < due) await sleep(5);
      await sleep((kill * 13) % 40);
      await server.kill();
      server = await serve(folder, port);
    }
    finished.abort();
  }
  await Promise.all([
    ...Array.from({ length: WRITERS }, (_, n) =>
      repeat(0, (round) => STORIES[(n + round) % STORIES.length]?.(stageOf(`w${n}r${round}x`))),
    ),
    repeat(IMPORT_PAUSE_MS, (round) => importTwice(stageOf(`i${round}x`), IMPORTED_ROWS)),
    repeat(BACKUP_PAUSE_MS, backUp),
    killAgainAndAgain(),
  ]);

  assert(interrupted >= kills, "The kills did not interrupt any writes");
  await ledger.verify(author);
  await checkDatabase(workspaceFile(folder));
  await checkBackups(operator, author, backups, ledger);
  await server.kill();
  // The object that the restore replaced may not have been emptied yet.
  for (const file of workspaceFiles(folder)) await checkDatabase(file);
  console.log(
    `${kills} kills under load interrupted ${interrupted} calls. All ${ledger.changes.length} acknowledged changes are there once, with their ${ledger.titles.length} tasks, and the tables agree. The last of ${backups.length} backups restores.`,
  );
}

/**
 * Kills can interrupt a large backup so often that the client runs out of time for its retries.
 * The backup is then asked for again, and the server continues it from where it stopped.
 */
async function backUpAcrossKills(operator: DocketClient): Promise<Backup> {
  for (;;) {
    try {
      return await operator.request<Backup>("POST", `${WORKSPACE}/backups`);
    } catch (error) {
      const wasCutOff = error instanceof DocketError && ["network", "timeout"].includes(error.code);
      if (!wasCutOff) throw error;
    }
  }
}

/** Every acknowledged backup must be listed, and the last must restore the tasks that came before it. */
async function checkBackups(
  operator: DocketClient,
  docket: DocketClient,
  taken: TakenBackup[],
  ledger: Ledger,
): Promise<void> {
  type Listing = { backups: Backup[]; damaged?: string[] };
  const { backups, damaged } = await operator.request<Listing>("GET", `${WORKSPACE}/backups`);
  assert.equal(damaged, undefined);
  const listed = new Set(backups.map(({ id }) => id));
  // The list is one page, of the newest.
  for (const { id } of taken.slice(-20)) assert(listed.has(id), `The backup ${id} is not listed`);

  const last = taken.at(-1) ?? assert.fail("No backup was taken");
  const wanted = { backup: last.id };
  let operation = await operator.request<Operation>("POST", `${WORKSPACE}/restore`, wanted, {
    workMs: 60_000,
  });
  for (; operation.status === "running"; await sleep(200))
    operation = await operator.request("GET", `${WORKSPACE}/operations/${operation.id}`);
  assert.equal(operation.status, "done", operation.error);

  // A task that was in the trash or had a wrong title at that moment is still known by its entry in the log.
  const created = await Array.fromAsync(docket.changes({ action: "created" }));
  const count = created.filter(({ kind }) => kind === "task").length;
  assert(count >= last.titles, `The backup holds ${count} of ${last.titles} tasks`);
  assert(count <= ledger.titles.length, "The backup holds tasks that were never made");
}
