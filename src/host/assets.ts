import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { type Request, Response } from "miniflare";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/**
 * Stands in for Cloudflare's static assets. Miniflare's own puts a router in front of the Worker,
 * which costs every call two fifths of its speed.
 */
export function assetsIn(folder: string): (request: Request) => Response {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (name) => path.extname(name) in TYPES,
  );
  const files = new Map(
    names.map((name) => [
      `/${name.replaceAll(path.sep, "/")}`,
      readFileSync(path.join(folder, name)),
    ]),
  );
  return ({ url }) => {
    const { pathname } = new URL(url);
    const file = files.get(pathname);
    const headers = { "content-type": TYPES[path.extname(pathname)] ?? "" };
    return file ? new Response(file, { headers }) : new Response(null, { status: 404 });
  };
}
