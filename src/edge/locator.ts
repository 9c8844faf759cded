import { ignoring } from "../model/failure.ts";
import { describeError, log } from "../model/log.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import type { Context } from "./context.ts";
import { callDirectory, callLocator } from "./rpc.ts";

// A JWT or a vendor's `authenticate` names its workspace by id. So that such callers share no object
// with other tenants, each id has a locator: a small object, made near the workspace, that holds a
// copy of its entry in the directory. The directory has the last word whenever a locator has no entry.

/** A locator only saves a trip to the directory, so its failure fails nothing. */
function logFailure(c: Context) {
  return (error: unknown): undefined => {
    log(c.config, "warn", "locator", { ...c.trace, ...describeError(error) });
  };
}

/** Returns nothing if there is no such workspace, and then stores nothing. */
export async function lookUpEntry(c: Context, id: string): Promise<DirectoryEntry | undefined> {
  const copy = await callLocator(c, id, (locator) => locator.readEntry()).catch(logFailure(c));
  return copy ?? copyToLocator(c, id);
}

/** Call when a workspace has been listed. Returns its entry, unless it has been erased since. */
export async function copyToLocator(c: Context, id: string): Promise<DirectoryEntry | undefined> {
  const entry = await callDirectory(c, (directory) => directory.locate(id)).catch(
    ignoring("not_found"),
  );
  if (!entry) return undefined;
  const locationHint = entry.listing.location_hint;
  await callLocator(c, id, (locator) => locator.keepEntry(entry), { locationHint }).catch(
    logFailure(c),
  );
  return entry;
}

/** Call before the directory frees an id, so that no locator leads its next workspace's callers to this object. */
export function dropFromLocator(c: Context, id: string, objectId: string): Promise<void> {
  return callLocator(c, id, (locator) => locator.dropEntry(objectId));
}
