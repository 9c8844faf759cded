import { randomBytes } from "node:crypto";
import { createWriteStream, openAsBlob } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Backup, Operation } from "../src/model/backup.ts";
import { csvOf } from "./backlog.ts";
import { inspect } from "./inspector.ts";
import { printTable, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";

const TASKS = 100_000;
const WORKSPACE_BYTES = 500e6;
const FILE_BYTES = 20e6;
const PART_BYTES = 16 * 2 ** 20;
const PATIENT = { workMs: 3_600_000 };

/** Backs up, moves and restores a workspace of 500 MB, while one agent writes to it. */
export async function measureCopies(server: Docket, scratch: string): Promise<void> {
  const { operator } = server;
  const { id, docket } = await server.newWorkspace();
  const at = `/admin/v1/workspaces/${id}`;
  const size = async () =>
    (await operator.request<{ storage_bytes: number }>("GET", `${at}/usage`)).storage_bytes;
  await docket.import(csvOf(TASKS));
  for (let n = 0; (await size()) < WORKSPACE_BYTES; n++)
    await docket.upload(`${n}.bin`, new Blob([randomBytes(FILE_BYTES)]), { keep: true });
  console.log(`\nThe workspace holds ${((await size()) / 1e6).toFixed(0)} MB`);

  async function operate(kind: string, body: object) {
    let operation = await operator.request<Operation>("POST", `${at}/${kind}`, body, PATIENT);
    for (; operation.status === "running"; await sleep(200))
      operation = await operator.request("GET", `${at}/operations/${operation.id}`);
    if (operation.status !== "done") throw new Error(operation.error);
  }

  const heap = await inspect(server);
  const rows: string[][] = [];
  async function measure(what: string, work: () => Promise<unknown>) {
    const waits: number[] = [];
    let running = true;
    const writing = (async () => {
      for (; running; await sleep(20))
        waits.push(await timeOf(() => docket.call("create_task", { title: what })));
    })();
    let peak = 0;
    const ms = await timeOf(async () => {
      peak = await heap.peakDuring(work, 500);
    });
    running = false;
    await writing;
    const longest = Math.max(...waits).toFixed(0);
    rows.push([what, (ms / 1000).toFixed(0), peak.toFixed(0), `${waits.length}`, longest]);
  }

  let backup = "";
  await measure("Back up", async () => {
    backup = (await operator.request<Backup>("POST", `${at}/backups`, undefined, PATIENT)).id;
  });
  await measure("Move", () => operate("move", { location_hint: "weur" }));
  await measure("Restore the backup", () => operate("restore", { backup }));
  const file = path.join(scratch, "export.jsonl");
  await measure("Export", async () => {
    const { body } = await operator.export({ workspace: id });
    if (body) await pipeline(body, createWriteStream(file));
  });
  await measure("Restore the export, from parts", async () => {
    const blob = await openAsBlob(file);
    const { id: upload } = await operator.request<{ id: string }>("POST", `${at}/uploads`);
    for (let offset = 0; offset < blob.size; offset += PART_BYTES) {
      const part = blob.slice(offset, offset + PART_BYTES);
      await operator.request("PUT", `${at}/uploads/${upload}?offset=${offset}`, part, PATIENT);
    }
    await operate("restore", { upload });
  });
  heap.close();
  const columns = ["Work", "Seconds", "Peak live MB", "Writes meanwhile", "Longest write, ms"];
  printTable("Copies of a workspace", columns, rows);
}
