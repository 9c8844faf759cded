import { BackupArchive } from "../backups/archive.ts";
import { requireStorage, storageFor } from "../backups/storage.ts";
import type { Operation } from "../model/backup.ts";
import { isRefusal, Refusal } from "../model/failure.ts";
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

/** Refuses a restore that the state of the workspace rules out. Returns any damage that it must work round. */
async function checkRestorable(c: Context, at: Located, from: Origin["from"]) {
  const found = await despiteDamage(c, at.workspace, () =>
    callWorkspace(c, at.workspace, (stub) => stub.findDamage()),
  );
  const onlyABackupWillDo = found.damage === "access" || (found.damage && from === "moment");
  if (onlyABackupWillDo && from !== "backup") {
    const message =
      "This workspace's database is damaged. Restore a backup first, or erase the workspace and create it again.";
    throw new Refusal("conflict", message, { reason: "damaged" });
  }
  if (found.damage) return found;

  // A restore backs up what it replaces. With nowhere to keep that, it must replace nothing.
  const isEmptyAndHasNoStorage =
    !storageFor(c.env, at.listing.jurisdiction) &&
    (await callWorkspace(c, at.workspace, (stub) => stub.isEmpty()));
  if (!isEmptyAndHasNoStorage) await archiveOf(c, at.listing).checkWritable();
  return found;
}

/** Makes the object that collects a file, and is then restored from it. */
export async function beginUpload(c: Context, at: Located, request: string | undefined) {
  const { id, jurisdiction, location_hint: locationHint } = at.listing;
  // This spares the operator a long upload. `takeOver` checks again, as that can be a day later.
  await checkRestorable(c, at, "upload");
  const object = newObjectId(c, jurisdiction);
  const { earlier } = await callWorkspace(c, at.workspace, (stub) =>
    stub.expectSuccessor(`${object}`, request),
  );
  const upload = earlier ? c.env.WORKSPACES.idFromString(earlier) : object;
  await callObjectItself(c, upload, (stub) => stub.beginUpload(id), { locationHint });
  return `${upload}`;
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
  const found = origin.from === "present" ? undefined : await checkRestorable(c, at, origin.from);

  const object = upload ?? newObjectId(c, jurisdiction);
  const { source, earlier } = await callWorkspace(c, at.workspace, (stub) =>
    stub.expectSuccessor(`${object}`, request, found?.damage),
  ).catch((error) => {
    // A damaged object may be unable to store even that.
    if (found?.damage !== "access" || isRefusal(error, "conflict")) throw error;
    return { source: found.source, earlier: undefined };
  });

  // An object starts only once, so a repeat of the request finds it under way or done.
  const successor = earlier ? c.env.WORKSPACES.idFromString(earlier) : object;
  const home = `${at.workspace}`;
  const plan = {
    workspace: id,
    jurisdiction,
    home,
    source,
    damage: found?.damage,
    origin,
    request,
  };
  await callObjectItself(c, successor, (stub) => stub.takeOver(plan), { locationHint });

  for (const until = Date.now() + WAIT_MS; ; await scheduler.wait(POLL_MS)) {
    const operation = await callObjectItself(c, successor, (stub) => stub.showOperation(id));
    if (operation.status !== "running" || Date.now() >= until) return operation;
  }
}
