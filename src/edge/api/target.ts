import type { Authority } from "../../model/access.ts";
import type { Context } from "../context.ts";
import { askDirectory } from "../rpc.ts";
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
