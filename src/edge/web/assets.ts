import { html } from "hono/html";
import { loadConsoleFiles } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { SITE_META, type Site, workspacePath } from "../../model/web.ts";
import type { Context } from "../context.ts";
import { param, type Route } from "../route.ts";

const MEDIA_TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
  svg: "image/svg+xml",
};

/** Where a page may load images from, for its Content-Security-Policy. */
export function imageSources({ logo }: Site): string {
  if (logo?.startsWith("data:")) return "'self' data:";
  return `'self' ${URL.parse(logo ?? "")?.origin ?? ""}`.trim();
}

function policyOf(site: Site): string {
  const rules = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    `img-src ${imageSources(site)}`,
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    `frame-ancestors ${site.frameAncestors?.join(" ") ?? "'none'"}`,
    // With this, the browser itself refuses to parse a string as markup.
    "require-trusted-types-for 'script'",
  ];
  return rules.join("; ");
}

/** A file of the built console. A page is given the site's name and base path. */
export async function consoleFile(site: Site, name: string): Promise<string> {
  const { files } = await loadConsoleFiles();
  const text = files.get(name);
  if (text === undefined)
    throw new Refusal("not_found", "The console has no such file. Reload the page.");
  if (!name.endsWith(".html")) return text;

  const head =
    await html`<title>${site.name}</title><meta name="${SITE_META}" content="${JSON.stringify(site)}">`;
  return text
    .replaceAll('="./assets/', `="${site.basePath}/assets/`)
    .replace(/<title>.*?<\/title>/, () => `${head}`);
}

export async function serveAsset(
  c: Context,
  name: string,
  caching: string,
  { status = 200, site = c.docket.site } = {},
): Promise<Response> {
  const text = await consoleFile(site, name);
  c.trace.read = true;
  const headers = {
    "content-type": MEDIA_TYPES[name.slice(name.lastIndexOf(".") + 1)] ?? "text/plain",
    "cache-control": caching,
    "content-security-policy": policyOf(site),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
  };
  return new Response(text, { status, headers });
}

/** For a browser that asks for an address that is no route. The console then says so. */
export function unknownPage(c: Context): Promise<Response> | undefined {
  const isBrowsing = c.req.method === "GET" && c.req.header("accept")?.includes("text/html");
  return isBrowsing && c.req.path.startsWith(c.docket.site.basePath)
    ? serveAsset(c, "index.html", "no-cache", { status: 404 })
    : undefined;
}

const PAGES = [
  ...["/", "/list", "/graph", "/tasks/:id", "/documents", "/documents/:doc_id{.+}"],
  ...["/inbox", "/overview", "/activity", "/trash", "/connect", "/settings"],
];

export const assetRoutes: Route[] = [
  // A page's path without a workspace leads to the one that was opened last.
  ...[
    ...PAGES,
    ...PAGES.map((page) => workspacePath(":workspace") + page.replace(/\/$/, "")),
    "/sign-in",
  ].map(
    (path): Route => ({
      method: "GET",
      path,
      summary: "The console",
      credential: "none",
      produces: "text/html",
      serve: (c) => serveAsset(c, "index.html", "no-cache"),
    }),
  ),
  {
    method: "GET",
    path: "/assets/:file",
    summary: "The console's scripts and styles, each named by its content",
    credential: "none",
    serve: (c) =>
      serveAsset(c, `assets/${param(c, "file")}`, "public, max-age=31536000, immutable"),
  },
];
