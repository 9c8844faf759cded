import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { html, raw } from "hono/html";
import type { Scope } from "../../model/access.ts";
import { clip } from "../../model/text.ts";
import { accentColor, SIGN_IN_FRAGMENT, type Site } from "../../model/web.ts";
import type { Context } from "../context.ts";
import { imageSources } from "../web/assets.ts";

// Everything put into these templates is escaped. Anyone can register an app under any name.

type Html = ReturnType<typeof html>;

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
input[type=password], button { width: 100%; padding: .6rem .8rem; border: 1px solid var(--line); border-radius: 8px; font: inherit; }
button { margin-top: .6rem; background: none; cursor: pointer; }
button.primary { border-color: var(--accent); background: var(--accent); color: light-dark(#fff, #14151a); font-weight: 600; }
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

export function signInForm(vendor: string | undefined, problem?: string): Html {
  return html`${problem && html`<p class="warning" role="alert">${problem}</p>`}
${vendor && html`<form method="post"><button class="primary" name="via" value="vendor">Continue with ${vendor}</button></form>`}
<form method="post">
<label>A workspace key or an invitation link
<input type="password" name="secret" required autocomplete="off" placeholder="dk_…"></label>
<small>The app never sees it. Next, you choose what the app may do.</small>
<button class="${vendor ? "" : "primary"}">Continue</button>
</form>`;
}

const SCOPE_WORDS: Record<Scope, [string, string]> = {
  read: ["Read", "See tasks, documents and their history"],
  write: ["Read and write", "Also create, change and delete them"],
  admin: ["Administer", "Also delete permanently, and disconnect apps"],
};

export interface Consent {
  app: ConsentDescription;
  person: { workspace: string; name: string };
  /** Narrowest first. */
  scopes: Scope[];
  handle: string;
}

export function consentForm(basePath: string, { app, person, scopes, handle }: Consent): Html {
  const { protocol, host } = new URL(app.redirectUri);
  const isLocal = app.redirectIsLoopback || !protocol.startsWith("http");
  const choices = scopes.map(
    (
      scope,
    ) => html`<label><input type="radio" name="scope" value="${scope}" ${scope === scopes.at(-1) ? "checked" : ""}>
<span>${SCOPE_WORDS[scope][0]}<small>${SCOPE_WORDS[scope][1]}</small></span></label>`,
  );
  return html`<dl>
<dt>App</dt><dd>${appName(app)}<small>${app.clientDomain ? `Published by ${app.clientDomain}` : "It chose this name itself"}</small></dd>
<dt>Returns to</dt><dd><strong>${protocol}//${host}</strong></dd>
<dt>Workspace</dt><dd><strong>${person.workspace}</strong><small>as ${person.name}</small></dd>
</dl>
${isLocal && html`<p class="warning">Access goes to a program on this computer. Allow it only if you just started connecting from one.</p>`}
<form method="post" action="${basePath}/oauth/consent">
<input type="hidden" name="handle" value="${handle}">
<fieldset aria-label="What the app may do">${choices}</fieldset>
<button class="primary" name="decision" value="allow">Allow</button>
<button name="decision" value="deny">Deny</button>
</form>`;
}

export function invitationText(base: string, name: string, secret: string): Html {
  return html`<p>Add this address to your AI app as a custom connector or MCP server:</p>
<p><strong>${base}/mcp</strong></p>
<p>When the app opens a sign-in page in this browser, you will be recognised as ${name}.</p>
<p>Or <a href="${base}/${SIGN_IN_FRAGMENT}${secret}">open the console</a>, to see the tasks and documents yourself.</p>
<small>The invitation works once: for one app, or for one browser.</small>`;
}

export function problemText(message: string): Html {
  return html`<p role="alert">${message}</p>`;
}
