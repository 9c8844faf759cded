import type { Context as HonoContext, HonoRequest } from "hono";
import type { BackupBindings } from "../backups/storage.ts";
import type { Credential } from "../model/access.ts";
import type { Config } from "../model/config.ts";
import type { FailureCode } from "../model/failure.ts";
import type { Instance } from "./instance.ts";
import type { Share } from "./memory-budget.ts";

/** The bindings that wrangler.toml declares. The settings beside them are read into a `Config`. */
export interface Env extends BackupBindings {
  WORKSPACES: DurableObjectNamespace;
  DIRECTORY: DurableObjectNamespace;
  METRICS: DurableObjectNamespace;
  THROTTLES: DurableObjectNamespace;
  ACCOUNTS: DurableObjectNamespace;
  OAUTH_KV: KVNamespace;
  /** Only under `docket serve`. */
  DAMAGED_FILES?: Fetcher;
  /** Only `docket serve` binds this. It says whether the data folder takes writes. */
  HOST_DISK?: Fetcher;
}

/** One request, and all that is needed to serve it. */
export interface Context {
  req: HonoRequest;
  env: Env;
  executionCtx: HonoContext["executionCtx"];
  docket: Instance;
  config: Config;
  /** The route's path as it was declared, without the instance's base path. */
  route: string;
  trace: Trace;
  /** The Set-Cookie values for the response, whatever that turns out to be. */
  cookies?: string[];
  /** How long the last call to a workspace took, there and back. */
  workspaceTripMs?: number;
  /** Set if the route's credential allows a large body. Throws unless that credential holds. */
  checkSender?: () => Promise<unknown>;
  /** What the request holds of the memory budget. */
  shares?: Set<Share>;
  hasLargeResult?: true;
}

/** Which workspace a credential leads to. Only that workspace can say whether the credential holds. */
export interface Caller<Presented = Credential> {
  workspace: DurableObjectId;
  credential: Presented;
}

/** A request to a route that takes a workspace's credential. */
export interface CallerContext extends Context {
  caller: Caller;
  /** Set for a call that may wait for work. */
  connection?: Connection;
}

/** What a wait knows of its caller's connection. */
export interface Connection {
  /** Names the MCP request, for its client to cancel. */
  request: string | undefined;
  /** Aborts when the caller is seen to have gone. */
  gone: AbortSignal;
  /** The call has found nothing, and is waiting. */
  isWaiting?: boolean;
  /** The response's status has been sent. */
  isAnswering?: boolean;
}

/** What is known of a request, for its log line. It holds no argument, result or secret. */
export interface Trace {
  request_id: string;
  route: string;
  tool?: string;
  /** The request changed nothing by design. Such requests are most of the traffic. */
  read?: boolean;
  /** The workspace's id. */
  workspace?: string | undefined;
  object?: string;
  code?: FailureCode;
}

/** The origin at which clients reach this server. Behind a proxy, only the operator knows it. */
export function publicOrigin({ config, req }: Context): string {
  return config.PUBLIC_URL?.origin ?? req.url.slice(0, req.url.indexOf("/", "https://".length));
}

/** The URL that every route is under, without a slash at its end. */
export function baseUrl(c: Context): string {
  return publicOrigin(c) + c.docket.site.basePath;
}
