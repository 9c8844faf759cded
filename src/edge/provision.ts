import type { Idempotency } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { iso } from "../model/time.ts";
import type { NewWorkspace } from "../model/workspace.ts";
import { askDirectory, askWorkspace } from "./rpc.ts";

/**
 * Makes a workspace and returns its object. The object is made first and listed last, so the directory
 * never shows half a workspace. Each gets a new object, so nothing issued under an earlier use of the
 * same id leads to it.
 */
export async function provision(
  env: Env,
  wanted: NewWorkspace,
  terms: { request?: Idempotency; mayRevive: boolean },
) {
  const { id, location_hint, jurisdiction, ...settings } = wanted;
  const earlier = await askDirectory(env, (directory) => directory.checkFree(id, terms.request));
  if (earlier) return env.WORKSPACES.idFromString(earlier);

  const object = newObjectId(env, jurisdiction);
  const objectId = object.toString();
  const listing = {
    id,
    name: settings.name ?? id,
    created_at: iso(Date.now()),
    location_hint,
    jurisdiction,
  };
  await askWorkspace(env, object, (stub) => stub.provision(listing, settings), {
    locationHint: location_hint,
  });

  const discard = () => askWorkspace(env, object, (stub) => stub.erase());
  const listed = await askDirectory(env, (directory) =>
    directory.register({ objectId, listing }, terms),
  ).catch(async (error) => {
    if (error instanceof Refusal && error.code !== "unavailable") await discard();
    throw error;
  });
  if (listed !== objectId) await discard();
  return env.WORKSPACES.idFromString(listed);
}

function newObjectId(env: Env, jurisdiction: NewWorkspace["jurisdiction"]): DurableObjectId {
  if (!jurisdiction) return env.WORKSPACES.newUniqueId();
  try {
    return env.WORKSPACES.jurisdiction(jurisdiction).newUniqueId();
  } catch {
    const message = `This server cannot keep a workspace in the jurisdiction "${jurisdiction}": only Cloudflare's network can. Leave jurisdiction out.`;
    throw new Refusal("invalid_argument", message);
  }
}

/** The data goes first, so a failure half way leaves a listing whose erasure can be repeated. */
export async function erase(env: Env, id: string): Promise<void> {
  const objectId = await askDirectory(env, (directory) => directory.objectOf(id));
  await askWorkspace(env, env.WORKSPACES.idFromString(objectId), (stub) => stub.erase());
  await askDirectory(env, (directory) => directory.markErased(id, objectId));
}
