import { type AdminCredential, type RetryKey, requireToolAllowed } from "../model/access.ts";
import type { ArchiveHeader, ArchiveRecord } from "../model/archive.ts";
import { beingUpdated, reply } from "../model/failure.ts";
import type { DownloadOptions, Upload } from "../model/file.ts";
import {
  familyOf,
  type ImportBatch,
  type ImportPlan,
  type ImportResult,
  type RowIdentity,
} from "../model/import.ts";
import { requireAdmin } from "../store/access/permissions.ts";
import type { Reading, Writing } from "../store/context.ts";
import { readOriginal } from "../store/documents/originals.ts";
import { findFile, uploadDocument } from "../store/documents/upload.ts";
import { ITEM_KINDS } from "../store/kinds.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import { effectsOnTasks } from "../store/spec/document-changes.ts";
import { beginExport, type ExportPosition, exportPage } from "../store/transfer/export.ts";
import { beginImport, importBatch } from "../store/transfer/import.ts";
import { hasRecordsFrom, sourcesOf } from "../store/transfer/import-records.ts";
import { showJob } from "../store/transfer/jobs.ts";
import { countRetitling } from "../store/transfer/matching.ts";
import * as restores from "../store/transfer/restore.ts";
import { sheetPage } from "../store/transfer/sheet.ts";
import { requireToolEnabled } from "../tools/run.ts";
import { authorize, authorizeCall, toolNamed, UNCHARGED } from "./authorize.ts";
import type { WorkspaceState } from "./state.ts";
import { transact, type Write } from "./transact.ts";

// A file moves in or out in steps, which the Worker takes in turn. Each is bounded, so that other
// calls come between them, and each checks the credential again.

export type TransferKind = "upload" | "import" | "read";

/** The tool whose scope and switch each kind of write goes by. */
const STANDS_FOR = { upload: "write_document", import: "create_task" };

function requireEnabled(state: WorkspaceState, db: Reading, kind: "upload" | "import"): void {
  requireToolEnabled(db, toolNamed(state, STANDS_FOR[kind]), `An ${kind}`);
  requireToolAllowed(db.actor, STANDS_FOR[kind]);
}

function write<Value>(
  state: WorkspaceState,
  db: Reading,
  kind: "upload" | "import",
  work: (tx: Writing) => Value,
) {
  requireEnabled(state, db, kind);
  return transact(state, db, { name: kind }, work);
}

function writeRestore<Value>(
  state: WorkspaceState,
  db: Reading,
  options: Omit<Write<Value>, "name">,
  work: (tx: Writing) => Value,
) {
  requireAdmin(db.actor, "Restoring an export");
  return transact(state, db, { name: "import", ...options }, work);
}

interface Step<Input, Output> {
  /** While a restore is under way, it waits for the end before it is refused. */
  waitsForRestore?: true;
  run(state: WorkspaceState, db: Reading, input: Input): Output;
}

const TABLE = {
  upload: {
    waitsForRestore: true,
    run: (state, db, upload: Upload) =>
      write(state, db, "upload", (tx) => {
        const { doc_id, text: content, expected_version } = upload;
        db.checkCall?.({
          tool: "write_document",
          args: { doc_id, content, expected_version },
          via: "upload",
        });
        const { path, version, bytes } = uploadDocument(tx, upload);
        return {
          doc_id: path,
          version,
          text_bytes: bytes,
          change: tx.change.id,
          ...effectsOnTasks(tx),
        };
      }),
  },
  findFile: {
    run(state, db, wanted: { doc_id: string } & DownloadOptions) {
      const { tool } = ITEM_KINDS.document.readCall(wanted.doc_id);
      authorizeCall(state, db, { tool, args: { ...wanted }, via: "download" });
      return findFile(db, wanted.doc_id, wanted.version);
    },
  },
  readFile: {
    run: (_, db, at: { id: number; version: number; part: number }) =>
      readOriginal(db.sql, at.id, at.version, at.part),
  },

  earlierImport: { run: (_, db, request: RetryKey) => earlierReply<ImportResult>(db, request) },
  findSources: {
    waitsForRestore: true,
    run: (_, { sql }, plan: ImportPlan) => ({
      sources: sourcesOf(sql, familyOf(plan.format)),
      isKnown: hasRecordsFrom(sql, plan),
    }),
  },
  countRetitling: {
    run: (_, db, batch: { plan: ImportPlan; rows: RowIdentity[] }) =>
      countRetitling(db.sql, batch.plan, batch.rows),
  },
  beginImport: {
    waitsForRestore: true,
    run: (state, db, start: { plan: ImportPlan; dryRun: boolean; request?: RetryKey }) =>
      write(state, db, "import", () =>
        start.dryRun ? undefined : beginImport(db, start.plan, start.request),
      ),
  },
  importBatch: {
    waitsForRestore: true,
    run: (state, db, batch: ImportBatch) =>
      write(state, db, "import", (tx) => importBatch(tx, batch)),
  },
  keepImport: {
    run: (_, db, kept: { request: RetryKey; result: ImportResult }) =>
      keepReply(db, kept.request, kept.result),
  },
  showJob: { run: (_, db, __: null) => showJob(db) },

  beginRestore: {
    run: (state, db, start: { header: ArchiveHeader; dryRun: boolean }) =>
      writeRestore(state, db, { freesSpace: true }, () => {
        const restored = restores.checkRestorable(db.sql, start.header);
        if (restored || start.dryRun) return { restored, job: undefined };
        state.restoreLock.take();
        return { restored, job: restores.beginRestore(db, start.header) };
      }),
  },
  restoreBatch: {
    run: (state, db, batch: { job: number; records: ArchiveRecord[]; done: number }) =>
      writeRestore(state, db, { restoring: true }, () =>
        restores.spoolBatch(db, batch.job, batch.records, batch.done),
      ),
  },
  storeSpooledBatch: {
    run: (state, db, job: number) =>
      writeRestore(state, db, { restoring: true, freesSpace: true }, () => {
        state.restoreLock.hideFromReaders();
        return restores.storeSpooledBatch(db, job);
      }),
  },
  finishRestore: {
    run(state, db, job: number) {
      writeRestore(state, db, { restoring: true, freesSpace: true }, (tx) => {
        // A Worker of an earlier release leaves all of them to this step.
        while (restores.storeSpooledBatch(db, job));
        restores.finishRestore(tx, job);
      });
      state.listeners.announceWideChange();
    },
  },
  abandonRestore: {
    run: (state, db, id: number) =>
      writeRestore(state, db, { restoring: true, freesSpace: true }, () => {
        const job = restores.unfinishedRestore(db.sql);
        if (job?.id === id) restores.abandonRestore(db.sql, job);
      }),
  },

  beginExport: {
    waitsForRestore: true,
    run(state, db, _: null) {
      state.restoreLock.checkFree();
      return beginExport(db);
    },
  },
  exportPage: { run: (_, db, from: ExportPosition) => exportPage(db, from) },
  sheetPage: { run: (_, db, after: number) => sheetPage(db, after) },
} satisfies Record<string, Step<never, unknown>>;

export type StepName = keyof typeof TABLE;
export type StepInput<Name extends StepName> = Parameters<(typeof TABLE)[Name]["run"]>[2];
export type StepOutput<Name extends StepName> = ReturnType<(typeof TABLE)[Name]["run"]>;

/** Typed so that a step's name fixes its input and its output. */
const STEPS: { [Name in StepName]: Step<StepInput<Name>, StepOutput<Name>> } = TABLE;

/** Lets a transfer in before the Worker reads anything. Its steps are not charged again. */
export function openTransfer(
  state: WorkspaceState,
  credential: AdminCredential,
  kind: TransferKind,
  isPreview: boolean,
) {
  const usage = kind === "read" || isPreview ? "reads" : "writes";
  const check = kind === "read" ? undefined : (db: Reading) => requireEnabled(state, db, kind);
  const db = authorize(state, credential, { usage, check });
  // The database grows only in the steps that follow.
  if (usage === "writes") state.alarm.storeUsageLater(db.now);
  return { timezone: db.settings.timezone };
}

export function takeStep<Name extends StepName>(
  state: WorkspaceState,
  credential: AdminCredential,
  name: Name,
  input: StepInput<Name>,
) {
  // Just after a deploy, the Worker may know a step that this release does not.
  if (!Object.hasOwn(STEPS, name))
    return reply((): never => {
      throw beingUpdated();
    });
  const step = STEPS[name];
  const take = () => reply(() => step.run(state, authorize(state, credential, UNCHARGED), input));
  return step.waitsForRestore ? state.restoreLock.whenFree(take) : take();
}
