import type { Authority, Idempotency } from "../../model/access.ts";
import type { Outcome } from "../../model/failure.ts";
import { identify } from "../auth/principal.ts";
import type { Context } from "../context.ts";
import { idempotencyOf } from "../digest.ts";
import { askDirectory, askWorkspace, type WorkspaceStub } from "../rpc.ts";
import { param } from "./route.ts";

/** The workspace that an administrative request acts on, and on whose authority. */
export interface Target {
  object: DurableObjectId;
  by: Authority;
}

/** The workspace in an operator's URL. */
export async function locate(c: Context) {
  const id = param(c, "id");
  const { objectId, listing } = await askDirectory(c.env, (directory) => directory.locate(id));
  return { object: c.env.WORKSPACES.idFromString(objectId), by: "operator" as const, listing };
}

export async function askLocated<Value>(
  c: Context,
  send: (stub: WorkspaceStub) => Promise<Outcome<Value>>,
  options?: { repeatable: boolean },
): Promise<Value> {
  return askWorkspace(c.env, (await locate(c)).object, send, options);
}

/** The workspace of the request's own credential. */
export async function own(c: Context): Promise<Target> {
  const { workspace, proof } = await identify(c);
  return { object: workspace, by: proof };
}

export function requestOf(c: Context, body: unknown): Promise<Idempotency | undefined> {
  return idempotencyOf(c.req.header("idempotency-key"), [c.req.path, body]);
}
