import { Refusal } from "../../model/failure.ts";
import type { Route } from "../api/route.ts";
import type { Context } from "../context.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With this, the browser itself refuses to parse a string as markup.
  "require-trusted-types-for 'script'",
].join("; ");

/** A file of the built console. */
export async function asset(env: Env, path: string): Promise<Response> {
  const response = await env.ASSETS.fetch(new URL(path, "http://assets/"));
  if (response.ok) return new Response(response.body, response);
  throw new Refusal("not_found", "The console has no such file. Reload the page.");
}

async function serveAsset(c: Context, path: string, caching: string): Promise<Response> {
  const response = await asset(c.env, path);
  c.get("trace").read = true;
  response.headers.set("cache-control", caching);
  response.headers.set("content-security-policy", POLICY);
  response.headers.set("x-content-type-options", "nosniff");
  response.headers.set("referrer-policy", "no-referrer");
  return response;
}

const PAGES = [
  ...["/", "/list", "/graph", "/tasks/:id", "/documents", "/documents/:doc_id{.+}"],
  ...["/activity", "/connect", "/settings"],
];

export const assetRoutes: Route[] = [
  ...PAGES.map(
    (path): Route => ({
      method: "GET",
      path,
      summary: "The console",
      credential: "none",
      produces: "text/html",
      serve: (c) => serveAsset(c, "/index.html", "no-cache"),
    }),
  ),
  {
    method: "GET",
    path: "/assets/:file",
    summary: "The console's scripts and styles, each named by its content",
    credential: "none",
    serve: (c) => serveAsset(c, c.req.path, "public, max-age=31536000, immutable"),
  },
];
