// What the server, the console and the client must agree on. It imports nothing, to keep those two small.

export const CSRF_HEADER = "x-docket-csrf";

/** Names the workspace that a request from the console means. Where no header can be sent, the query does. */
export const WORKSPACE_HEADER = "x-docket-workspace";
export const WORKSPACE_PARAMETER = "workspace";

/** Where a workspace's pages are, under the base path. */
export function workspacePath(id: string): string {
  return `/w/${id}`;
}

/** In a key's `tools`, this stands for all but those that take work back or throw it away. */
export const WORKER_SET = "worker";

/** A link that signs in. The secret is in the fragment, which a browser sends to nobody. */
export const SIGN_IN_FRAGMENT = "#sign-in=";

export const BOARD_APP = { uri: "ui://docket/board", mimeType: "text/html;profile=mcp-app" };

/** A document's id as part of a URL, its slashes kept. */
export function encodePath(docId: string): string {
  return docId.split("/").map(encodeURIComponent).join("/");
}

export function filePath(docId: string): string {
  return `/v1/files/${encodePath(docId)}`;
}

/** How a deployment presents itself to people. The server puts this in each page of the console. */
export interface Site {
  name: string;
  /** The name in a client's list of MCP servers: `acme-tasks` for "Acme Tasks". */
  slug: string;
  /** The path that every route is under: "" or one such as `/docket`. */
  basePath: string;
  logo?: string | undefined;
  accent?: string | undefined;
  /** The origins that may frame this page. Only the embedded board has any. */
  frameAncestors?: string[];
}

/** The `name` of the page's `<meta>` element that holds the `Site`. */
export const SITE_META = "docket-site";

export const DEFAULT_SITE: Site = { name: "Docket", slug: "docket", basePath: "" };

/** A vendor's colour as CSS, darkened or lightened only as far as text in it needs to stay readable. */
export function accentColor(accent: string): string {
  return `light-dark(oklch(from ${accent} min(l, 0.52) c h), oklch(from ${accent} max(l, 0.75) c h))`;
}
