type WorkspaceObject = import("./objects/workspace.ts").Workspace;
type TransferSteps = import("./objects/transfers.ts").StepTypes;
type DirectoryObject = import("./objects/directory.ts").Directory;
type MetricsObject = import("./objects/metrics.ts").Metrics;
type ThrottleObject = import("./objects/throttle.ts").Throttle;

/** The Worker's bindings and settings. docs/configuration.md describes each. */
interface Env {
  WORKSPACES: DurableObjectNamespace;
  DIRECTORY: DurableObjectNamespace;
  METRICS: DurableObjectNamespace;
  THROTTLES: DurableObjectNamespace;
  OAUTH_KV: KVNamespace;
  ASSETS: Fetcher;
  ADMIN_TOKEN?: string;
  METRICS_TOKEN?: string;
  PROXY_SECRET?: string;
  PUBLIC_URL?: string;
  ALLOWED_HOSTS?: string;
  ALLOWED_ORIGINS?: string;
  LOG_LEVEL?: string;
  OAUTH_CLIENT_DOCUMENTS?: string | boolean;
  JWT_ISSUER?: string;
  JWT_AUDIENCE?: string;
  JWT_JWKS_URL?: string;
  /** A table under `[vars]` arrives parsed. */
  JWT_JWKS?: string | object;
  JWT_ALGORITHMS?: string;
  JWT_WORKSPACE_CLAIM?: string;
  JWT_SCOPE_CLAIM?: string;
  JWT_CREATE_WORKSPACES?: string | boolean;
  VENDOR_LOGIN_URL?: string;
  VENDOR_NAME?: string;
  VENDOR_GRANT_DAYS?: string | number;
}
