import { BackupArchive, newBackupId } from "../backups/archive.ts";
import { requireStorage, storageFor } from "../backups/storage.ts";
import { Refusal, unwrap } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import { audit } from "../store/access/audit.ts";
import type { Page } from "../store/copy/page.ts";
import { joinPastToPresent, setPastAccessAside } from "../store/copy/restored.ts";
import { emptyTables, type Selection } from "../store/copy/tables.ts";
import { dropUpload } from "../store/copy/upload.ts";
import { beginReindexing, reindexStep } from "../store/search/reindex.ts";
import { loadSettings } from "../store/workspace.ts";
import { operatorContext } from "./authorize.ts";
import { directory, peer } from "./peers.ts";
import { receivePage } from "./receive-page.ts";
import type { WorkspaceState } from "./state.ts";
import type { Job, StepName } from "./takeover-plan.ts";
import { transact } from "./transact.ts";
import type { UploadLoader } from "./upload-loader.ts";

export interface StepContext {
  state: WorkspaceState;
  job: Job;
  upload: UploadLoader;
  /** Stores progress within the step. */
  save(progress: Partial<Job>): void;
  /** Ends the step. Call it without awaiting after the step's last write, so that both are stored together. */
  finish(result?: Partial<Job>): void;
}

/** Does a bounded part of a step. It may be cut off anywhere, and is then run again. */
type Step = (context: StepContext) => void | Promise<void>;

async function loadBackup({ state, job, save, finish }: StepContext) {
  if (job.origin.from !== "backup") return finish();
  const { part = 0 } = job;
  const archive = new BackupArchive(requireStorage(state.env, job.jurisdiction), job.workspace);
  const manifest = await archive.readManifest(job.origin.backup);
  const page: Page = JSON.parse(await archive.readPart(manifest, part));
  await receivePage(state, page, { index: false });
  if (part + 1 < manifest.sha256.length) return save({ part: part + 1 });

  state.sql.atomically(() => {
    state.migrate();
    beginReindexing(state.sql);
    const { timezone } = loadSettings(state.sql);
    if (job.damage !== "access") setPastAccessAside(state.sql);
    finish({ takenAt: Date.parse(manifest.created_at), timezone });
  });
}

async function loadUpload({ state, job, upload, finish }: StepContext) {
  const loaded = await upload.loadSome();
  if (!loaded) return;
  // A slip of the operator's would otherwise show one tenant's data to another.
  if (loaded.workspace !== job.workspace && !unwrap(await peer(state.env, job.source).isEmpty())) {
    const message = `This is an export of the workspace ${quote(loaded.workspace)}. It can be restored only there, or into an empty workspace.`;
    throw new Refusal("conflict", message);
  }
  dropUpload(state.sql);
  emptyTables(state.sql, "not in an export");
  finish({ takenAt: loaded.takenAt });
}

function index({ state: { sql }, finish }: StepContext) {
  if (!sql.atomically(() => reindexStep(sql))) finish();
}

const PULLED: Record<Job["origin"]["from"], Selection> = {
  present: "all",
  backup: "access",
  upload: "not in an export",
  moment: "access",
};

/** The source stops serving as it sends the last page. */
async function pullPage({ state, job, save }: StepContext, selection: Selection) {
  const request = { reader: state.objectId, selection, position: job.position, handOver: true };
  const reply = unwrap(await peer(state.env, job.source).copyPage(request));
  await receivePage(state, reply.page, { index: true });
  if (reply.next) save({ position: reply.next });
  return reply;
}

async function pull(context: StepContext) {
  const { next, lastIds } = await pullPage(context, PULLED[context.job.origin.from]);
  if (!next) context.finish({ lastIds });
}

/** Rewinding also brings back the source's old keys, so it is told again at once not to serve. */
async function rewind({ state, job, save, finish }: StepContext) {
  if (job.origin.from !== "moment") return finish();
  save({ isCommitted: true });
  const source = () => peer(state.env, job.source);
  // The source restarts in order to rewind, which breaks the call.
  await source()
    .rewind(job.origin.time)
    .catch(() => {});
  const wasRewound = unwrap(await source().forwardTo(state.objectId));
  if (!wasRewound) throw new Refusal("unavailable", "The workspace has not been rewound yet.");
  finish({ takenAt: job.origin.time });
}

async function pullRewound(context: StepContext) {
  const { next } = await pullPage(context, "all but access");
  if (!next) context.finish();
}

function activate({ state, job, finish }: StepContext) {
  const { sql } = state;
  const { origin } = job;
  const db = operatorContext(sql, loadSettings(sql), Date.now());
  transact(state, db, { name: "restore", freesSpace: true, restoring: true }, (tx) => {
    if (origin.from === "present") {
      audit(tx, "workspace.moved", db.settings, { location_hint: origin.locationHint });
    } else {
      joinPastToPresent(tx, job);
      audit(tx, "workspace.restored", db.settings, origin);
    }
    finish({ isCommitted: true, activeAt: db.now });
  });
  state.open();
  state.alarm.wakeAt(db.now);
}

async function redirect({ state, job, finish }: StepContext) {
  const { env, objectId } = state;
  if (job.home !== job.source) unwrap(await peer(env, job.home).forwardTo(objectId));
  if (job.origin.from === "present")
    unwrap(await directory(env).relocate(job.workspace, job.home, job.origin.locationHint));
  finish();
}

/** The source has stopped serving, so its backup holds every write that it acknowledged. */
async function backUpReplaced({ state, job, save, finish }: StepContext) {
  // Without storage, only an empty workspace can be restored.
  if (!storageFor(state.env, job.jurisdiction)) return finish();
  const id = job.replacedBackup ?? newBackupId(Date.now());
  if (!job.replacedBackup) return save({ replacedBackup: id });

  if (unwrap(await peer(state.env, job.source).backUpReplaced(id, job.jurisdiction))) finish();
}

async function retire({ state, job, finish }: StepContext) {
  // Emptying a damaged database fails, whether or not the damage was known.
  const inPlace = job.source === job.home && !job.damage && job.failures < 2;
  unwrap(await peer(state.env, job.source).retire(state.objectId, inPlace));
  finish();
}

export const STEPS: Record<StepName, Step> = {
  loadBackup,
  loadUpload,
  index,
  pull,
  rewind,
  pullRewound,
  activate,
  redirect,
  backUpReplaced,
  retire,
};
