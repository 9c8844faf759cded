import { signal } from "@preact/signals";
import { WORKSPACE_PARAMETER, workspacePath } from "../../model/web.ts";
import { serverUrl, site } from "./site.ts";

// A tab shows one workspace, which its address and each of its requests name. Going to another loads the
// page anew, so nothing that is typed, queued or cached can cross over.

const [, named] = /^\/w\/([^/]+)/.exec(location.pathname.slice(site.basePath.length)) ?? [];

/** Nothing while the address names none. Once set, it never changes. */
export const workspaceId = signal<string | undefined>(named);

/** What the paths of the console's pages start with. */
export function pagesPath(): string {
  return site.basePath + (workspaceId.value ? workspacePath(workspaceId.value) : "");
}

export function workspaceUrl(id: string): string {
  return `${serverUrl}${workspacePath(id)}/`;
}

/** Takes the tab to a workspace. An address that named none keeps the rest of its path. */
export function enterWorkspace(id: string): void {
  if (workspaceId.value === id) return;
  if (workspaceId.value !== undefined) {
    location.assign(workspaceUrl(id));
    return;
  }
  const path = location.pathname.slice(site.basePath.length + 1);
  history.replaceState(null, "", workspaceUrl(id) + path + location.search + location.hash);
  workspaceId.value = id;
}

/** The URL of a route, for a download or a stream, which can send no header. */
export function routeUrl(path: string): string {
  const url = new URL(serverUrl + path);
  if (workspaceId.value) url.searchParams.set(WORKSPACE_PARAMETER, workspaceId.value);
  return url.href;
}
