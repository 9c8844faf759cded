import { ignoring, Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import type { Context } from "./context.ts";
import { lookUpEntry } from "./locator.ts";
import { noteWorkspace } from "./workspace-ids.ts";
import { provision } from "./workspaces.ts";

/** The workspace that a vendor names for one of its users. With `create`, its first use makes it. */
export async function findWorkspace(
  c: Context,
  id: string,
  create: boolean,
): Promise<DirectoryEntry> {
  c.trace.workspace = id;
  const entry = await c.docket.directory.get(id, () => findOrCreate(c, id, create));
  noteWorkspace(c, entry.objectId, id);
  return entry;
}

async function findOrCreate(c: Context, id: string, create: boolean): Promise<DirectoryEntry> {
  let entry = await lookUpEntry(c, id);
  if (!entry && create) {
    // Another first request may win the race, and an erased id is refused. Looking again tells which.
    await provision(c, { id }, { mayRevive: false }, "vendor").catch(
      ignoring("conflict", "not_found"),
    );
    entry = await lookUpEntry(c, id);
  }
  if (entry) return entry;
  throw new Refusal("unauthorized", `The workspace ${quote(id)} does not exist, or was erased.`);
}
