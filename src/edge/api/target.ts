import type { z } from "zod";
import type { AdminCredential, RetryKey } from "../../model/access.ts";
import type { Outcome } from "../../model/failure.ts";
import type { Caller, Context } from "../context.ts";
import { retryKeyOf } from "../retry-key.ts";
import { param, type Route, route } from "../route.ts";
import { callDirectory, callWorkspace, type WorkspaceStub } from "../rpc.ts";

/** The workspace that an administrative request acts on, and the credential that it acts with. */
export type Target = Caller<AdminCredential>;

/** The workspace in an operator's URL. */
export async function locate(c: Context) {
  const id = param(c, "id");
  const { objectId, listing } = await callDirectory(c, (directory) => directory.locate(id));
  const workspace = c.env.WORKSPACES.idFromString(objectId);
  return { workspace, credential: "operator" as const, listing };
}

export async function callLocated<Value>(
  c: Context,
  send: (stub: WorkspaceStub) => Promise<Outcome<Value>>,
  options?: { repeatable: boolean },
): Promise<Value> {
  const { workspace } = await locate(c);
  return callWorkspace(c, workspace, send, options);
}

/** Declares a route twice: for the operator, under any workspace's id, and for that workspace's own admin. */
export function adminRoutes<Input extends z.ZodObject, Output extends z.ZodObject>(
  declared: Pick<Route, "method" | "path" | "summary" | "status"> & {
    input?: Input;
    output: Output;
    handle(c: Context, target: Target, input: z.output<Input>): Promise<z.input<Output>>;
  },
): Route[] {
  const { path, handle } = declared;
  return [
    route({
      ...declared,
      path: `/admin/v1/workspaces/:id${path}`,
      credential: "operator",
      handle: async (c, input) => handle(c, await locate(c), input),
    }),
    route({
      ...declared,
      path: `/v1${path}`,
      credential: "workspace",
      handle: (c, input) => handle(c, c.caller, input),
    }),
  ];
}

export function retryKeyIn(c: Context, body: unknown): Promise<RetryKey | undefined> {
  return retryKeyOf(c.req.header("idempotency-key"), [c.req.path, body]);
}
