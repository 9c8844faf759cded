import { BackupArchive } from "../backups/archive.ts";
import { allStorage } from "../backups/storage.ts";
import type { RetryKey } from "../model/access.ts";
import { ignoring, Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import { iso } from "../model/time.ts";
import type { NewWorkspace } from "../model/workspace.ts";
import type { Context } from "./context.ts";
import { despiteDamage } from "./damage.ts";
import { copyToLocator, dropFromLocator } from "./locator.ts";
import { type CopyPosition, callDirectory, callObjectItself, callWorkspace } from "./rpc.ts";
import { keepFinalUsage } from "./usage-report.ts";

/**
 * Makes a workspace and returns its object. The object is made first and listed last, so the directory
 * never shows half a workspace. Each gets a new object, so nothing issued under an earlier use of the
 * same id leads to it.
 */
export async function provision(
  c: Context,
  wanted: NewWorkspace,
  terms: { request?: RetryKey; mayRevive: boolean },
  creator: "operator" | "vendor" | null,
) {
  const { id, location_hint, jurisdiction, template: _, ...settings } = wanted;
  const earlier = await callDirectory(c, (directory) => directory.checkFree(id, terms.request));
  if (earlier) return c.env.WORKSPACES.idFromString(earlier);

  const templateId = creator === "operator" ? wanted.template : c.config.WORKSPACE_TEMPLATE;
  const template = templateId && (await templateObject(c, templateId, creator === "operator"));
  const object = newObjectId(c, jurisdiction);
  const objectId = object.toString();
  const listing = {
    id,
    name: settings.name ?? id,
    created_at: iso(Date.now()),
    location_hint,
    jurisdiction,
  };
  await callWorkspace(c, object, (stub) => stub.provision(listing, settings, creator), {
    locationHint: location_hint,
  });

  const discard = () => callWorkspace(c, object, (stub) => stub.erase());
  if (template) {
    await copyTemplate(c, template, object).catch(async (error) => {
      await discard();
      throw error;
    });
  }
  const listed = await callDirectory(c, (directory) =>
    directory.register({ objectId, listing }, terms),
  ).catch(async (error) => {
    if (error instanceof Refusal && error.code !== "unavailable") await discard();
    throw error;
  });
  if (listed !== objectId) await discard();
  await copyToLocator(c, id);
  return c.env.WORKSPACES.idFromString(listed);
}

/** The object that serves a template now. */
async function templateObject(c: Context, id: string, isArgument: boolean): Promise<string> {
  const entry = await callDirectory(c, (directory) => directory.locate(id)).catch(
    ignoring("not_found"),
  );
  if (entry) {
    const home = c.env.WORKSPACES.idFromString(entry.objectId);
    return callWorkspace(c, home, (stub) => stub.whereIsIt());
  }
  if (isArgument)
    throw new Refusal("not_found", `The template ${quote(id)} is no workspace.`, {
      argument: "template",
    });
  const setting = "WORKSPACE_TEMPLATE";
  throw new Refusal("internal", `The server's setting ${setting} names no workspace.`, { setting });
}

async function copyTemplate(c: Context, template: string, object: DurableObjectId): Promise<void> {
  let position: CopyPosition;
  do {
    position = await callObjectItself(c, object, (stub) => stub.copyTemplate(template, position));
  } while (position);
}

export function newObjectId(
  c: Context,
  jurisdiction: NewWorkspace["jurisdiction"],
): DurableObjectId {
  if (!jurisdiction) return c.env.WORKSPACES.newUniqueId();
  try {
    return c.env.WORKSPACES.jurisdiction(jurisdiction).newUniqueId();
  } catch (cause) {
    const message = `This server cannot keep a workspace in the jurisdiction "${jurisdiction}": only Cloudflare's network can. Leave jurisdiction out.`;
    throw new Refusal("invalid_argument", message, { argument: "jurisdiction", cause });
  }
}

/** The data goes first, so a failure half way leaves a listing whose erasure can be repeated. */
export async function erase(c: Context, id: string): Promise<void> {
  const objectId = await callDirectory(c, (directory) => directory.objectOf(id));
  const home = c.env.WORKSPACES.idFromString(objectId);
  // An object that cannot start cannot erase itself, so its file is removed first.
  await despiteDamage(c, home, () => callWorkspace(c, home, (stub) => stub.whereIsIt())).catch(
    () => {},
  );
  await keepFinalUsage(c, id, objectId);
  await callObjectItself(c, home, (stub) => stub.erase());
  for (const storage of allStorage(c.env)) await new BackupArchive(storage, id).erase();
  await dropFromLocator(c, id, objectId);
  await callDirectory(c, (directory) => directory.markErased(id, objectId));
  c.docket.directory.forget(id);
}
