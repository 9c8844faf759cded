import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { html, raw } from "hono/html";
import { STATUS_OF } from "../../model/failure.ts";
import { clip } from "../../model/text.ts";
import { accentColor, type Site } from "../../model/web.ts";
import { providersOf } from "../accounts/providers.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { retryHeaders, toFailure } from "../failure.ts";
import { imageSources } from "../web/assets.ts";

// Everything put into these templates is escaped. Anyone can register an app under any name.

export type Html = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#d9dbe1, #383b44); --accent: light-dark(#3b4fd8, #9aa7ff); }
* { box-sizing: border-box; }
body { margin: 0; padding: 6vh 1rem 2rem; font: 16px/1.5 system-ui, sans-serif; background: light-dark(#f5f6f8, #14151a); }
main { max-width: 27rem; margin: auto; padding: 2rem; border: 1px solid var(--line); border-radius: 12px; background: light-dark(#fff, #1d1f26); overflow-wrap: anywhere; }
h1 { margin: .25rem 0 1rem; font-size: 1.35rem; line-height: 1.3; }
small, dt, .brand { color: light-dark(#5b6070, #a3a8b8); }
.brand { display: flex; gap: .5rem; align-items: center; margin: 0; font-weight: 600; }
.brand img { height: 1.5rem; }
dl { display: grid; grid-template-columns: auto 1fr; gap: .4rem 1rem; margin: 0 0 1rem; }
dt { white-space: nowrap; }
dd { margin: 0; }
small { display: block; }
a { color: var(--accent); }
fieldset { margin: 0; padding: 0; border: 0; }
label { display: block; margin: .5rem 0; }
label:has([type=radio]) { display: flex; gap: .6rem; align-items: baseline; padding: .6rem .8rem; border: 1px solid var(--line); border-radius: 8px; }
label:has(:checked) { border-color: var(--accent); }
input:not([type=radio]), button, .button { width: 100%; padding: .6rem .8rem; border: 1px solid var(--line); border-radius: 8px; font: inherit; }
button, .button { display: block; margin-top: .6rem; background: none; color: inherit; text-align: center; text-decoration: none; cursor: pointer; }
.button::first-letter { text-transform: uppercase; }
legend, h2 { margin: 1rem 0 0; padding: 0; font-size: 1rem; font-weight: 600; }
.or { margin-top: 1.25rem; padding-top: .5rem; border-top: 1px solid var(--line); }
.primary, .button.primary { border-color: var(--accent); background: var(--accent); color: light-dark(#fff, #14151a); font-weight: 600; }
.warning { padding: .6rem .8rem; border-radius: 8px; background: light-dark(#fff3d6, #3d3114); }
`;

function accentStyle({ accent }: Site): string {
  return accent ? `:root { --accent: ${accentColor(accent)}; }` : "";
}

export async function page(
  { docket: { site } }: Context,
  title: string,
  content: Html,
  init: { status?: number; headers?: Headers } = {},
) {
  const headers = new Headers(init.headers);
  headers.set("content-type", "text/html; charset=utf-8");
  headers.set("cache-control", "no-store");
  // No form-action: browsers apply it to the redirect back to the app.
  headers.set(
    "content-security-policy",
    `default-src 'none'; style-src 'unsafe-inline'; img-src ${imageSources(site)}; base-uri 'none'; frame-ancestors 'none'`,
  );
  // Some of these URLs hold a secret. With no-referrer, a form would be sent with Origin: null.
  headers.set("referrer-policy", "same-origin");
  const body = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · ${site.name}</title>
<style>${raw(STYLE + accentStyle(site))}</style>
<main><p class="brand">${site.logo && html`<img src="${site.logo}" alt="">`}${site.name}</p><h1>${title}</h1>${content}</main>
</html>`;
  return new Response(`${body}`, { status: init.status, headers });
}

/** Without the characters that could reorder or hide the words around it. */
export function appName(app: ConsentDescription): string {
  return clip(app.clientName.replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, ""), 60);
}

export function redirect(location: string, headers = new Headers()): Response {
  headers.set("location", location);
  headers.set("cache-control", "no-store");
  return new Response(null, { status: 303, headers });
}

export function warning(message: string | undefined): Html | undefined {
  return message === undefined ? undefined : html`<p class="warning" role="alert">${message}</p>`;
}

/** Says what went wrong. `back` is a path of this server from which the person can try again. */
export function problemPage(c: Context, error: unknown, back?: string): Promise<Response> {
  const failure = toFailure(c, error);
  const content = html`<p role="alert">${failure.message}</p>
${back && html`<a class="button" href="${baseUrl(c) + back}">Go back</a>`}`;
  return page(c, "That did not work", content, {
    status: STATUS_OF[failure.code],
    headers: retryHeaders(failure),
  });
}

/** Each returns to the path `to`. With `again`, the provider is to ask who is signing in. */
export function providerButtons(c: Context, to: string, again = false): Html[] {
  const query = new URLSearchParams({ to, ...(again && { again: "1" }) });
  return providersOf(c).map(
    ({ id, name }) =>
      html`<a class="button primary" href="${baseUrl(c)}/sign-in/${id}?${query}">Continue with ${name}</a>`,
  );
}
