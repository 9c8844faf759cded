import { DEFAULT_SITE } from "../../model/web.ts";
import { site } from "../data/site.ts";

/** A vendor that has a name but no logo is not given Docket's. */
export function Logo() {
  if (site.logo) return <img class="logo" src={site.logo} alt="" />;
  return site.name === DEFAULT_SITE.name ? <i class="logo" /> : null;
}

/** Makes the tab's icon the same as `Logo`. */
export function applyIcon(): void {
  const icon = document.querySelector('link[rel="icon"]');
  if (site.logo) icon?.setAttribute("href", site.logo);
  else if (site.name !== DEFAULT_SITE.name) icon?.remove();
}
