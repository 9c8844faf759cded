import type { OAuthAuthorizationServer } from "@cloudflare/workers-oauth-provider";
import type { JWTVerifyGetKey } from "jose";
import type { AuthorizationServer } from "oauth4webapi";
import type { Access } from "../model/access.ts";
import { type Config, readConfig } from "../model/config.ts";
import type { Outcome } from "../model/failure.ts";
import { MINUTE, SECOND } from "../model/limits.ts";
import type { Site } from "../model/web.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import type { Tool } from "../tools/tool.ts";
import { TtlCache } from "./cache.ts";
import type { Caller, Env } from "./context.ts";
import { MetricsBuffer } from "./metrics.ts";
import type { LibraryEnv } from "./oauth/provider.ts";
import { Timeouts } from "./timeouts.ts";

/** What `createDocket` gives the Worker's side of an instance, once it has been checked. */
export interface InstanceOptions {
  site: Site;
  /** The vendor's addition to the instructions that MCP gives a model. */
  instructions: string | undefined;
  tools: ReadonlyMap<string, Tool>;
  authenticate: ((request: Request, env: Env) => unknown) | undefined;
  createWorkspaces: boolean;
}

/** All that one Docket keeps between requests. None of it matters if it is lost. */
export interface Instance extends InstanceOptions {
  /** The runtime passes every request the same `env`, so its settings are read once. */
  configs: WeakMap<Env, Config>;
  /** The latest check of storage, which may still be under way. */
  healthChecks: WeakMap<Env, { outcome: Promise<Outcome<void>>; until: number }>;
  metrics: MetricsBuffer;
  timeouts: Timeouts;
  /** By origin and bearer token. */
  callers: TtlCache<Caller>;
  /** By workspace and credential. */
  access: TtlCache<Access>;
  /** What callers that are just connecting were told, by session and caller. */
  handshakes: TtlCache<Access>;
  /** For the log, by object. */
  workspaceIds: Map<string, string>;
  /** By workspace id. */
  directory: TtlCache<DirectoryEntry>;
  /** By its first object, the object that a workspace has been moved or restored to. */
  moves: Map<string, string>;
  /** What an OpenID provider says of itself, by issuer. */
  issuers: TtlCache<AuthorizationServer>;
  /** By the key set's URL or text. */
  keySets: Map<string, JWTVerifyGetKey>;
  /** By issuer. */
  oauthServers: Map<string, OAuthAuthorizationServer<LibraryEnv>>;
  /** What the SDK makes of a call's `_meta`, by that and the protocol revision. */
  envelopes: Map<string, string>;
  /** The MCP sessions that were ended here, each with its caller. */
  endedSessions: Set<string>;
}

export function createInstance(options: InstanceOptions): Instance {
  return {
    ...options,
    configs: new WeakMap(),
    healthChecks: new WeakMap(),
    metrics: new MetricsBuffer(),
    timeouts: new Timeouts(),
    callers: new TtlCache(15 * SECOND),
    access: new TtlCache(5 * SECOND),
    handshakes: new TtlCache(5 * SECOND),
    workspaceIds: new Map(),
    directory: new TtlCache(15 * SECOND),
    moves: new Map(),
    issuers: new TtlCache(10 * MINUTE),
    keySets: new Map(),
    oauthServers: new Map(),
    envelopes: new Map(),
    endedSessions: new Set(),
  };
}

export function configOf({ configs, site }: Instance, env: Env): Config {
  const known = configs.get(env);
  if (known) return known;
  const config = readConfig(env, site.basePath);
  configs.set(env, config);
  return config;
}
