import { type Access, type Proof, unknownKey } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { MINUTE, SECOND } from "../../model/limits.ts";
import { BriefCache } from "../cache.ts";
import type { Context } from "../context.ts";
import { sha256 } from "../digest.ts";
import { askWorkspace } from "../rpc.ts";
import { bearerToken, refusePlaceholder } from "./bearer.ts";
import { KEY_PREFIX, objectIdIn } from "./key.ts";

/** Where a credential leads, and what to show there. Only the workspace can say that it is good. */
export interface Principal {
  workspace: DurableObjectId;
  proof: Proof;
}

const recentPrincipals = new BriefCache<Principal>(MINUTE);

export async function identify(c: Context): Promise<Principal> {
  const token = bearerToken(c.req.raw, "your dk_ key");
  const principal = await recentPrincipals.get(token, () => resolve(c.env, token));
  c.get("trace").object = principal.workspace.toString().slice(0, 12);
  return principal;
}

async function resolve(env: Env, token: string): Promise<Principal> {
  refusePlaceholder(token);
  if (!token.startsWith(KEY_PREFIX)) {
    const message = `This is not a workspace key, which starts with ${KEY_PREFIX}. ADMIN_TOKEN opens only the admin API, where keys are made.`;
    throw new Refusal("unauthorized", message);
  }
  const workspace = issuedId(env, objectIdIn(token));
  return { workspace, proof: { secretHash: await sha256(token) } };
}

/** The namespace refuses an id that it never issued, so a made-up key reaches no object. */
function issuedId(env: Env, objectId: string): DurableObjectId {
  try {
    return env.WORKSPACES.idFromString(objectId);
  } catch {
    throw unknownKey();
  }
}

const recentAccess = new BriefCache<Access>(5 * SECOND);

/** For discovery, which shows no workspace data and so may lag a revocation by a few seconds. */
export function accessOf(env: Env, { workspace, proof }: Principal): Promise<Access> {
  return recentAccess.get(proof.secretHash, () =>
    askWorkspace(env, workspace, (stub) => stub.access(proof)),
  );
}
