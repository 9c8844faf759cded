type WorkspaceObject = import("./objects/workspace.ts").Workspace;
type DirectoryObject = import("./objects/directory.ts").Directory;

/** The Worker's bindings and settings. docs/configuration.md describes each. */
interface Env {
  WORKSPACES: DurableObjectNamespace;
  DIRECTORY: DurableObjectNamespace;
  ADMIN_TOKEN?: string;
  PUBLIC_URL?: string;
  ALLOWED_HOSTS?: string;
  ALLOWED_ORIGINS?: string;
  LOG_LEVEL?: string;
}
