import { accentColor, DEFAULT_SITE, SITE_META, type Site } from "../../model/web.ts";

const described = document.querySelector(`meta[name="${SITE_META}"]`)?.getAttribute("content");

/** The name, looks and base path of the server that sent this page. */
export const site: Site = described ? JSON.parse(described) : DEFAULT_SITE;

export const serverUrl = location.origin + site.basePath;

export function applyAccent(): void {
  if (!site.accent) return;
  const { style } = document.documentElement;
  style.setProperty("--accent", accentColor(site.accent));
  style.setProperty("--accent-wash", "color-mix(in oklab, var(--accent) 9%, var(--raised))");
}
