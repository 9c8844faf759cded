import { createApp } from "../edge/app.ts";
import { createInstance } from "../edge/instance.ts";
import { Account } from "../objects/account.ts";
import { Directory } from "../objects/directory.ts";
import { Metrics } from "../objects/metrics.ts";
import type { ObjectEnv } from "../objects/peers.ts";
import { Throttle } from "../objects/throttle.ts";
import { Workspace as WorkspaceObject } from "../objects/workspace.ts";
import { type DocketOptions, readOptions } from "./options.ts";

/** The class of a Durable Object, for the Worker to export. */
type ObjectClass = new (ctx: never, env: never) => object;

/**
 * One instance of Docket.
 *
 * @example
 * // Inside a Hono app:
 * for (const path of docket.paths) app.all(path, (c) => docket.fetch(c.req.raw, c.env, c.executionCtx));
 */
export interface Docket<Env = unknown> {
  /** Serves a request. Give it the request as it arrived, with the base path still in its URL. */
  fetch(
    request: Request,
    env: Env,
    ctx: { waitUntil(promise: Promise<unknown>): void },
  ): Promise<Response>;
  /** The Durable Objects, which the Worker must export under these names. */
  objects: Record<"Workspace" | "Directory" | "Metrics" | "Throttle" | "Account", ObjectClass>;
  /** The patterns of the paths that an app around it must hand to `fetch`. OAuth puts some outside the base path. */
  paths: string[];
}

/**
 * Makes a Docket with your own name, tools and login. It throws at once if an option is wrong.
 *
 * @example
 * const docket = createDocket({ name: "Acme", tools: [whoami] });
 * export const { Workspace, Directory, Metrics, Throttle, Account } = docket.objects;
 * export default { fetch: docket.fetch };
 */
export function createDocket<Env = unknown>(options: DocketOptions<Env> = {}): Docket<Env> {
  const checked = readOptions(options);
  const app = createApp(createInstance(checked));
  const { basePath } = checked.site;

  class Workspace extends WorkspaceObject {
    constructor(ctx: DurableObjectState, env: ObjectEnv) {
      super(ctx, env, checked);
    }
  }

  const discovery = [
    `/.well-known/oauth-authorization-server${basePath}`,
    `/.well-known/oauth-protected-resource${basePath}/*`,
  ];
  return {
    // The vendor's Env has Docket's bindings beside its own, and of the context only waitUntil is used.
    fetch: async (request, env, ctx) => app.fetch(request, env as object, ctx as ExecutionContext),
    objects: { Workspace, Directory, Metrics, Throttle, Account },
    paths: [`${basePath}/*`, ...discovery],
  };
}
