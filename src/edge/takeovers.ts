import { BackupArchive } from "../backups/archive.ts";
import { requireStorage, storageFor } from "../backups/storage.ts";
import type { Operation } from "../model/backup.ts";
import { Refusal } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import { quote } from "../model/text.ts";
import type { Listing } from "../model/workspace.ts";
import { issuedId } from "./auth/key.ts";
import type { Context } from "./context.ts";
import { despiteDamage } from "./damage.ts";
import { callObjectItself, callWorkspace, type Origin } from "./rpc.ts";
import { newObjectId } from "./workspaces.ts";

// The Worker's part in a move or a restore is to check the request and to start the new object, which
// does the rest by itself. objects/takeover-plan.ts says how.

/** A workspace, as the directory lists it. */
export interface Located {
  workspace: DurableObjectId;
  listing: Listing;
}

/** How long a request waits for the end before it gives an address to poll. */
const WAIT_MS = 8 * SECOND;
const POLL_MS = 100;

export function archiveOf(c: Context, { id, jurisdiction }: Listing): BackupArchive {
  return new BackupArchive(requireStorage(c.env, jurisdiction), id);
}

/** The object of an upload or an operation, whose id is that object's. */
export function objectNamed(c: Context, what: "upload" | "operation", id: string): DurableObjectId {
  const object = issuedId(c.env.WORKSPACES, id);
  if (object) return object;
  throw new Refusal("not_found", `There is no ${what} ${quote(id)}.`);
}

function expectSuccessor(c: Context, at: Located, successor: DurableObjectId, request?: string) {
  return despiteDamage(c, at.workspace, () =>
    callWorkspace(c, at.workspace, (stub) => stub.expectSuccessor(`${successor}`, request)),
  );
}

/** Makes the object that collects a file, and is then restored from it. */
export async function beginUpload(c: Context, at: Located, request: string | undefined) {
  const { id, jurisdiction, location_hint: locationHint } = at.listing;
  const object = newObjectId(c, jurisdiction);
  const { earlier, isDamaged } = await expectSuccessor(c, at, object, request);
  if (isDamaged) throw needsBackup();
  await requireSafetyNet(c, at);
  const upload = earlier ? c.env.WORKSPACES.idFromString(earlier) : object;
  await callObjectItself(c, upload, (stub) => stub.beginUpload(id), { locationHint });
  return `${upload}`;
}

function needsBackup(): Refusal {
  const message =
    "This workspace's database is damaged, and only a backup has its members and keys. Restore one first, or erase the workspace and create it again.";
  return new Refusal("conflict", message, { reason: "damaged" });
}

/** A restore backs up what it replaces. With nowhere to keep that, it must replace nothing. */
async function requireSafetyNet(c: Context, { workspace, listing }: Located): Promise<void> {
  if (storageFor(c.env, listing.jurisdiction)) return;
  const isEmpty = await callWorkspace(c, workspace, (stub) => stub.isEmpty());
  if (!isEmpty) requireStorage(c.env, listing.jurisdiction);
}

export interface Wanted {
  origin: Origin;
  /** The object that holds the file, for a restore from one. */
  upload?: DurableObjectId;
  locationHint: Listing["location_hint"];
  request: string | undefined;
}

/** Starts a move or a restore, and returns how it stands after a short wait. */
export async function takeOver(c: Context, at: Located, wanted: Wanted): Promise<Operation> {
  const { origin, upload, locationHint, request } = wanted;
  const { id, jurisdiction } = at.listing;
  if (origin.from === "upload" || origin.from === "moment") await requireSafetyNet(c, at);

  const object = upload ?? newObjectId(c, jurisdiction);
  const { source, isDamaged = false, earlier } = await expectSuccessor(c, at, object, request);
  if (isDamaged && origin.from !== "backup") throw needsBackup();

  // An object starts only once, so a repeat of the request finds it under way or done.
  const successor = earlier ? c.env.WORKSPACES.idFromString(earlier) : object;
  const home = `${at.workspace}`;
  const plan = {
    workspace: id,
    jurisdiction,
    home,
    source,
    isSourceDamaged: isDamaged,
    origin,
    request,
  };
  await callObjectItself(c, successor, (stub) => stub.takeOver(plan), { locationHint });

  for (const until = Date.now() + WAIT_MS; ; await scheduler.wait(POLL_MS)) {
    const operation = await callObjectItself(c, successor, (stub) => stub.showOperation(id));
    if (operation.status !== "running" || Date.now() >= until) return operation;
  }
}
