import { type Idempotency, type Proof, requireScope } from "../model/access.ts";
import type { ArchiveHeader, ArchiveRecord } from "../model/archive.ts";
import type { Upload } from "../model/file.ts";
import type { ImportBatch, ImportPlan, ImportResult } from "../model/import.ts";
import { newChange, type Reading, type Writing } from "../store/context.ts";
import { readOriginal } from "../store/documents/originals.ts";
import { findFile, uploadDocument } from "../store/documents/upload.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import { beginExport, type ExportPosition, exportPage } from "../store/transfer/export.ts";
import { beginImport, importBatch } from "../store/transfer/import.ts";
import { showJob } from "../store/transfer/jobs.ts";
import { type Identity, refuseStranger } from "../store/transfer/matches.ts";
import * as restores from "../store/transfer/restore.ts";
import { sheetPage } from "../store/transfer/sheet.ts";
import { createTask } from "../tools/create-task.ts";
import { checkAllowed, checkRoom } from "../tools/run.ts";
import { writeDocument } from "../tools/write-document.ts";
import type { Tenant } from "./tenant.ts";

/** The tool whose scope and switch each kind of transfer goes by. */
const LIKE = { upload: writeDocument, import: createTask };

function checkWrite(tenant: Tenant, db: Reading, kind: keyof typeof LIKE): void {
  checkAllowed(db, LIKE[kind], `An ${kind}`);
  tenant.restore.check();
  checkRoom(db);
}

function write<Value>(
  tenant: Tenant,
  db: Reading,
  kind: keyof typeof LIKE,
  work: (tx: Writing) => Value,
) {
  checkWrite(tenant, db, kind);
  const change = newChange(kind);
  const { value } = db.sql.atomically(() => ({ value: work({ ...db, change }) }));
  tenant.publish(db, change);
  return value;
}

function restoring<Value>(db: Reading, work: () => Value): Value {
  requireScope(db.actor, "admin", "Restoring an export");
  return db.sql.atomically(() => ({ value: work() })).value;
}

/**
 * The steps of moving a file in or out, which the Worker takes in turn. Each is bounded, so that
 * other calls come between them, and each checks the credential again.
 */
const STEPS = {
  upload: (tenant, db, upload: Upload) =>
    write(tenant, db, "upload", (tx) => {
      const { path, version, bytes } = uploadDocument(tx, upload);
      return { doc_id: path, version, text_bytes: bytes, change: tx.change.id };
    }),
  findFile: (_, db, path: string) => findFile(db, path),
  readFile: (_, db, at: { id: number; version: number; part: number }) =>
    readOriginal(db.sql, at.id, at.version, at.part),

  earlierImport: (_, db, request: Idempotency) => earlierReply<ImportResult>(db, request),
  beginImport: (tenant, db, start: { plan: ImportPlan; sample: Identity[]; dryRun: boolean }) =>
    write(tenant, db, "import", () => {
      refuseStranger(db.sql, start.plan, start.sample);
      return start.dryRun ? undefined : beginImport(db, start.plan);
    }),
  importBatch: (tenant, db, batch: ImportBatch) =>
    write(tenant, db, "import", (tx) => importBatch(tx, batch)),
  keepImport: (_, db, reply: { request: Idempotency; result: ImportResult }) =>
    keepReply(db, reply.request, reply.result),
  showJob: (_, db, __: null) => showJob(db),

  beginRestore: (tenant, db, start: { header: ArchiveHeader; dryRun: boolean }) =>
    restoring(db, () => {
      tenant.restore.check();
      const restored = restores.checkRestorable(db.sql, start.header);
      if (restored || start.dryRun) return { restored, job: undefined };
      tenant.restore.take();
      return { restored, job: restores.beginRestore(db, start.header) };
    }),
  restoreBatch: (_, db, batch: { job: number; records: ArchiveRecord[]; done: number }) =>
    restoring(db, () => {
      checkRoom(db);
      restores.restoreBatch(db, batch.job, batch.records, batch.done);
    }),
  finishRestore(tenant, db, job: number) {
    restoring(db, () => restores.finishRestore(db, job));
    tenant.listeners.announceRestore();
  },
  abandonRestore: (_, db, id: number) =>
    restoring(db, () => {
      const job = restores.unfinishedRestore(db.sql);
      if (job?.id === id) restores.abandonRestore(db.sql, job);
    }),

  beginExport(tenant, db, _: null) {
    tenant.restore.check();
    return beginExport(db);
  },
  exportPage: (_, db, from: ExportPosition) => exportPage(db, from),
  sheetPage: (_, db, after: number) => sheetPage(db, after),
} satisfies Record<string, (tenant: Tenant, db: Reading, input: never) => unknown>;

type Steps = typeof STEPS;
export type StepTypes = {
  [Name in keyof Steps]: { input: Parameters<Steps[Name]>[2]; output: ReturnType<Steps[Name]> };
};

const WAIT_FOR_RESTORE: (keyof Steps)[] = ["upload", "beginImport", "importBatch", "beginExport"];

/** Lets a transfer in before the Worker reads anything. Its steps are not charged again. */
export function openTransfer(tenant: Tenant, proof: Proof, kind: keyof typeof LIKE | "read") {
  return tenant.metered(proof, kind === "read" ? "reads" : "writes", (db) => {
    if (kind !== "read") checkAllowed(db, LIKE[kind], `An ${kind}`);
    return { timezone: db.settings.timezone };
  });
}

export function takeStep(tenant: Tenant, proof: Proof, name: keyof Steps, input: unknown) {
  // The Worker's side of the call is typed by `StepTypes`.
  const step = () => tenant.as<unknown>(proof, (db) => STEPS[name](tenant, db, input as never));
  return WAIT_FOR_RESTORE.includes(name) ? tenant.restore.after(step) : step();
}
